// Undo and Redo, which outlast a reload.

import { keep, recall } from "../shared/storage.js";

const KEPT_STEPS = 200;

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
