// Which dialogues a query finds, and at which turns.

const folded = (text) => text.normalize("NFKC").toLowerCase().trim();
const bareId = (id) => folded(id).replace(/\.json$/, ""); // MultiWOZ's ids come with and without it

export const isCase = (query) => query.gold != null || query.predicted != null;

export const isWrong = (turn) => turn.right === false; // null is an unlabelled turn

/** Whether a query asks for this slot of a turn. */
export function isSought(row, { slot, error, gold, predicted }) {
  if (slot && row.slot !== slot) return false;
  if (error && !(error === "any" ? row.error : row.error === error)) return false;
  if (gold != null && (row.gold ?? "") !== gold) return false;
  if (predicted != null && (row.predicted ?? "") !== predicted) return false;
  return Boolean(slot || error);
}

/**
 * The dialogues that a query finds, each as `{dialogue, turns, isNamed}`. `turns` are those at which
 * what is sought starts, counted from 0. A dialogue that the search names by its id comes first.
 */
export function matches(dialogues, query) {
  const search = folded(query.search ?? "");
  const found = [];
  for (const dialogue of dialogues) {
    const isNamed = search !== "" && bareId(dialogue.id) === bareId(search);
    if (search && !isNamed && !textOf(dialogue).includes(search)) continue;
    const turns = startsIn(dialogue, query);
    if (turns.length || !(query.slot || query.error)) found.push({ dialogue, turns, isNamed });
  }
  return found.sort((a, b) => b.isNamed - a.isNamed);
}

function startsIn({ turns }, query) {
  const anyError = query.error === "any" && !query.slot && !isCase(query);
  const starts = [];
  let held = false;
  for (const [at, turn] of turns.entries()) {
    if (turn.right === null) continue;
    const holds = anyError ? isWrong(turn) : turn.rows.some((row) => isSought(row, query));
    if (holds && !held) starts.push(at);
    held = holds;
  }
  return starts;
}

const texts = new WeakMap();

function textOf(dialogue) {
  if (!texts.has(dialogue)) {
    const values = (row) => [row.gold, row.predicted, ...(row.also ?? [])];
    const parts = dialogue.turns.flatMap((turn) => [turn.system, turn.user, ...turn.rows.flatMap(values)]);
    texts.set(dialogue, folded([dialogue.id, ...parts].join("\n")));
  }
  return texts.get(dialogue);
}
