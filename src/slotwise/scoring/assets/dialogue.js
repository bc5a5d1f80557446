// One dialogue, with each turn's verdict beside its messages.

import { conversationView } from "../../pages/assets/conversation.js";
import { classes, html } from "../../pages/assets/dom.js";
import { citing, linkEvidence } from "../../pages/assets/evidence.js";
import { chance } from "../../pages/assets/words.js";
import { isSought, isWrong } from "./matching.js";
import { table, value } from "./parts.js";

export function dialogueView({ turns }, query) {
  const messages = turns.flatMap(({ system, user }) => [{ role: "assistant", content: system }, { role: "user", content: user }]);
  const quotes = turns.flatMap(({ rows }) => rows.flatMap(quotesIn));
  const firstWrong = turns.findIndex(isWrong);
  const view = conversationView(messages, quotes, (at) => verdictView(turns[at], at, at === firstWrong, query));
  linkEvidence(view);
  return view;
}

const quotesIn = ({ slot, evidence = [] }) => evidence.map((each) => ({ ...each, slot }));

function verdictView(turn, at, isFirstWrong, query) {
  let verdict = turn.right ? "✓ right" : "unlabelled";
  if (isWrong(turn)) verdict = isFirstWrong ? "✗ the first wrong turn" : "✗ wrong";
  const rows = turn.rows.map((row) => rowOf(row, query));
  return html(
    "div", { class: classes("verdict", { right: turn.right, wrong: isWrong(turn) }) },
    html("p", {}, `Turn ${at + 1}: ${verdict}`),
    rows.length > 0 && table(["Slot", "Gold", "Predicted", "Verdict"], rows, { kind: "values" }),
  );
}

function rowOf(row, query) {
  const cites = citing(quotesIn(row));
  const gold = value(row.gold && [row.gold, ...(row.also ?? [])].join(" or "));
  const sureness = row.confidence != null && html("small", {}, `(${chance(row.confidence)} sure)`);
  const verdict = row.error ? `${row.new ? "" : "still "}${row.error}` : "right";
  const flags = { wrong: row.error, sought: row.error && isSought(row, query) };
  return {
    cells: [row.slot, gold, [value(row.predicted), " ", sureness], verdict],
    attributes: { class: classes("", flags), "data-cites": cites, tabindex: cites && 0 },
  };
}
