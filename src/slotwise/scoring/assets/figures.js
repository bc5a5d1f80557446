// What was scored, and the headline figures.

import { byId, html } from "../../pages/assets/dom.js";
import { counted } from "../../pages/assets/words.js";
import { card, note, percent } from "./parts.js";

const FIGURES = {
  joint_goal_accuracy: ["Joint goal accuracy", "Turns after which every slot is right."],
  slot_accuracy: ["Slot accuracy", "Slots that are right, unset ones included."],
  slot_f1: ["Slot F1", "Values found, weighed against values made up."],
  change_accuracy: ["Change accuracy", "Turns that change just what they should."],
};

export function showSubject({ system, data }, scores) {
  document.title = `${system} on ${data}: slotwise report`;
  byId("subject").append(html("strong", {}, system), " on ", html("strong", {}, data));
  const sentences = [
    `${counted(scores.turns, "turn")} in ${counted(scores.dialogues, "dialogue")}.`,
    scores.partly_labelled_turns && `Scored on some slots only: ${counted(scores.partly_labelled_turns, "turn")}.`,
    scores.unlabelled_turns && `Unlabelled, and left out: ${counted(scores.unlabelled_turns, "turn")}.`,
    scores.signature.includes("previous:gold") && "A diagnostic only: each turn started from the gold state.",
  ];
  byId("scope").append(sentences.filter(Boolean).join(" "));
  byId("signature").append(...scores.signature.split(/(?<=\|)/).flatMap((part) => [part, html("wbr", {})]));
}

export function showFigures(scores) {
  for (const [name, [title, meaning]] of Object.entries(FIGURES)) {
    if (scores[name] == null) continue;
    const spread = html("p", { class: "interval" }, intervalText(scores.intervals[name], scores.dialogues));
    byId("figures").append(card(title, null, html("p", { class: "big" }, percent(scores[name])), spread, note(meaning)));
  }
}

function intervalText([low, high], dialogues) {
  if (dialogues === 1) return "One dialogue gives no interval";
  if (low === high) return "No interval: all dialogues score alike";
  return `95% interval ${percent(low)} to ${percent(high)}`;
}
