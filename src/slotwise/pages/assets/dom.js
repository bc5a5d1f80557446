// Making elements. Text only ever enters a page through `append`, so markup in it stays text.

export const byId = (id) => document.getElementById(id);

/**
 * `html("p", {class: "note", onclick}, ...children)`. A function among the attributes is a listener.
 * An attribute or a child that is null, undefined or false is left out.
 */
export const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (attributes, ...children) => html("button", { type: "button", ...attributes }, ...children);

/** `classes("slot", {missing: true, changed: false})` is "slot missing". */
export const classes = (always, flags) => [always, ...Object.keys(flags).filter((name) => flags[name])].join(" ");

/** Replace an element's children. The focus stays on the control that has the same `data-focus`. */
export function redraw(root, ...children) {
  const focused = root.contains(document.activeElement) ? document.activeElement : null;
  root.replaceChildren(...children.filter(isThere));
  if (focused?.isConnected) focused.focus({ preventScroll: true });
  else if (focused?.dataset.focus) focusOn(root, focused.dataset.focus);
}

export function focusOn(root, key) {
  root.querySelector(`[data-focus="${CSS.escape(key)}"]`)?.focus();
}

const isThere = (value) => value != null && value !== false;

function build(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.slice("on".length), value);
    else if (isThere(value)) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.filter(isThere));
  return made;
}
