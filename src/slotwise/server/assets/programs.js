// The conversation as a program that tracks it again. `request` is a body for POST /v1/track.

/** `schema` is what to give `load`, or null for the MultiWOZ model's own. */
export function asPython(request, schema) {
  const lines = ["import slotwise", ""];
  if (schema) lines.push(`schema = ${literal(schema, 2)}`, "");
  lines.push(`tracker = slotwise.load(${schema ? "schema=schema" : ""})`);
  lines.push(`session = tracker.session(${request.today ? `today=${literal(request.today)}` : ""})`);
  let said = [];
  for (const { role, content, set = {} } of request.messages) {
    if (role === "assistant") said.push(content);
    if (role === "user") {
      lines.push(`session.update(${literal(content)}${said.length ? `, system=${literal(said.join("\n"))}` : ""})`);
      said = [];
    }
    for (const [name, value] of Object.entries(set)) {
      lines.push(value === null ? `session.clear(${literal(name)})` : `session.set(${literal(name)}, ${literal(value)})`);
    }
  }
  return [...lines, "print(session.state)", ""].join("\n");
}

/** For a POSIX shell. It names the variable that holds the key, and never the key. */
export function asCurl(request, url, needsKey) {
  const parts = [`curl ${quoted(url)}`, "-H 'Content-Type: application/json'"];
  if (needsKey) parts.push('-H "Authorization: Bearer $SLOTWISE_API_KEY"');
  const { messages, ...rest } = request;
  const listed = messages.map((message) => `\n  ${JSON.stringify(message)}`).join(",");
  const others = JSON.stringify(rest).slice(1, -1);
  parts.push(`-d ${quoted(`{"messages": [${listed}\n]${others && `,\n${others}`}}`)}`);
  return `${parts.join(" \\\n  ")}\n`;
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// A JSON value in Python. The outermost `levels` of dictionaries get a line for each entry.
function literal(value, levels = 0, indent = "") {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((each) => literal(each)).join(", ")}]`;
  const entries = Object.entries(value).map(([key, each]) => `${literal(key)}: ${literal(each, levels - 1, `${indent}    `)}`);
  if (levels <= 0) return `{${entries.join(", ")}}`;
  return `{\n${entries.map((entry) => `${indent}    ${entry},\n`).join("")}${indent}}`;
}
