// The message box. What is typed in it is kept at every key.

import { keep, recall } from "../shared/storage.js";

const PLACEHOLDERS = { user: "Type what the user says", assistant: "Type what the assistant says" };

export class Composer {
  #box;
  #speaker;
  #returned = null; // the text that Undo last put back

  constructor(form, onSend) {
    [this.#box, this.#speaker] = [form.elements.text, form.elements.speaker];
    form.oninput = () => this.#fill(this.#message);
    form.onsubmit = (event) => {
      event.preventDefault();
      const { role, content } = this.#message;
      if (!content.trim()) return;
      onSend({ role, content: content.trim() });
      this.#fill({ role: "user", content: "" });
      this.focus();
    };
    this.#box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    };
    this.#fill(this.#box.value ? this.#message : recall("draft") ?? this.#message);
  }

  focus() {
    this.#box.focus();
  }

  /** Put an undone message back, in front of anything that was typed since. */
  giveBack({ role, content }) {
    const typed = this.#box.value === this.#returned ? "" : this.#box.value;
    this.#returned = content;
    this.#fill({ role, content: typed ? `${content}\n${typed}` : content });
  }

  /** Take a message away again, unless it was changed. */
  withdraw({ content }) {
    if (this.#box.value === content) this.#fill({ role: "user", content: "" });
  }

  get #message() {
    return { role: this.#speaker.value, content: this.#box.value };
  }

  #fill(message) {
    if (this.#box.value !== message.content) this.#box.value = message.content;
    this.#speaker.value = message.role;
    this.#box.placeholder = PLACEHOLDERS[message.role];
    keep("draft", message);
  }
}
