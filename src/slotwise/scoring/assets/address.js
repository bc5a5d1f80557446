// The dialogue browser's whole state, which lives in the address after its "#". A query has:
//
//   search            words, a value or an id
//   slot, error       an error is a kind of error, or "any"
//   gold, predicted   the values of one case, with "" for a slot that is not set
//   open, turn        the open dialogue's id, or "" for none, and a turn of it, counted from 1
//
// A field that is left out does not filter. Without `open`, the best match opens if there is a clear one.

const FIELDS = ["search", "slot", "error", "gold", "predicted", "open", "turn"];

export function currentQuery() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(FIELDS.filter((name) => given.has(name)).map((name) => [name, given.get(name)]));
}

export function linkTo(query) {
  return `#${new URLSearchParams(FIELDS.filter((name) => query[name] != null).map((name) => [name, query[name]]))}`;
}

/** Put a query in the address, as a step that Back returns from, or in place of the present one. */
export function record(query, { replace = false } = {}) {
  if (linkTo(query) === linkTo(currentQuery())) return;
  history[replace ? "replaceState" : "pushState"](null, "", linkTo(query));
}
