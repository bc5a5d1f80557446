// The review page: which conversation is open, and accepting, skipping and undoing.
//
// Apart from an open editor's text, the page shows only what the server has saved. The address names the
// conversation, so a reload, Back and a restarted server all lead to the same place.

import { call, useKey } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { linkEvidence } from "../shared/evidence.js";
import { counted, own } from "../shared/words.js";
import { showDecided } from "./decided.js";
import { Mending } from "./mending.js";

const GLANCE = 400; // ms. A decision sooner than this on a new conversation is a double press

let conversation = null;
let shownAt = 0;
let isBusy = false;
const decisions = []; // this tab's accepts and skips, as {key, action}
const mending = new Mending(mend, report);

const nameOf = ({ id }) => (id === null ? "a conversation without an id" : id);

function report(error) {
  byId("problem").textContent = error.message;
  byId("key").hidden = error.status !== 401;
  if (error.status === 401) byId("key").elements[0].focus();
}

function show({ progress, conversation: shown }) {
  const isNew = shown?.key !== conversation?.key || !shown;
  conversation = shown;
  showProgress(progress);
  byId("case").hidden = byId("side").hidden = !shown;
  byId("end").hidden = Boolean(shown);
  byId("key").hidden = byId("retry").hidden = true;
  if (shown) showHeading();
  mending.show(shown);
  if (isNew) arrive();
  showButtons();
}

function arrive() {
  const hash = conversation ? `#${conversation.key}` : "";
  if (location.hash !== hash) history[shownAt ? "pushState" : "replaceState"](null, "", location.pathname + hash);
  shownAt = performance.now();
  setTimeout(showButtons, GLANCE + 1);
  byId(conversation ? "title" : "end-title").focus();
  scrollTo(0, 0);
}

function showProgress({ total, accepted, skipped, ranked, output }) {
  const number = (count) => count.toLocaleString("en");
  const parts = [`${number(accepted)} in ${output}`, `${number(skipped)} skipped`, `${number(total - accepted - skipped)} to go`];
  if (ranked < total) parts.push(`${number(ranked)} ranked so far`);
  byId("progress").textContent = parts.join(" · ");
  byId("summary").textContent = `${output} has ${counted(accepted, "conversation")} of this input, and is ready for slotwise train.`;
  if (skipped) byId("summary").append(` You skipped ${number(skipped)}, which “Decided” lists.`);
}

function showHeading() {
  const { id, turns, today, status } = conversation;
  byId("title").textContent = id === null ? "Conversation" : `Conversation ${id}`;
  byId("about").textContent = counted(turns.length, "turn") + (today ? `, on ${today}` : "");
  byId("status").textContent = status === "open" ? "" : status;
  byId("hint").hidden = status === "accepted";
}

const isSettled = () => performance.now() - shownAt >= GLANCE;

// What Undo would now do: its words, and the request.
function undoing() {
  if (conversation?.status === "accepted") return { label: "Reopen", action: "reopen", key: conversation.key };
  if (conversation?.corrections) return { label: "Undo correction", action: "undo", key: conversation.key };
  const last = decisions.at(-1);
  return last && { label: `Undo ${last.action}`, action: "reopen", key: last.key };
}

function showButtons() {
  const undo = undoing();
  byId("undo").hidden = !undo;
  byId("undo").firstChild.textContent = undo?.label ?? "";
  byId("skip").hidden = !conversation;
  byId("skip").firstChild.textContent = conversation?.status === "open" ? "Skip" : "Next";
  byId("accept").hidden = !conversation || conversation.status === "accepted";
  for (const id of ["accept", "skip"]) byId(id).setAttribute("aria-disabled", isBusy || !isSettled());
}

// One thing at a time, so that each decision is made on what the one before it showed.
async function alone(work) {
  if (isBusy) throw new Error("The last step is still being saved. Try again in a moment.");
  isBusy = true;
  byId("problem").textContent = byId("notice").textContent = "";
  showButtons();
  try {
    await work();
  } finally {
    isBusy = false;
    showButtons();
  }
}

/** With no key, or one that the input no longer has, the next in order. */
async function open(key = null) {
  try {
    show(await call(`v1/conversation?${new URLSearchParams({ key: key ?? "" })}`, undefined, "progress"));
  } catch (error) {
    if (error.status === 409 && key) return open();
    byId("retry").hidden = false;
    throw error;
  }
}

async function send(action, fields = {}) {
  try {
    show(await call(`v1/${action}`, { key: conversation?.key, seen: conversation?.seen ?? "", ...fields }, "progress"));
  } catch (error) {
    if (error.status === 409) {
      await open(conversation?.key);
      report(error);
    } else if (!error.isRefusal) {
      error.message += " That step may not be saved, so repeat it.";
    }
    throw error;
  }
}

function mend(correction) {
  return alone(() => send("mend", correction));
}

async function decide(action) {
  if (isBusy || !isSettled() || byId(action).hidden) return;
  if (mending.isUnderWay) throw new Error("Save or cancel the correction first.");
  await alone(async () => {
    if (action === "accept" || conversation.status === "open") {
      await send(action);
      decisions.push({ key: conversation.key, action });
      byId("notice").textContent = `${conversation.status === "accepted" ? "Accepted" : "Skipped"} ${nameOf(conversation)}.`;
    }
    await open();
  });
}

async function undo() {
  const { action, key } = undoing() ?? {};
  if (isBusy || !action) return;
  await alone(async () => {
    await send(action, { key });
    if (action === "reopen" && decisions.at(-1)?.key === key) decisions.pop();
    byId("notice").textContent = action === "undo" ? "Took back a correction." : `Reopened ${nameOf(conversation)}.`;
  });
}

const openAddress = () => alone(() => open(location.hash.slice(1))).catch(report);

function hear(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("decided").open) return;
  if (mending.hearInPicker(event)) return;
  if (!byId("shortcuts").checked || event.target.matches("input:not([type=checkbox]), select")) return;
  const press = (id) => () => byId(id).click();
  const action = own({ ...mending.keys, a: press("accept"), s: press("skip"), u: press("undo") }, event.key.toLowerCase());
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action(); // a key that is held down decides once
}

byId("accept").onclick = () => decide("accept").catch(report);
byId("skip").onclick = () => decide("skip").catch(report);
byId("undo").onclick = () => undo().catch(report);
byId("list").onclick = () => call("v1/decided", undefined, "accepted").then(showDecided, report);
byId("retry").onclick = openAddress;
byId("key").onsubmit = (event) => {
  event.preventDefault();
  useKey(event.target.elements[0].value);
  openAddress();
};
addEventListener("hashchange", openAddress);
document.addEventListener("keydown", hear);
linkEvidence(byId("case"));
openAddress();
