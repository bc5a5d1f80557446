// Evidence, and the tie between a slot and the words behind it.
//
// A quote is a belief's `evidence` with the name of its `slot`. An element whose `data-cites` names
// a quote lights up together with every other that does: a slot's row, and the marks on its words.

/** The quotes of `{name: belief}`, as the API's `slots` are. A list has one for each item. */
export function quotesOf(slots) {
  return Object.entries(slots).flatMap(([slot, belief]) => {
    const told = (belief.items ?? [belief]).filter(({ evidence }) => evidence && evidence.role !== "application");
    return told.map(({ evidence }) => ({ ...evidence, slot }));
  });
}

const keyOf = ({ slot, turn, quoted_turn: quoted, role, start, end }) =>
  encodeURIComponent(JSON.stringify([slot, turn, quoted, role, start, end]));

/** The value of `data-cites` for these quotes. */
export const citing = (quotes) => [...new Set(quotes.map(keyOf))].join(" ") || null;

/** Within `root`, light what belongs with the element under the pointer or the focus. */
export function linkEvidence(root) {
  for (const type of ["pointerover", "focusin"]) {
    root.addEventListener(type, ({ target }) => light(root, target.closest("[data-cites]")));
  }
  root.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && light(root, null));
}

/** Light everything in `root` that shares a quote with `source`, and put out the rest. */
export function light(root, source) {
  const keys = new Set(source?.dataset.cites?.split(" "));
  for (const each of root.querySelectorAll("[data-cites]")) {
    each.classList.toggle("lit", each.dataset.cites.split(" ").some((key) => keys.has(key)));
  }
  const words = root.querySelector(".message .lit");
  if (words && !source.closest(".message")) revealInPane(words);
}

// Only a pane with the class "scrolls" moves. The page must stay still under the pointer.
function revealInPane(element) {
  const pane = element.closest(".scrolls");
  if (!pane) return;
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
}
