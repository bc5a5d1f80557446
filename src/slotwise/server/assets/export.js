// The dialog from which the conversation is taken away.

import { hasKey } from "../shared/api.js";
import { byId, html } from "../shared/dom.js";
import { isMultiwoz } from "./examples.js";
import { labelledLine } from "./labelled.js";
import { asCurl, asPython } from "./programs.js";
import { requestFor } from "./work.js";
import { asYaml } from "./yaml.js";

// `write` gets the work, and the schema that is tracked.
const FORMATS = [
  {
    title: "Labelled line",
    file: "conversation.jsonl",
    wraps: true,
    note: "Add it to a .jsonl file, for slotwise train or evaluate. Each user message has the state after it, so check "
      + "each turn first. Where a later correction puts a slot in doubt, that slot is listed as unknown.",
    write: (work, schema) => labelledLine(work, schema.slots),
  },
  {
    title: "Python",
    file: "conversation.py",
    note: "If this server has a --model or --values, give those to load too.",
    write(work, schema) {
      const served = isMultiwoz(schema) ? null : schema;
      return asPython(requestFor(work, schema.slots), work.schema?.source ?? served);
    },
  },
  {
    title: "HTTP call",
    file: "conversation.sh",
    note: "The server keeps no conversation, so each request carries all of it.",
    write: (work, schema) => asCurl(requestFor(work, schema.slots), new URL("v1/track", location).href, hasKey()),
  },
  {
    title: "Schema",
    file: "schema.yaml",
    note: "Give it to any command as --schema.",
    write: (work, schema) => work.schema?.text ?? asYaml(schema),
  },
];

/** `current()` gives the work and its schema, as `[work, schema]`. */
export function setUpExport(current) {
  let chosen = FORMATS[0];
  let newest = 0;

  async function show(format) {
    const ticket = ++newest;
    chosen = format;
    byId("export-note").textContent = format.note;
    byId("exported").classList.toggle("wraps", Boolean(format.wraps));
    fill("", "Working…");
    try {
      const text = await format.write(...current());
      if (ticket === newest) fill(text, "");
    } catch (error) {
      if (ticket === newest) fill("", error.message);
    }
  }

  byId("formats").append(...FORMATS.map((format) => {
    const choice = html("input", { type: "radio", name: "format", checked: format === chosen, onchange: () => show(format) });
    return html("label", {}, choice, ` ${format.title}`);
  }));
  byId("show-export").onclick = () => {
    byId("export").showModal();
    show(chosen);
  };
  byId("copy").onclick = copy;
  byId("download").onclick = () => download(chosen.file);
}

function fill(text, status) {
  byId("exported").value = text;
  byId("export-status").textContent = status;
  byId("copy").disabled = byId("download").disabled = !text;
}

async function copy() {
  try {
    await navigator.clipboard.writeText(byId("exported").value);
    byId("export-status").textContent = "Copied.";
  } catch {
    byId("exported").select();
    byId("export-status").textContent = "This browser lets only you copy it. It is selected.";
  }
}

function download(file) {
  const href = URL.createObjectURL(new Blob([byId("exported").value], { type: "application/octet-stream" }));
  html("a", { href, download: file }).click();
  URL.revokeObjectURL(href);
}
