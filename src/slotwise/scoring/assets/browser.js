// The dialogue browser. It draws what the address says, so a link, a reload and Back all agree with it.

import { byId, focusOn, html, redraw } from "../../pages/assets/dom.js";
import { counted } from "../../pages/assets/words.js";
import { currentQuery, linkTo, record } from "./address.js";
import { dialogueView } from "./dialogue.js";
import { isCase, isWrong, matches } from "./matching.js";

const PAGE = 25; // dialogues

let dialogues = [];
let listed = PAGE;
let isTyping = false; // a whole search is one step for Back

export function showBrowser(scores, all) {
  dialogues = all;
  byId("slot").append(...Object.keys(scores.by_slot).map((slot) => new Option(slot, slot)));
  byId("error").append(...Object.keys(scores.errors).map((kind) => new Option(kind, kind)));
  byId("filters").oninput = ({ target }) => filter(target);
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("search").onblur = () => { isTyping = false; };
  byId("clear").onclick = () => {
    go({});
    byId("search").focus();
  };
  byId("more").onclick = showMore;
  document.addEventListener("click", followLink);
  addEventListener("popstate", arrive);
  arrive();
}

function go(query, options) {
  record(query, options);
  listed = PAGE;
  draw();
}

// A search narrows one case's dialogues. Another slot or error leaves that case.
function filter(control) {
  const isSearch = control.id === "search";
  const { gold, predicted } = isSearch ? currentQuery() : {};
  const [search, slot, error] = ["search", "slot", "error"].map((id) => byId(id).value || null);
  go({ search, slot, error, gold, predicted }, { replace: isSearch && isTyping });
  isTyping = isSearch;
}

// A link to where the page already is would otherwise do nothing.
function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash !== location.hash) history.pushState(null, "", link.getAttribute("href"));
  arrive();
  if (!location.hash) reveal();
}

function arrive() {
  [listed, isTyping] = [PAGE, false];
  draw();
  if (location.hash.length > 1) reveal();
}

function reveal() {
  const turn = byId("dialogues").querySelector(".turn[aria-current]");
  const summary = byId("dialogues").querySelector("[open] summary");
  (turn ?? summary ?? byId("dialogues-title")).focus({ preventScroll: true });
  byId("dialogues-title").scrollIntoView();
  summary?.parentElement.previousElementSibling?.scrollIntoView();
  turn?.scrollIntoView({ block: "nearest" });
  turn?.querySelector(".sought")?.scrollIntoView({ block: "nearest" }); // a wordy turn is taller than a phone
}

function toggle(event, { dialogue }, isOpen) {
  event.preventDefault();
  record({ ...currentQuery(), open: isOpen ? "" : dialogue.id, turn: null });
  draw();
  if (!isOpen) reveal();
}

function showMore() {
  const first = byId("dialogues").children.length;
  listed = first + PAGE;
  draw();
  focusOn(byId("dialogues"), `dialogue ${first}`);
}

function draw() {
  const query = currentQuery();
  const found = matches(dialogues, query);
  const open = openPlace(found, query);
  listed = Math.max(listed, open + 1);
  for (const id of ["search", "slot", "error"]) {
    if (byId(id).value !== (query[id] ?? "")) byId(id).value = query[id] ?? "";
  }
  byId("clear").disabled = !(query.search || query.slot || query.error);
  byId("count").textContent = countText(found, query);
  byId("more").hidden = listed >= found.length;
  const entries = found.slice(0, listed).map((match, at) => entryView(match, at, at === open, query));
  redraw(byId("dialogues"), ...entries, !found.length && emptyView(query));
}

function openPlace(found, query) {
  if (query.open != null) return found.findIndex(({ dialogue }) => dialogue.id === query.open);
  const isClear = isCase(query) || found.length === 1 || found[0]?.isNamed;
  return isClear && found.length ? 0 : -1;
}

function countText(found, query) {
  const { search, slot, error, gold, predicted } = query;
  const wanted = [
    slot && `slot ${slot}`,
    error && (error === "any" ? "any error" : error),
    gold && `gold “${gold}”`,
    predicted && `predicted “${predicted}”`,
    search && `containing “${search.trim()}”`,
  ].filter(Boolean);
  const all = counted(dialogues.length, "dialogue");
  if (!wanted.length) return `All ${all}.`;
  const cases = isCase(query) ? `${counted(found.reduce((sum, { turns }) => sum + turns.length, 0), "case")} in ` : "";
  return `${cases}${found.length.toLocaleString("en")} of ${all}: ${wanted.join(", ")}.`;
}

function entryView(match, at, isOpen, query) {
  const { dialogue, turns } = match;
  const right = dialogue.turns.filter((turn) => turn.right).length;
  const labelled = right + dialogue.turns.filter(isWrong).length;
  const place = turns.length ? `, found at turn ${turns.map((turn) => turn + 1).join(" and ")}` : "";
  const summary = html(
    "summary", { "data-focus": `dialogue ${at}`, onclick: (event) => toggle(event, match, isOpen) },
    html("bdi", {}, dialogue.id), " ", html("span", { class: "note" }, `${right} of ${counted(labelled, "turn")} right${place}`),
  );
  return html("details", { class: "dialogue card", open: isOpen }, summary, isOpen && openedView(match, query));
}

function openedView({ dialogue, turns }, query) {
  const view = dialogueView(dialogue, query);
  const turn = view.children[query.turn ? query.turn - 1 : turns[0]];
  turn?.setAttribute("aria-current", "step");
  turn?.setAttribute("tabindex", 0); // from -1, Chromium's Tab would go back to the dialogue's start
  return view;
}

function emptyView({ search, slot, error }) {
  const unfiltered = search && (slot || error) ? matches(dialogues, { search }).length : 0;
  const way = unfiltered
    ? html("a", { href: linkTo({ search }) }, `The search alone finds ${counted(unfiltered, "dialogue")}.`)
    : html("a", { href: linkTo({}) }, "Show all dialogues.");
  return html("p", { class: "empty card" }, "No dialogue matches. ", way);
}
