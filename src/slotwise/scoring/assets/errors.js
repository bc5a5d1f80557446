// The commonest errors of each kind. A row is a link to exactly its cases.

import { byId, html } from "../../pages/assets/dom.js";
import { linkTo } from "./address.js";
import { card, table, value } from "./parts.js";

const MEANINGS = {
  missed: "The gold data has a value, and the tracker has none.",
  invented: "The tracker has a value, and the gold data has none.",
  "wrong value": "Both have a value, and they differ.",
  late: "The tracker has the right value only at a later turn.",
};

export function showErrors(scores) {
  for (const [error, { count, commonest }] of Object.entries(scores.errors)) {
    const rows = commonest.map(({ slot, gold, predicted, count: times }) => {
      const href = linkTo({ slot, error, gold: gold ?? "", predicted: predicted ?? "" });
      const label = `${slot}: gold ${gold ?? "not set"}, predicted ${predicted ?? "not set"}`;
      return [html("a", { href, "aria-label": label }, slot), value(gold), value(predicted), times];
    });
    const title = `${error[0].toUpperCase()}${error.slice(1)} (${count.toLocaleString("en")})`;
    const cases = rows.length > 0 && table(["Slot", "Gold", "Predicted", "Times"], rows, { numbers: 1, kind: "values" });
    byId("errors").append(card(title, MEANINGS[error], cases));
  }
}
