// The pane in which a schema is typed, with numbered lines and the place of a mistake.

import { button, byId, html, redraw } from "../shared/dom.js";
import { keep, recall } from "../shared/storage.js";

export class SchemaEditor {
  #box = byId("schema-text");

  constructor(onEdit) {
    this.#box.oninput = () => onEdit(this.#box.value);
    byId("show-schema").onclick = () => {
      this.#open(byId("schema").hidden);
      this.#box.focus({ preventScroll: true });
    };
    this.#open(recall("schema is open") ?? false);
  }

  show(text) {
    if (this.#box.value !== text) {
      this.#box.value = text;
      this.#box.setSelectionRange(0, 0);
    }
    const faulty = [...byId("lines").children].findIndex((line) => line.className);
    const lines = text.split("\n").map((line, at) => html("li", { class: at === faulty && "faulty" }, html("span", {}, line)));
    redraw(byId("lines"), ...lines);
  }

  /** `mistake` is a `Failure`, or null if there is none. */
  showMistake(mistake) {
    const line = mistake?.line;
    [...byId("lines").children].forEach((each, at) => each.classList.toggle("faulty", at + 1 === line));
    this.#box.setAttribute("aria-invalid", Boolean(mistake));
    const isNews = mistake && !byId("mistake").textContent;
    redraw(
      byId("mistake"),
      line && button({ "data-focus": "line", onclick: () => this.#goTo(line) }, `Line ${line}`),
      mistake?.message,
      mistake && html("span", { class: "note" }, "Until it is mended, the last good schema holds."),
    );
    if (isNews) this.#open(true);
  }

  #goTo(line) {
    const lines = this.#box.value.split("\n");
    const end = lines.slice(0, line).join("\n").length;
    this.#box.focus();
    this.#box.setSelectionRange(end - (lines[line - 1] ?? "").length, end);
    byId("lines").children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  #open(isOpen) {
    byId("schema").hidden = !isOpen;
    byId("show-schema").setAttribute("aria-expanded", isOpen);
    keep("schema is open", isOpen);
  }
}
