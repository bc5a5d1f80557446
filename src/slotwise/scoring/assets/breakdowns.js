// Where the tracker is right and wrong: by turn, confidence, slot, domain and kind.

import { byId, html, redraw } from "../../pages/assets/dom.js";
import { counted } from "../../pages/assets/words.js";
import { linkTo } from "./address.js";
import { card, note, percent, table } from "./parts.js";
import { linePlot } from "./plot.js";

const SHOWN_ROWS = 14; // of a long table. The rest are folded away

export function showBreakdowns(scores) {
  redraw(byId("breakdowns"), byDepth(scores.by_depth), reliability(scores.calibration), bySlot(scores.by_slot), byDomain(scores.by_domain), byKind(scores));
}

function byDepth(depths) {
  const points = depths.filter(({ turns }) => turns).map((each) => ({ x: each.turn, y: each.joint_goal_accuracy, count: each.turns }));
  const step = Math.ceil(depths.length / 10);
  const ticks = depths.map(({ turn }) => turn).filter((_, at) => at % step === 0);
  return card("By turn", "Joint goal accuracy as a dialogue goes on. A larger dot has more turns.", linePlot(points, { ticks, label: "turn" }));
}

function reliability(calibration) {
  if (!calibration) return card("By confidence", "These predictions have no confidences. Track with --details to get them.");
  const points = calibration.bins.map((bin) => ({ x: 100 * bin.confidence, y: bin.accuracy, count: bin.values }));
  const meaning = `How often a value is right. The dashed line is ideal. Calibration error ${percent(calibration.expected_calibration_error)}.`;
  return card("By confidence", meaning, linePlot(points, { ticks: [0, 25, 50, 75, 100], label: "confidence", unit: "%", diagonal: true }));
}

// A slot that the gold data never sets has an F1 of 0 from one stray value, so it is not ranked.
function bySlot(figures) {
  const link = (slot) => html("a", { href: linkTo({ slot, error: "any" }) }, slot);
  const ranked = Object.entries(figures).filter(([, own]) => own.gold).sort(([, a], [, b]) => a.f1 - b.f1);
  const rows = ranked.map(([slot, { f1, accuracy }]) => [
    [link(slot), html("span", { class: "bar", style: `width: ${100 * f1}%` })], percent(f1), percent(accuracy),
  ]);
  const strays = Object.entries(figures).filter(([, own]) => !own.gold).map(([slot, own]) => [link(slot), own.predicted]);
  const made = card("By slot, weakest first", "The bar is the slot's F1.", ...longTable(["Slot", "F1", "Accuracy"], rows, 2));
  if (strays.length) made.append(note("Predicted, but never in the gold data:"), ...longTable(["Slot", "Turns"], strays, 1));
  made.classList.add("tall");
  return made;
}

function byDomain(figures) {
  const rows = Object.entries(figures).map(([name, own]) => [name, percent(own.joint_goal_accuracy), own.turns.toLocaleString("en")]);
  const meaning = "Joint goal accuracy over one domain's slots, in the turns that have any.";
  return rows.length > 0 && card("By domain", meaning, ...longTable(["Domain", "Right", "Turns"], rows, 2));
}

function byKind({ by_closedness: closedness, by_novelty: novelty, diagnostics, out_of_reach: outOfReach }) {
  const rows = [];
  if (closedness) {
    rows.push(["Turns right in slots with listed values", percent(closedness.categorical)]);
    rows.push(["Turns right in the other slots", percent(closedness.non_categorical)]);
  }
  for (const [name, own] of Object.entries(novelty ?? {})) {
    if (own.values) rows.push([`Found, of ${counted(own.values, "value")} ${name} in training`, percent(own.accuracy)]);
  }
  for (const [name, share] of Object.entries(diagnostics)) rows.push([`The model's ${name.replaceAll("_", " ")}`, percent(share)]);
  if (outOfReach != null) rows.push(["Gold values that their slot cannot take", outOfReach]);
  return rows.length > 0 && card("By kind of value", null, table(["Measure", "Figure"], rows, { numbers: 1 }));
}

function longTable(headings, rows, numbers) {
  const rest = rows.slice(SHOWN_ROWS);
  const parts = [table(headings, rows.slice(0, SHOWN_ROWS), { numbers })];
  if (rest.length) parts.push(html("details", { class: "rest" }, html("summary", { class: "note" }, `${rest.length} more`), table(headings, rest, { numbers })));
  return parts;
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => document.querySelectorAll(".rest").forEach((each) => { each.open = true; }));
