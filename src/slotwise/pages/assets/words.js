// Values and numbers, as a person reads them.

/** Below this confidence, a value should be read back or confirmed. */
export const DOUBT = 0.9;

/** A chance as a whole percentage. Only certainty reads 100%. */
export const chance = (fraction) => `${fraction < 1 ? Math.min(99, Math.round(100 * fraction)) : 100}%`;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A slot's value. `slot` is its entry in the schema, if there is one. */
export function valueText(value, slot = {}) {
  if (value == null) return "not set";
  if (Array.isArray(value)) return value.join("; ");
  if (value === "dontcare") return "no preference";
  if (slot.type === "boolean") return value === "true" ? "yes" : "no";
  return value;
}

/** What an object that came as JSON holds under a name, which may be "constructor". */
export const own = (object, name) => (object && Object.hasOwn(object, name) ? object[name] : undefined);
