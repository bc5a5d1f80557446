// What a person has made, as plain data that is never changed in place:
//
//   messages    `{role, content, set}`, as the API takes them
//   schemaText  as typed, or null for the server's own schema
//   schema      `{text, slots, source}` of the last text that the server could read, or null
//   today       the date that "Thursday" counts from

import { own } from "../shared/words.js";

export function blank() {
  const now = new Date();
  const today = new Date(now - 60_000 * now.getTimezoneOffset()).toISOString().slice(0, 10);
  return { messages: [], schemaText: null, schema: null, today };
}

export function fromExample({ schemaText, lines }) {
  const messages = lines.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
  return { ...blank(), messages, schemaText };
}

/** The place among the messages of each turn's user message. */
export const turnPlaces = ({ messages }) => [...messages.keys()].filter((at) => messages[at].role === "user");

/** The work as it stood after a turn. A turn of null is the latest. */
export const upTo = (work, turn) => (turn === null ? work : { ...work, messages: work.messages.slice(0, turnPlaces(work)[turn] + 1) });

/** With a slot set after a turn, or after the latest. Before any turn, a message without words carries it. */
export function withCorrection(work, turn, name, value) {
  let { messages } = work;
  const place = turnPlaces(work).at(turn ?? -1) ?? 0;
  if (!["user", "system"].includes(messages[place]?.role)) messages = [{ role: "system", content: "" }, ...messages];
  return withSet({ ...work, messages }, place, { ...messages[place].set, [name]: value });
}

export function withoutCorrection(work, place, name) {
  const others = Object.entries(work.messages[place].set).filter(([slot]) => slot !== name);
  return withSet(work, place, Object.fromEntries(others));
}

export const withSet = (work, place, set) => ({ ...work, messages: work.messages.with(place, { ...work.messages[place], set }) });

/** A message's corrections, as `[name, value]`. Those of a slot that the schema has lost wait until it is back. */
export const correctionsOf = (message, slots) => Object.entries(message.set ?? {}).filter(([name]) => own(slots, name));

/** The body for POST /v1/track. `slots` are those that are tracked. */
export function requestFor(work, slots) {
  const messages = work.messages.map((message) => {
    const corrections = correctionsOf(message, slots);
    return { role: message.role, content: message.content, set: corrections.length ? Object.fromEntries(corrections) : undefined };
  });
  const hasDates = Object.values(slots).some(({ type }) => type === "date");
  return { messages, schema: work.schema?.source, today: hasDates ? work.today : undefined };
}
