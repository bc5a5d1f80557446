// The conversation as a line of a dialogue file, with the state after each turn.

import { own } from "../shared/words.js";
import { track } from "./routes.js";
import { correctionsOf, requestFor, turnPlaces, upTo, withSet } from "./work.js";

export async function labelledLine(work, slots) {
  const stateOf = async (part) => (await track(requestFor(part, slots))).state;
  const messages = work.messages.map(({ role, content }) => ({ role, content }));
  const earlier = []; // the turns so far, each as `{message, corrected}`
  for (const [turn, place] of turnPlaces(work).entries()) {
    const sofar = upTo(work, turn);
    const corrections = correctionsOf(work.messages[place], slots);
    const corrected = corrections.map(([name]) => name);
    const uncorrected = corrections.length ? await stateOf(withSet(sofar, place, {})) : {};
    messages[place].state = await stateOf(sofar);
    for (const name of corrected) {
      const overruled = own(uncorrected, name);
      if (!same(overruled, own(messages[place].state, name)) && !slots[name].per_turn) doubt(earlier, name, overruled);
    }
    earlier.push({ message: messages[place], corrected });
  }
  const { today } = requestFor(work, slots);
  const spoken = messages.filter(({ role }) => role !== "system");
  return `${JSON.stringify({ format_version: versionFor(spoken), today, messages: spoken })}\n`;
}

// A correction does not say when the value went wrong, so the turns before it that hold the same say nothing of it.
function doubt(earlier, name, overruled) {
  for (const { message, corrected } of earlier.toReversed()) {
    if (corrected.includes(name) || !same(own(message.state, name), overruled)) return;
    delete message.state[name];
    message.unknown_slots = [...(message.unknown_slots ?? []), name];
  }
}

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

// The earliest version of the format that can hold these messages. The first goes without saying.
function versionFor(messages) {
  if (messages.some((message) => message.unknown_slots)) return 3;
  const values = messages.flatMap(({ state = {} }) => Object.values(state).flat());
  return values.some((value) => value.toLowerCase() === "none") ? 2 : undefined;
}
