// How the state stands: being worked out, up to date, or held up by a failure.

import { byId, redraw } from "../shared/dom.js";

export function showBusy() {
  byId("state").setAttribute("aria-busy", true);
}

/** `when` says which point of the conversation the state is of. */
export function showCurrent(...when) {
  if (byId("trouble").contains(document.activeElement)) byId("text").focus();
  show(false, when);
}

export function showFailure({ message, status, isRefusal }) {
  show(true, ["not up to date"]);
  const needsKey = status === 401;
  const advice = isRefusal ? "Undo takes back your last step." : "What you typed is kept.";
  byId("problem").textContent = needsKey ? message : `${message} ${advice}`;
  byId("retry").hidden = needsKey || isRefusal;
  byId("unlock").hidden = !needsKey;
  if (needsKey && !byId("schema").contains(document.activeElement)) byId("key").focus();
}

function show(hasFailed, when) {
  byId("trouble").hidden = !hasFailed;
  byId("state").classList.toggle("stale", hasFailed);
  byId("state").setAttribute("aria-busy", false);
  redraw(byId("when"), ...when);
}
