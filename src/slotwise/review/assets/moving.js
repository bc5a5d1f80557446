// Giving a value to a slot, and moving one between slots. A list gives and takes only items.

import { own } from "../shared/words.js";

const heldAt = ({ turns }, { turn, name }) => own(turns[turn]?.slots, name)?.value;

function carriedTo(conversation, { turn, name }) {
  return conversation.schema.slots[name].per_turn ? undefined : heldAt(conversation, { turn: turn - 1, name });
}

const joined = (held, given) => (Array.isArray(held) ? [...held, given].flat() : given);

/** What a turn brings to a slot, or null. Of a list that is the new items, or the one new item. */
export function addedAt(conversation, place) {
  const value = own(conversation.turns[place.turn].changes, place.name) ?? null;
  if (!Array.isArray(value)) return value;
  const carried = [carriedTo(conversation, place)].flat();
  const items = value.filter((item) => !carried.includes(item));
  return items.length > 1 ? items : items[0] ?? null;
}

/** The correction that gives a slot this value. */
export function giving(conversation, place, given) {
  return { turn: place.turn, set: { [place.name]: joined(heldAt(conversation, place), given) } };
}

/** The correction that moves what a turn brings to one slot. Where it would displace a new value, the two trade. */
export function moving(conversation, from, name) {
  const { slots } = conversation.schema;
  const to = { turn: from.turn, name };
  let moved = addedAt(conversation, from);
  const traded = slots[name].many ? null : addedAt(conversation, to);
  if (traded !== null) return { turn: from.turn, set: { [name]: moved, [from.name]: joined(carriedTo(conversation, from), traded) } };

  const needsItsWords = slots[name].type !== slots[from.name].type && !slots[from.name].many;
  if (needsItsWords) moved = conversation.turns[from.turn].slots[from.name].evidence.text ?? moved;
  return { ...giving(conversation, to, moved), keep: [from.name] };
}
