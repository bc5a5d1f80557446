// The conversation view, which every page uses.
//
//   root.append(conversationView(messages, quotesOf(answer.slots)));
//   linkEvidence(document.body);   // once: pointing at a slot lights its words, and the reverse
//
// `messages` are `{role, content}`, with plain text as content. Only the user's and the assistant's
// are shown. A turn is the assistant's messages and the user's next one, counted from 0, and is an
// `li.turn[data-turn]`. Marked words are underlined, and followed by the names of their slots. Those
// names are drawn by the stylesheet, so they are no part of a message's text, or of a selection.

import { classes, html } from "./dom.js";
import { citing } from "./evidence.js";

const SHORT_NAME = 24; // characters. Such a slot's tag stays on the line of its last word
const SPEAKERS = { user: "User", assistant: "Assistant" };

/** `aside(turn)`, if given, returns an element to show with that turn, or null. */
export function conversationView(messages, quotes = [], aside = () => null) {
  const turns = turnsOf(messages).map((own, turn) => {
    const said = own.map((message) => messageView(message, turn, quotes));
    return html("li", { class: "turn", "data-turn": turn }, html("div", { class: "said" }, ...said), aside(turn));
  });
  return html("ol", { class: "conversation" }, ...turns);
}

/**
 * The words that are selected in one message within `root`, or null. They come as `{text, role,
 * turn, start, end}`, where `start` and `end` count as evidence does.
 */
export function selectedWords(root) {
  const selection = getSelection();
  if (!selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  const touched = [...root.querySelectorAll(".message .text")].filter((text) => partIn(text, range).toString().trim());
  if (touched.length !== 1) return null;

  const [element] = touched;
  const part = partIn(element, range);
  const before = new Range();
  before.setStart(element, 0);
  before.setEnd(part.startContainer, part.startOffset);
  const text = part.toString().trim();
  const start = Number(element.dataset.offset) + length(before.toString()) + part.toString().indexOf(text);
  const turn = Number(element.closest(".turn").dataset.turn);
  return { text, role: element.dataset.role, turn, start, end: start + length(text) };
}

// Evidence counts code points, as Python does. JavaScript's own lengths count an emoji twice.
const length = (text) => Array.from(text).length;

function partIn(element, range) {
  const part = new Range();
  if (!range.intersectsNode(element)) return part;
  part.selectNodeContents(element);
  if (element.contains(range.startContainer)) part.setStart(range.startContainer, range.startOffset);
  if (element.contains(range.endContainer)) part.setEnd(range.endContainer, range.endOffset);
  return part;
}

// Evidence counts in a turn's assistant messages as if line breaks joined them, so each has an offset.
function turnsOf(messages) {
  const turns = [[]];
  let offset = 0;
  for (const { role, content } of messages) {
    if (role === "user") {
      turns.at(-1).push({ role, content: content ?? "", offset: 0 });
      turns.push([]);
      offset = 0;
    } else if (role === "assistant" && content) {
      turns.at(-1).push({ role, content, offset });
      offset += length(content) + 1;
    }
  }
  return turns.filter((turn) => turn.length);
}

function messageView({ role, content, offset }, turn, quotes) {
  const characters = Array.from(content);
  const spans = quotes
    .filter((quote) => hasWords(quote) && quote.quoted_turn === turn && quote.role === role)
    .map((quote) => ({ quote, from: Math.max(0, quote.start - offset), to: Math.min(characters.length, quote.end - offset) }))
    .filter(({ from, to }) => from < to);
  const implied = quotes.filter((quote) => role === "user" && !hasWords(quote) && quote.turn === turn);
  return html(
    "div", { class: `message ${role}` },
    html("span", { class: "speaker" }, SPEAKERS[role]),
    html("p", { class: "text", dir: "auto", "data-role": role, "data-offset": offset }, ...marked(characters, spans)),
    implied.length > 0 && html("p", { class: "implied" }, "From the whole message:", ...tags(implied)),
  );
}

const hasWords = ({ start, end }) => Number.isInteger(start) && Number.isInteger(end);

// One tag for each slot among the quotes.
function tags(quotes) {
  return [...new Set(quotes.map(({ slot }) => slot))].map((slot) => {
    const cites = citing(quotes.filter((quote) => quote.slot === slot));
    return html("span", { class: classes("tag", { short: slot.length <= SHORT_NAME }), "data-slot": slot, "data-cites": cites });
  });
}

// The text is cut wherever a span starts or ends, so that spans may overlap in any way.
function marked(characters, spans) {
  const cuts = [...new Set([0, characters.length, ...spans.flatMap(({ from, to }) => [from, to])])].sort((a, b) => a - b);
  const parts = [];
  for (let at = 1; at < cuts.length; at++) {
    const [start, end] = [cuts[at - 1], cuts[at]];
    const words = characters.slice(start, end).join("");
    const over = spans.filter(({ from, to }) => from <= start && end <= to);
    const ending = over.filter(({ to }) => to === end).map(({ quote }) => quote);
    parts.push(over.length ? html("mark", { "data-cites": citing(over.map(({ quote }) => quote)) }, words) : words);
    parts.push(...tags(ending));
  }
  return parts;
}
