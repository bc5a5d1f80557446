// The form in which one slot's value is corrected, cleared or added.

import { button, html } from "./dom.js";
import { valueText } from "./words.js";

/**
 * `slot` is the schema's entry, and `value` what the fields start with. `save(value)` gets a string,
 * a list for a `many` slot, or null to clear. If it throws, the form stays and shows the message.
 * `onType(texts)` gets what the fields hold, whenever that changes.
 */
export function editorView({ name, slot, value, canClear, save, close, onType }) {
  const fields = html("div", { class: "fields" });
  const problem = html("p", { class: "problem", role: "alert" });
  const texts = () => [...fields.children].map((each) => each.value);
  const addField = (text) => fields.append(field(slot.many ? `${name}, item ${fields.children.length + 1}` : name, slot, text));

  async function submit(given) {
    try {
      await save(given);
      close();
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    const given = texts().map((text) => text.trim()).filter(Boolean);
    if (!given.length) submit(null);
    else submit(slot.many ? given : given[0]);
  }

  // The page's own shortcuts must not hear what is typed here.
  function onkeydown(event) {
    event.stopPropagation();
    if (event.key === "Escape") close();
    if (event.key === "Enter" && event.target.matches("select")) onsubmit(event);
  }

  // A list always ends in an empty field, for one more item.
  const makeRoom = () => slot.many && fields.lastChild.value && addField("");

  function oninput() {
    makeRoom();
    onType(texts());
  }

  [value ?? ""].flat().forEach(addField);
  makeRoom();
  return html(
    "form", { class: "editor", "aria-label": `Edit ${name}`, onsubmit, onkeydown, oninput },
    slot.description ? html("p", { class: "note" }, slot.description) : null,
    fields,
    html(
      "div", { class: "actions" },
      html("button", { class: "primary" }, "Save"),
      canClear && button({ onclick: () => submit(null) }, "Clear"),
      button({ onclick: close }, "Cancel"),
    ),
    problem,
  );
}

export const choicesOf = (slot) => (slot.type === "boolean" ? ["true", "false"] : slot.values);

function field(label, slot, text) {
  const choices = choicesOf(slot);
  if (!choices) {
    const placeholder = slot.many ? "Add an item" : slot.examples?.[0];
    return html("input", { "aria-label": label, value: text, placeholder, autocomplete: "off", dir: "auto" });
  }
  const option = (choice) => html("option", { value: choice, selected: choice === text }, valueText(choice || null, slot));
  return html("select", { "aria-label": label }, ...["", ...choices, "dontcare"].map(option));
}
