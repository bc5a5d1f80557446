// The state panel: each slot with its value, confidence and alternatives, and what is missing or invalid.
//
//   const panel = new StatePanel(root, { onSet: async (name, value) => …, words: () => selectedWords(talk)?.text });
//   panel.show(schema, answer);   // as GET /v1/schema and POST /v1/track give them
//   panel.edit("day");            // as a click on the value does
//   panel.resume("turn 2");       // what is typed in an editor is kept under this name, and comes back with it
//
// Without `onSet` it only shows. With it, values can be corrected, cleared and added, and an
// alternative chosen: it gets a string, a list or null, and should call `show` or throw an Error to
// display. An editor opens with `words()`, if there are any. Of `answer`, only `slots` is needed;
// `changes`, `missing` and `invalid` are shown if they are there. A row is `li.slot[data-slot]`.
// `tools(name)` may add an element to it. A belief may have a null value, to offer alternatives for a
// slot that is not set, and may be `by` a "person" or a "file" where it is not the model's.

import { button, classes, focusOn, html, redraw } from "./dom.js";
import { choicesOf, editorView } from "./editor.js";
import { Editors } from "./editors.js";
import { citing, quotesOf } from "./evidence.js";
import { chance, counted, DOUBT, own, valueText } from "./words.js";

const SHORT_SCHEMA = 12; // in a longer one, the slots that are neither set nor missing are folded away
const ALTERNATIVES = 3;
const LEAST_CHANCE = 0.01; // of an alternative that is worth showing

export class StatePanel {
  #root;
  #onSet;
  #words;
  #tools;
  #schema = { slots: {} };
  #answer = { slots: {} };
  #only = null;
  #editors = new Editors();
  #unfolded = false;

