// The list of accepted and skipped conversations, from which any can be opened again.

import { byId, html } from "../shared/dom.js";

export function showDecided({ accepted, skipped }) {
  const dialog = byId("decided");
  const link = ({ key, id, opening }) =>
    html("li", {}, html("a", { href: `#${key}`, onclick: () => dialog.close() }, id !== null && html("b", {}, `${id} `), opening || "(no words)"));
  const part = (title, listed) => [
    html("h3", {}, title),
    listed.length ? html("ul", {}, ...listed.map(link)) : html("p", { class: "note" }, "None."),
  ];
  dialog.querySelector("div").replaceChildren(...part("Skipped", skipped), ...part("Accepted", accepted));
  dialog.showModal();
}
