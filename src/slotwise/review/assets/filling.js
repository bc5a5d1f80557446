// While an editor is open, the words that are selected go into it.

import { overlap } from "./selecting.js";

export class Filling {
  #editor = null; // the one that last had the focus
  #field = null;
  #words = null; // those that the field was given

  constructor(root) {
    root.addEventListener("focusin", ({ target }) => {
      this.#editor = target.closest(".editor") ?? this.#editor;
    });
  }

  /** Whether an editor took them. A selection that grows stays one item of a list, and another is the next. */
  take(words) {
    const last = this.#editor?.isConnected && this.#editor.querySelector("input:last-child");
    if (!last) return false;
    const isGrowing = this.#editor.contains(this.#field) && overlap(words, this.#words);
    if (!isGrowing) this.#field = last;
    this.#words = words;
    this.#field.value = words.text;
    this.#field.dispatchEvent(new Event("input", { bubbles: true }));
    return true;
  }

  focus() {
    this.#field?.focus();
  }
}
