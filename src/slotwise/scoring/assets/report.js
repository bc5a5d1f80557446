// The report. Python puts the scores and the dialogues in the page, as JSON.

import { byId } from "../../pages/assets/dom.js";
import { showBreakdowns } from "./breakdowns.js";
import { showBrowser } from "./browser.js";
import { showErrors } from "./errors.js";
import { showFigures, showSubject } from "./figures.js";

const { subject, scores, dialogues } = JSON.parse(byId("data").textContent);

showSubject(subject, scores);
showFigures(scores);
showBreakdowns(scores);
showErrors(scores);
showBrowser(scores, dialogues);

// These are buttons, since the address belongs to the dialogue browser.
for (const each of document.querySelectorAll("[data-goes-to]")) {
  each.onclick = () => {
    byId(each.dataset.goesTo).focus();
    byId(each.dataset.goesTo).scrollIntoView();
  };
}
