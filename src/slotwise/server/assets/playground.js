// The playground. Whatever a person does changes the work first, where it is safe, and is then tracked.

import { Failure, useKey } from "../shared/api.js";
import { selectedWords } from "../shared/conversation.js";
import { button, byId, html, redraw } from "../shared/dom.js";
import { linkEvidence, quotesOf } from "../shared/evidence.js";
import { StatePanel } from "../shared/state.js";
import { keep, recall } from "../shared/storage.js";
import { valueText } from "../shared/words.js";
import { Composer } from "./composer.js";
import { BUSINESSES, examplesFor, introduction } from "./examples.js";
import { setUpExport } from "./export.js";
import { History } from "./history.js";
import { fetchSchema, parseSchema, track } from "./routes.js";
import { SchemaEditor } from "./schema-editor.js";
import { showBusy, showCurrent, showFailure } from "./standing.js";
import { talkView } from "./talk.js";
import { blank, fromExample, requestFor, turnPlaces, upTo, withCorrection, withoutCorrection } from "./work.js";
import { asYaml } from "./yaml.js";

const TYPING_PAUSE = 500; // milliseconds, after which a schema is read

const history = new History(blank());
const composer = new Composer(byId("compose"), send);
const editor = new SchemaEditor(editSchema);
const panel = new StatePanel(byId("slots"), { onSet: correct, words: () => selectedWords(byId("messages"))?.text });

let served = null; // the server's own schema, once it has answered
let viewed = null; // the turn whose state is shown, or null for the latest
let quotes = []; // the evidence for that state
let newest = 0; // counts the changes, so that a slow answer cannot overtake a later one
let pause = null;

const schemaOf = (work) => work.schema ?? served ?? { slots: {} };

// What a person does

function change(action, work) {
  history.push(action, work);
  return refresh();
}

function send(message) {
  goToTurn(null);
  change("message", { ...history.work, messages: [...history.work.messages, message] });
  scrollToEnd();
}

/** A value that the server refuses never enters the work: its editor stays open, and says why. */
async function correct(name, value) {
  const turn = viewed;
  const tried = withCorrection(history.work, turn, name, value);
  const before = newest;
  await track(requestFor(upTo(tried, turn), schemaOf(tried).slots)).catch((failure) => {
    throw new Error(failure.message.replace(/^messages\[\d+\]: /, ""));
  });
  if (before !== newest) throw new Error("The conversation changed meanwhile. Try again.");
  await change("correction", tried);
}

/** Each text that could be read stays a step for Undo. The keys in between do not. */
function editSchema(schemaText) {
  const work = { ...history.work, schemaText };
  const isUnread = history.work.schemaText !== history.work.schema?.text;
  if (isUnread && history.done === "schema edit" && !history.undone) history.amend(work);
  else history.push("schema edit", work);
  newest++;
  drawWork();
  clearTimeout(pause);
  pause = setTimeout(refresh, TYPING_PAUSE);
}

function replaceWork(action, work) {
  leaveConversation();
  change(action, work);
  scrollToEnd();
}

function undo() {
  if (history.done === "message") composer.giveBack(history.work.messages.at(-1));
  history.undo();
  leaveConversation();
  refresh();
  if (!history.done) composer.focus();
}

function redo() {
  history.redo();
  if (history.done === "message") composer.withdraw(history.work.messages.at(-1));
  leaveConversation();
  refresh();
  if (!history.undone) composer.focus();
}

function view(turn) {
  goToTurn(turn);
  refresh();
}

/** Each turn has its own editors, so that what was typed for one is never saved at another. */
function goToTurn(turn) {
  viewed = turn;
  keep("viewed", turn);
  panel.resume(`turn ${turn ?? "latest"}`);
}

function leaveConversation() {
  quotes = [];
  goToTurn(null);
}

// Tracking

