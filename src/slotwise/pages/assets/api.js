// Calls to the server. Each gives the answer, or throws a `Failure` that a person can read.

const PATIENCE = 60_000; // milliseconds

/** `status` is 0 if nothing answered. `line` is the place of a mistake in a schema. */
export class Failure extends Error {
  constructor(message, status = 0, line = null) {
    super(message);
    Object.assign(this, { status, line });
  }

  /** Whether the request itself is at fault, so that trying again would not help. */
  get isRefusal() {
    return [400, 413, 422].includes(this.status);
  }
}

let key = ""; // never stored

export const hasKey = () => key !== "";

export function useKey(typed) {
  key = typed.trim();
}

/** A POST if there is a `body`. An answer without the field `expected` is not the server's. */
export async function call(path, body, expected = "slots") {
  const headers = { "Content-Type": "application/json" };
  // A header holds bytes, and the server compares them with its key's UTF-8.
  if (key) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`;
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE) };
  const response = await fetch(path, options).catch(() => {
    throw new Failure("The server cannot be reached.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer?.[expected]) return answer;
  throw new Failure(cause(response, answer), response.status, answer?.line);
}

function cause({ status, statusText }, answer) {
  if (status === 401) return key ? "That is not this server's API key." : "This server needs its API key.";
  if (typeof answer?.detail === "string") return answer.detail;
  return `slotwise did not answer: the server, or a proxy in front of it, said ${`${status} ${statusText}`.trim()}.`;
}
