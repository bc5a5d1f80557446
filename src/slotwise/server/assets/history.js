// Undo and Redo, and keeping work across a reload. It is kept in this tab only, since it may be a customer's.

const KEPT_STEPS = 200;

const unkept = new Set(); // names. While there are any, the browser asks before it leaves the page

/** What was kept under this name, or null. */
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`slotwise-1 ${name}`));
  } catch {
    return null;
  }
}

/** Whether it could be kept. A browser's storage may be full, or switched off. */
export function keep(name, value) {
  try {
    sessionStorage.setItem(`slotwise-1 ${name}`, JSON.stringify(value));
    unkept.delete(name);
  } catch {
    unkept.add(name);
  }
  return !unkept.has(name);
}

addEventListener("beforeunload", (event) => unkept.size && event.preventDefault());

/** A list of steps, `{action, work}`, and a place in it. */
export class History {
  #steps;
  #at;

  constructor(first) {
    [this.#steps, this.#at] = recall("history") ?? [[{ action: null, work: first }], 0];
  }

  get work() {
    return this.#steps[this.#at].work;
  }

  /** The action that `undo` would take back, if there is one. */
  get done() {
    return this.#at > 0 ? this.#steps[this.#at].action : null;
  }

  get undone() {
    return this.#steps[this.#at + 1]?.action;
  }

  push(action, work) {
    this.#steps = [...this.#steps.slice(0, this.#at + 1), { action, work }].slice(-KEPT_STEPS);
    this.#moveTo(this.#steps.length - 1);
  }

  /** Change the present step, and make no new one. */
  amend(work) {
    this.#steps[this.#at].work = work;
    this.#moveTo(this.#at);
  }

  undo() {
    this.#moveTo(this.#at - 1);
  }

  redo() {
    this.#moveTo(this.#at + 1);
  }

  // If there is no room for every step, the present one matters most.
  #moveTo(at) {
    this.#at = at;
    if (!keep("history", [this.#steps, at])) keep("history", [[this.#steps[at]], 0]);
  }
}
