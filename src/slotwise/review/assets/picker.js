// Asks which slot: by a click, by its number, or by some letters of its name and Enter.

import { button, classes, html } from "../shared/dom.js";

const NUMBERS = [..."1234567890"];

export class Picker {
  #root;
  #asked = null;
  #choices = html("div", { class: "choices" });
  #filter = html("input", { type: "search", "aria-label": "Find a slot", placeholder: "Find a slot", oninput: () => this.#list() });

  constructor(root) {
    this.#root = root;
  }

  get isOpen() {
    return this.#asked !== null;
  }

  /** `question` is a list of nodes or texts. Enter takes `likeliest`. `onClose` follows a pick too. */
  open({ question, names, likeliest = null, pick, onClose }) {
    this.#asked = { names, likeliest, pick, onClose };
    this.#filter.value = "";
    const cancel = button({ onclick: () => this.close() }, "Cancel");
    const heading = html("div", { class: "bar" }, html("p", { role: "status" }, ...question), this.#filter, cancel);
    this.#root.replaceChildren(heading, this.#choices);
    this.#root.hidden = false;
    this.#list();
  }

  focus() {
    this.#choices.firstChild?.focus();
  }

  close() {
    const asked = this.#asked;
    this.#asked = null;
    this.#root.hidden = true;
    asked?.onClose();
  }

  /** A key that was pressed while it is open, wherever the focus is. */
  hear(event) {
    if (event.key === "Escape") {
      this.close();
    } else if (NUMBERS.includes(event.key)) {
      this.#choices.children[NUMBERS.indexOf(event.key)]?.click();
    } else if (event.key === "Enter" && !event.target.matches("#picker button")) {
      this.#choices.querySelector(".primary")?.click();
    } else {
      if (/^\S$/u.test(event.key)) this.#filter.focus(); // the letter goes on into the field
      return;
    }
    event.preventDefault();
  }

  #list() {
    const { names, likeliest, pick } = this.#asked;
    const letters = this.#filter.value.trim().toLowerCase();
    const found = names.filter((name) => name.toLowerCase().includes(letters));
    const first = letters ? found.find((name) => name.toLowerCase().startsWith(letters)) ?? found[0] : likeliest;
    const choice = (name, at) => {
      const onclick = () => {
        this.close();
        pick(name);
      };
      const number = NUMBERS[at] && html("kbd", { "aria-hidden": "true" }, NUMBERS[at]);
      return button({ class: classes("choice", { primary: name === first }), "aria-keyshortcuts": NUMBERS[at], onclick }, number, name);
    };
    this.#choices.replaceChildren(...found.map(choice));
  }
}
