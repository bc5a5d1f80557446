// The open editors of one state panel. One that was typed in stays until it is saved or cancelled.

import { keep, recall } from "./storage.js";

export class Editors {
  #place = null;
  #open = new Map(); // a slot's name → {value, isTyped, form}. A form outlives a redraw

  has(name) {
    return this.#open.has(name);
  }

  /** Leave only those that were typed in at this place, in this visit or before a reload. */
  resume(place) {
    this.#closeUntouched();
    if (place === this.#place) return;
    this.#place = place;
    const typed = recall(`editors ${place}`) ?? [];
    this.#open = new Map(typed.map(([name, value]) => [name, { value, isTyped: true }]));
  }

  open(name, value) {
    this.#closeUntouched();
    if (!this.has(name)) this.#open.set(name, { value, isTyped: false });
  }

  close(name) {
    this.#open.delete(name);
    this.#keep();
  }

  /** An open editor's form. The first time, `make({value, onType})` gives it. */
  form(name, make) {
    const editor = this.#open.get(name);
    const onType = (texts) => {
      Object.assign(editor, { value: texts, isTyped: true });
      this.#keep();
    };
    editor.form ??= make({ value: editor.value, onType });
    return editor.form;
  }

  #closeUntouched() {
    for (const [name, { isTyped }] of this.#open) {
      if (!isTyped) this.#open.delete(name);
    }
  }

  #keep() {
    if (this.#place === null) return;
    const typed = [...this.#open].filter(([, { isTyped }]) => isTyped);
    keep(`editors ${this.#place}`, typed.map(([name, { value }]) => [name, value]));
  }
}
