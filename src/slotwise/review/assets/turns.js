// The conversation with each turn's changes beside it, and the person's place among them.

import { conversationView } from "../shared/conversation.js";
import { button, html } from "../shared/dom.js";
import { quotesOf } from "../shared/evidence.js";
import { StatePanel } from "../shared/state.js";
import { own } from "../shared/words.js";

export class Turns {
  #root;
  #actions;
  #conversation;
  #panels = [];
  place = null; // {turn, name}. Without a name, it is the turn as a whole

  /** `actions` are `set(turn, name, value)`, `drop(place)`, `move(place)`, `add(turn)` and `arrive()`. */
  constructor(root, actions) {
    [this.#root, this.#actions] = [root, actions];
    for (const type of ["focusin", "pointerdown"]) root.addEventListener(type, ({ target }) => this.#arriveAt(target));
  }

  show(conversation) {
    const place = conversation.key === this.#conversation?.key ? this.place : null;
    this.#conversation = conversation;
    this.#panels = [];
    this.#root.replaceChildren(conversationView(conversation.messages, this.quotes, (turn) => this.#changes(turn)));
    this.mark(place);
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

  #changes(turn) {
    const root = html("div", {});
    const changes = html("div", { class: "changes", role: "group", "aria-label": `Changes of turn ${turn + 1}` }, root);
    if (this.#conversation.status === "accepted") {
      this.#panels[turn] = new StatePanel(root);
    } else {
      const onSet = (name, value) => this.#actions.set(turn, name, value);
      this.#panels[turn] = new StatePanel(root, { onSet, tools: (name) => this.#tools({ turn, name }) });
      const label = `Add a value to turn ${turn + 1}`;
      changes.append(button({ class: "add screen-only", "aria-label": label, onclick: () => this.#actions.add(turn) }, "+ Add"));
    }
    this.#fill(turn);
    return changes;
  }

  // `extra` is a slot to show though the turn leaves it alone.
  #fill(turn, extra = null) {
    const { rows, slots, changes, invalid } = this.#conversation.turns[turn];
    const listed = Object.entries(this.#conversation.schema.slots).filter(([name]) => name === extra || own(rows, name));
    this.#panels[turn].show({ slots: Object.fromEntries(listed) }, { slots: { ...slots, ...rows }, changes, invalid });
  }

  #tools(place) {
    const value = own(this.#conversation.turns[place.turn].changes, place.name);
    if (value === undefined) return null;
    const tool = (kind, sign, label) => button({ class: kind, title: label, "aria-label": label, onclick: () => this.#actions[kind](place) }, sign);
    return html(
      "span", { class: "tools screen-only" },
      value !== null && tool("move", "⇄", `Move this to another slot than ${place.name}`),
      tool("drop", "✕", `Drop this change of ${place.name}`),
    );
  }

  /** Open a slot's editor at a turn, with these words in it if there are any. */
  edit({ turn, name }, words = null) {
    this.#fill(turn, name);
    this.#panels[turn].edit(name, words);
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

  #controlAt = (place) => this.#rowAt(place)?.querySelector(".value") ?? this.#turnAt(place).querySelector(".add");

  #arriveAt(target) {
    if (target.closest(".turn")) this.mark(placeOf(target));
  }
}

const placeOf = (element) => ({ turn: Number(element.closest(".turn").dataset.turn), name: element.closest(".slot")?.dataset.slot });

// The turn's words come into view with it, unless the turn is too tall for both.
function reveal(control) {
  control.focus({ preventScroll: true });
  control.closest(".turn").scrollIntoView({ block: "nearest" });
  control.scrollIntoView({ block: "nearest" });
}
