// Writing a schema as YAML, for a person to edit.

export function asYaml({ slots, ...rest }) {
  const lines = Object.entries(rest).map((entry) => pair(entry));
  lines.push("slots:");
  for (const [name, fields] of Object.entries(slots)) {
    lines.push(`  ${inline(name)}:`, ...Object.entries(fields).map((entry) => `    ${pair(entry)}`));
  }
  return `${lines.join("\n")}\n`;
}

const pair = ([name, value]) => `${inline(name)}: ${inline(value)}`;

// slotwise reads every YAML scalar as text, so only punctuation needs quotes.
function inline(value) {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (typeof value === "object") return `{${Object.entries(value).map(pair).join(", ")}}`;
  return /^\w([\w .'-]*[\w.])?$/.test(value) ? String(value) : JSON.stringify(value);
}
