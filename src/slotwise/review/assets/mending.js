// The ways to correct a conversation, each of which ends in one `mend` of one turn.

import { byId, html } from "../shared/dom.js";
import { StatePanel } from "../shared/state.js";
import { own, valueText } from "../shared/words.js";
import { Filling } from "./filling.js";
import { addedAt, giving, moving } from "./moving.js";
import { Picker } from "./picker.js";
import { chosenWords, overlap, selectWord } from "./selecting.js";
import { Turns } from "./turns.js";

export class Mending {
  #mend;
  #report;
  #conversation = null;
  #words = null; // those that the picker is asking about
  #filling = new Filling(byId("turns"));
  #picker = new Picker(byId("picker"));
  #state = new StatePanel(byId("state"));
  #turns = new Turns(byId("turns"), {
    set: (turn, name, value) => this.#mend({ turn, set: { [name]: value } }),
    drop: ({ turn, name }) => this.#mend({ turn, keep: [name] }).catch(this.#report),
    move: (place) => this.#move(place),
    add: (turn) => this.#add(turn),
    arrive: () => this.#showState(),
  });

  /** `mend({turn, set, keep})` saves a correction and calls `show`, or throws. `report` shows an error. */
  constructor(mend, report) {
    [this.#mend, this.#report] = [mend, report];
    document.addEventListener("selectionchange", () => this.#takeSelection());
    byId("turns").addEventListener("pointerdown", () => this.#picker.close());
    byId("turns").addEventListener("mouseup", () => {
      this.#takeSelection(); // before the focus takes it away
      if (this.#selected() && !this.#picker.isOpen) this.#filling.focus();
    });
    byId("state").addEventListener("click", ({ target }) => this.#goToChange(target.closest(".slot")?.dataset.slot));
  }

  show(conversation) {
    this.#picker.close();
    this.#conversation = conversation;
    if (!conversation) return;
    this.#turns.show(conversation);
    if (this.#turns.place) this.#turns.goTo(this.#turns.place);
  }

  /** Whether a correction is begun and not yet saved. */
  get isUnderWay() {
    return this.#picker.isOpen || byId("turns").querySelector(".editor") !== null;
  }

  /** True if the key was for the picker, which takes every one while it is open. */
  hearInPicker(event) {
    if (!this.#picker.isOpen) return false;
    const isInField = event.target.matches("#picker :is(input, select)");
    const [along, down] = [{ ArrowLeft: -1, ArrowRight: 1 }[event.key], { ArrowUp: -1, ArrowDown: 1 }[event.key]];
    if (!this.#words || isInField || !(along || down)) {
      this.#picker.hear(event);
      return true;
    }
    event.preventDefault();
    if (along) this.#selectWord(along, event.shiftKey);
    else this.#ask(this.#words, this.#turns.place.turn + down);
    return true;
  }

  /** What each key does, by its name in lower case. */
  get keys() {
    if (!this.#conversation) return {};
    const press = (selector, at = 0) => () => this.#turns.row?.querySelectorAll(selector)[at]?.click();
    return {
      arrowdown: () => this.#turns.step(1),
      arrowup: () => this.#turns.step(-1),
      arrowright: () => this.#selectWord(1, false),
      arrowleft: () => this.#selectWord(-1, false),
      d: () => this.#turns.step(1, ":is(.doubtful, .invalid) .value"),
      1: press(".alternatives button", 0),
      2: press(".alternatives button", 1),
      3: press(".alternatives button", 2),
      x: press(".drop"),
      m: press(".move"),
      n: () => this.#isOpen && this.#add(this.#turns.place?.turn ?? 0),
    };
  }

  get #isOpen() {
    return this.#conversation && this.#conversation.status !== "accepted";
  }

  get #names() {
    return Object.keys(this.#conversation.schema.slots);
  }

  get #shownTurn() {
    return this.#turns.place?.turn ?? this.#conversation.turns.length - 1;
  }

  #showState() {
    byId("state-title").textContent = `After turn ${this.#shownTurn + 1} of ${this.#conversation.turns.length}`;
    this.#state.show(this.#conversation.schema, this.#conversation.turns[this.#shownTurn]);
  }

  // A value is mended at the turn that set it, or the turns between would stay wrong.
  #goToChange(name) {
    const turn = this.#conversation.turns.findLastIndex(({ changes }, at) => at <= this.#shownTurn && own(changes, name) !== undefined);
    if (turn >= 0) this.#turns.goTo({ turn, name });
  }

  #pick(place, question, names, pick) {
    this.#turns.goTo(place);
    this.#picker.close();
    this.#picker.open({ question: [question], names, pick, onClose: () => this.#turns.goTo(place) });
    this.#picker.focus();
  }

  #add(turn) {
    this.#pick({ turn }, `Which slot does turn ${turn + 1} change?`, this.#names, (name) => this.#turns.edit({ turn, name }));
  }

  #move(from) {
    const others = this.#names.filter((name) => name !== from.name);
    const moved = valueText(addedAt(this.#conversation, from));
    const pick = (name) => this.#give(name, moving(this.#conversation, from, name), moved);
    this.#pick(from, `Which slot is “${moved}” for?`, others, pick);
  }

  // Words that a slot cannot take are left in its editor, to be put right.
  async #give(name, correction, words) {
    const place = { turn: correction.turn, name };
    this.#turns.goTo(place);
    try {
      await this.#mend(correction);
    } catch (error) {
      this.#report(error);
      if (error.isRefusal) this.#turns.edit(place, words);
    }
  }

  #selectWord(by, isExtending) {
    if (!this.#isOpen) return;
    selectWord(byId("turns"), this.#turns.place?.turn ?? 0, by, isExtending);
    this.#takeSelection();
    if (this.#words) getSelection().focusNode.parentNode.scrollIntoView({ block: "nearest" });
  }

  #selected = () => this.#isOpen && chosenWords(byId("turns"), this.#conversation.messages);

  #takeSelection() {
    const words = this.#selected();
    if (!words || JSON.stringify(words) === JSON.stringify(this.#words)) return;
    if (!this.#filling.take(words)) this.#ask(words, words.turn);
  }

  // The turn may be a later one than that of the words, as when the user takes up an earlier offer.
  #ask(words, turn) {
    const later = this.#conversation.turns.map((_, at) => at).slice(words.turn);
    if (!later.includes(turn)) return;
    const options = later.map((at) => html("option", { value: at, selected: at === turn }, at + 1));
    const onchange = ({ target }) => this.#turns.mark({ turn: Number(target.value) });
    const overlaps = (quote) => overlap(words, { ...quote, turn: quote.quoted_turn });
    const correction = (name) => giving(this.#conversation, { turn: this.#turns.place.turn, name }, words.text);
    this.#words = words;
    if (turn !== this.#turns.place?.turn) this.#turns.mark({ turn });
    this.#picker.open({
      question: ["At turn ", html("select", { "aria-label": "Turn", onchange }, ...options), ", which slot is ", html("b", { dir: "auto" }, `“${words.text}”`), "?"],
      names: this.#names,
      likeliest: this.#turns.quotes.find(overlaps)?.slot ?? this.#turns.place.name,
      pick: (name) => this.#give(name, correction(name), words.text),
      onClose: () => {
        this.#words = null;
        getSelection().removeAllRanges();
      },
    });
  }
}
