// The conversation with each turn's changes beside it, and the person's place among them.

import { conversationView } from "../shared/conversation.js";
import { button, html } from "../shared/dom.js";
import { quotesOf } from "../shared/evidence.js";
import { StatePanel } from "../shared/state.js";
import { own } from "../shared/words.js";
import { addedAt } from "./moving.js";

export class Turns {
  #root;
  #actions;
  #conversation;
  #asides = []; // for each turn, {element, panel}. They outlive a redraw, with their open editors
  place = null; // {turn, name}. Without a name, it is the turn as a whole

  /** `actions` are `set(turn, name, value)`, `drop(place)`, `move(place)`, `add(turn)` and `arrive()`. */
  constructor(root, actions) {
    [this.#root, this.#actions] = [root, actions];
    for (const type of ["focusin", "pointerdown"]) root.addEventListener(type, ({ target }) => this.#arriveAt(target));
  }

  show(conversation) {
    const isSame = conversation.key === this.#conversation?.key;
    const keepsItsControls = isSame && isAccepted(conversation) === isAccepted(this.#conversation);
    this.#conversation = conversation;
    if (!keepsItsControls) this.#asides = conversation.turns.map((_, turn) => this.#aside(turn));
    this.#root.replaceChildren(conversationView(conversation.messages, this.quotes, (turn) => this.#changes(turn)));
    this.mark(isSame ? this.place : null);
  }

  get quotes() {
    return this.#conversation.turns.flatMap(({ rows, changes }) => {
      const changed = Object.entries(rows).filter(([name]) => own(changes, name) !== undefined);
      return quotesOf(Object.fromEntries(changed));
    });
  }

  /** The element of the slot that the person is at, if they are at one. */
  get row() {
    return this.place && this.#rowAt(this.place);
  }

  #aside(turn) {
    const root = html("div", {});
    const element = html("div", { class: "changes", role: "group", "aria-label": `Changes of turn ${turn + 1}` }, root);
    if (isAccepted(this.#conversation)) return { element, panel: new StatePanel(root) };
    const label = `Add a value to turn ${turn + 1}`;
    element.append(button({ class: "add screen-only", "aria-label": label, onclick: () => this.#actions.add(turn) }, "+ Add"));
    const onSet = (name, value) => this.#actions.set(turn, name, value);
    return { element, panel: new StatePanel(root, { onSet, tools: (name) => this.#tools({ turn, name }) }) };
  }

  #changes(turn) {
    const { key, schema, turns } = this.#conversation;
    const { rows, slots, changes, invalid } = turns[turn];
    const { element, panel } = this.#asides[turn];
    if (!isAccepted(this.#conversation)) panel.resume(`${key} ${turn}`);
    panel.show(schema, { slots: { ...slots, ...rows }, changes, invalid }, Object.keys(rows));
    return element;
  }

  #tools(place) {
    if (own(this.#conversation.turns[place.turn].changes, place.name) === undefined) return null;
    const tool = (kind, sign, label) => button({ class: kind, title: label, "aria-label": label, onclick: () => this.#actions[kind](place) }, sign);
    return html(
      "span", { class: "tools screen-only" },
      addedAt(this.#conversation, place) !== null && tool("move", "⇄", `Move this to another slot than ${place.name}`),
      tool("drop", "✕", `Drop this change of ${place.name}`),
    );
  }

  /** Open a slot's editor at a turn, with these words in it if there are any. */
  edit({ turn, name }, words = null) {
    this.#asides[turn].panel.edit(name, words);
  }

  /** Go to the next value or the one before, or to the next that is doubtful. */
  step(by, only = ".value, .add") {
    const isStop = (each) => each.matches(".value") || !each.parentNode.querySelector(".value");
    const stops = [...this.#root.querySelectorAll(".value, .add")].filter(isStop);
    if (by < 0) stops.reverse();
    const here = this.place && this.#controlAt(this.place);
    const side = by < 0 ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
    const next = stops.find((each) => each.matches(only) && (!here || here.compareDocumentPosition(each) & side));
    if (next) this.goTo(placeOf(next));
  }

  /** Be at a place, and leave the focus and the selection where they are. */
  mark(place) {
    this.place = place;
    for (const turn of this.#root.querySelectorAll(".turn")) {
      turn.classList.toggle("current", Number(turn.dataset.turn) === place?.turn);
    }
    this.#actions.arrive();
  }

  goTo(place) {
    const control = this.#controlAt(place);
    if (control) reveal(control);
    this.mark(place); // its slot may have no row yet
  }

  #turnAt = ({ turn }) => this.#root.querySelector(`.turn[data-turn="${turn}"]`);

  #rowAt = (place) => [...this.#turnAt(place).querySelectorAll(".slot")].find((row) => row.dataset.slot === place.name);

  #controlAt = (place) => this.#rowAt(place)?.querySelector(".value, .fields > *") ?? this.#turnAt(place).querySelector(".add");

  #arriveAt(target) {
    if (target.closest(".turn")) this.mark(placeOf(target));
  }
}

const isAccepted = ({ status }) => status === "accepted";

const placeOf = (element) => ({ turn: Number(element.closest(".turn").dataset.turn), name: element.closest(".slot")?.dataset.slot });

// The turn's words come into view with it, unless the turn is too tall for both.
function reveal(control) {
  control.focus({ preventScroll: true });
  control.closest(".turn").scrollIntoView({ block: "nearest" });
  control.scrollIntoView({ block: "nearest" });
}