async function refresh() {
  const ticket = ++newest;
  clearTimeout(pause);
  drawWork();
  showBusy();
  try {
    if (!served) meet(await fetchSchema());
    const mistake = await readSchema();
    if (ticket !== newest) return;
    editor.showMistake(mistake);
    const { work } = history;
    const answer = await track(requestFor(upTo(work, viewed), schemaOf(work).slots));
    if (ticket === newest) drawAnswer(answer);
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    if (ticket === newest) showFailure(failure);
  }
}

function meet(schema) {
  served = schema;
  const hasNoSlots = !Object.keys(schemaOf(history.work).slots).length;
  if (hasNoSlots) history.amend({ ...history.work, schemaText: history.work.schemaText ?? BUSINESSES[0].schemaText });
  for (const place of document.querySelectorAll(".examples")) redraw(place, ...examplesFor(schema).map(exampleView));
  drawWork();
}

/** Have the server read the schema's text, if that is new. Gives the mistake in it, or null. */
async function readSchema() {
  const { schemaText: text, schema } = history.work;
  if (text === null || text === schema?.text) return null;
  try {
    const read = await parseSchema(text);
    if (history.work.schemaText === text) history.amend({ ...history.work, schema: { text, ...read } });
    return null;
  } catch (failure) {
    if (failure.isRefusal) return failure;
    throw failure;
  }
}

// Drawing

function exampleView(example) {
  function onclick() {
    byId("examples").close();
    replaceWork("example", fromExample(example));
    byId("show-examples").focus();
  }
  return button({ onclick }, example.title, " ", html("span", { class: "note" }, example.shows));
}

function drawWork() {
  const { work, done, undone } = history;
  function onUncorrect(place, name) {
    change("removal of a correction", withoutCorrection(work, place, name));
    byId("undo").focus();
  }
  redraw(byId("messages"), talkView({ work, slots: schemaOf(work).slots, quotes, viewed, onView: view, onUncorrect }));
  editor.show(work.schemaText ?? (served ? asYaml(served) : ""));
  byId("welcome").hidden = work.messages.length > 0;
  byId("reset").disabled = !work.messages.length;
  byId("show-export").disabled = !served;
  Object.assign(byId("undo"), { disabled: !done, title: done ? `Undo the ${done}` : "" });
  Object.assign(byId("redo"), { disabled: !undone, title: undone ? `Redo the ${undone}` : "" });
}

function drawAnswer(answer) {
  const { work } = history;
  const schema = schemaOf(work);
  const pane = byId("pane");
  const wasAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 2;
  quotes = quotesOf(answer.slots);
  drawWork();
  panel.show(schema, answer);
  byId("slots").querySelector(".changed")?.scrollIntoView({ block: "nearest" });
  Object.assign(byId("about"), { hidden: work.messages.length > 0, textContent: introduction(schema) });
  showCurrent(...whenView(turnPlaces(work).length));
  if (wasAtEnd && work.messages.length) scrollToEnd();
  const changes = Object.entries(answer.changes).map(([name, value]) => `${name}: ${valueText(value, schema.slots[name])}`);
  byId("spoken").textContent = changes.join(". ");
}

function whenView(turns) {
  if (viewed === null) return [turns ? `after turn ${turns}` : "nothing said yet"];
  function onclick() {
    view(null);
    composer.focus();
  }
  return [`after turn ${viewed + 1} of ${turns}`, button({ onclick }, "Show latest")];
}

function scrollToEnd() {
  byId("pane").scrollTop = history.work.messages.length ? byId("pane").scrollHeight : 0;
}

byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("retry").onclick = refresh;
byId("show-examples").onclick = () => byId("examples").showModal();
byId("reset").onclick = () => {
  replaceWork("fresh start", { ...history.work, messages: [], today: blank().today });
  composer.focus();
};
byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  useKey(byId("key").value);
  refresh();
};
linkEvidence(document.querySelector("main"));
setUpExport(() => [history.work, schemaOf(history.work)]);
view(recall("viewed"));
scrollToEnd();