  constructor(root, { onSet = null, words = () => null, tools = () => null } = {}) {
    [this.#root, this.#onSet, this.#words, this.#tools] = [root, onSet, words, tools];
  }

  /** With `only`, a list of names, any other slot has a row just while its editor is open. */
  show(schema, answer, only = null) {
    [this.#schema, this.#answer, this.#only] = [schema, answer, only];
    this.#draw();
  }

  /** Open a slot's editor. `words` take the place of its value, or join its list. */
  edit(name, words = this.#words()) {
    const held = own(this.#answer.slots, name)?.value;
    let value = held;
    if (words && !choicesOf(this.#schema.slots[name])) value = Array.isArray(held) ? [...held, words] : words;
    this.#editors.open(name, value);
    this.#draw();
    const form = this.#form(name);
    const first = form.querySelector("input, select");
    first.focus();
    first.select?.();
    form.parentElement.scrollIntoView({ block: "nearest" });
  }

  resume(place) {
    this.#editors.resume(place);
    this.#draw();
  }

  #form(name) {
    return this.#editors.form(name, (typing) => {
      const form = editorView({
        ...typing,
        name,
        slot: this.#schema.slots[name],
        canClear: own(this.#answer.slots, name)?.value != null,
        save: (given) => this.#onSet(name, given),
        close: () => form.isConnected && this.#leave(name),
      });
      return form;
    });
  }

  #leave(name) {
    this.#editors.close(name);
    this.#draw();
    focusOn(this.#root, `value ${name}`);
  }

  #draw() {
    const focused = document.activeElement; // an editor loses the focus as it moves to its new row
    const isOpen = (name) => this.#editors.has(name);
    const names = Object.keys(this.#schema.slots).filter((name) => !this.#only || this.#only.includes(name) || isOpen(name));
    const { slots, missing = [] } = this.#answer;
    const isIdle = (name) => !own(slots, name) && !missing.includes(name);
    const folded = names.length > SHORT_SCHEMA ? names.filter(isIdle) : [];
    const shown = names.filter((name) => !folded.includes(name));
    const list = (chosen) => html("ul", { class: "slots" }, ...chosen.map((name) => this.#row(name)));
    const open = this.#unfolded || folded.some(isOpen);
    const fold = html(
      "details", { class: "idle", open, ontoggle: ({ target }) => { this.#unfolded = target.open; } },
      html("summary", { "data-focus": "idle" }, `${counted(folded.length, "slot")} not set`),
      list(folded),
    );
    redraw(this.#root, shown.length > 0 && list(shown), folded.length > 0 && fold);
    if (this.#root.contains(focused)) focused.focus({ preventScroll: true });
  }

  #row(name) {
    const slot = this.#schema.slots[name];
    const belief = own(this.#answer.slots, name);
    const invalid = own(this.#answer.invalid, name);
    const flags = {
      unset: belief?.value == null,
      changed: own(this.#answer.changes, name) !== undefined,
      missing: this.#answer.missing?.includes(name),
      doubtful: belief?.confidence < DOUBT || belief?.by === "file",
      invalid,
      editing: this.#editors.has(name),
    };
    const row = html(
      "li", { class: classes("slot", flags), "data-slot": name, "data-cites": belief && citing(quotesOf({ [name]: belief })) },
      html("span", { class: "name", title: slot.description || null }, name),
    );
    if (flags.editing) row.append(this.#form(name));
    else row.append(this.#value(name, slot, belief), standing(belief, flags), this.#tools(name) ?? "");
    if (invalid) row.append(html("p", { class: "problem" }, `Invalid: ${invalid}`));
    if (belief?.items?.length > 1 && !flags.editing) row.append(itemsView(name, belief.items));
    const others = (belief?.alternatives ?? []).filter(({ confidence }) => confidence >= LEAST_CHANCE);
    if (others.length) row.append(this.#alternatives(name, slot, others.slice(0, ALTERNATIVES)));
    return row;
  }

  #value(name, slot, belief) {
    const text = [belief?.qualifier, valueText(belief?.value, slot)].filter(Boolean).join(" ");
    if (!this.#onSet) return html("span", { class: "value", dir: "auto", tabindex: belief && 0 }, text);
    const label = `${name}: ${text}. ${belief?.value != null ? "Correct it" : "Add it"}`;
    return button({ class: "value", dir: "auto", "aria-label": label, "data-focus": `value ${name}`, onclick: () => this.edit(name) }, text);
  }

  #alternatives(name, slot, others) {
    const choices = others.map(({ value, confidence }) => {
      const words = [value == null ? "not set" : `“${valueText(value, slot)}”`, " ", html("small", {}, `(${chance(confidence)})`)];
      if (!this.#onSet) return html("span", { class: "chip" }, ...words);
      return button({ class: "chip", title: `Use this for ${name}`, onclick: (event) => this.#choose(name, value, event) }, ...words);
    });
    return html("p", { class: "more alternatives" }, "Could be", ...choices);
  }

  async #choose(name, value, { currentTarget }) {
    const row = currentTarget.closest(".slot");
    try {
      await this.#onSet(name, value);
      this.#leave(name);
    } catch (error) {
      row.querySelector("[role=alert]")?.remove();
      row.append(html("p", { class: "problem", role: "alert" }, error.message));
    }
  }
}

function standing(belief, { missing }) {
  if (!belief) return html("span", { class: "standing" }, missing && "missing");
  if (belief.by === "file") return html("span", { class: "standing" }, "as labelled");
  if (belief.by === "person" || belief.evidence?.role === "application") return html("span", { class: "standing" }, "set by you");
  if (belief.confidence == null) return html("span", { class: "standing" });
  return html("span", { class: "standing" }, chance(belief.confidence), html("span", {}, " sure"));
}

function itemsView(name, items) {
  const chips = items.map((item) => html(
    "span", { class: "chip", "data-cites": citing(quotesOf({ [name]: item })) },
    item.value, " ", html("small", {}, `(${chance(item.confidence)})`),
  ));
  return html("p", { class: "more items" }, "Items", ...chips);
}
