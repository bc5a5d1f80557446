// Selecting the words of a value: by the arrow keys, and forgiving a hasty drag.

import { selectedWords } from "../shared/conversation.js";

const SEGMENTS = new Intl.Segmenter(undefined, { granularity: "word" });
const INSIDE_A_WORD = /^(\p{LC}{2}|\d{2})$/u;
const PUNCTUATION = /^["“(,.;:!?\s]+(?!\d)|["”,.;:!?\s]+$/gu;

/** As `selectedWords`, with a word that was taken in part made whole, and no stop or comma at the end. */
export function chosenWords(root, messages) {
  const words = selectedWords(root);
  if (!words) return null;
  const said = Array.from(messages.filter(({ role }) => role === words.role)[words.turn].content);
  let { start, end } = words;
  while (INSIDE_A_WORD.test(said[start - 1] + said[start])) start--;
  while (INSIDE_A_WORD.test(said[end - 1] + said[end])) end++;
  const text = said.slice(start, end).join("").replace(PUNCTUATION, "");
  return text ? { ...words, start, end, text } : null;
}

/** Whether two stretches of a conversation, each `{role, turn, start, end}`, share any words. */
export const overlap = (a, b) => a.role === b.role && a.turn === b.turn && a.start < b.end && b.start < a.end;

/** Select the next word (1) or the one before (-1), or take it in as well. At first it is one of `turn`. */
export function selectWord(root, turn, by, isExtending) {
  const selection = getSelection();
  const words = [...root.querySelectorAll(".text")].flatMap(wordsIn);
  const held = selectedWords(root) && selection.getRangeAt(0);
  let word;
  if (!held) {
    const own = words.filter((each) => textOf(each).matches(`[data-turn="${turn}"] .user .text`));
    word = own.at(by > 0 ? 0 : -1);
  } else if (by > 0) {
    word = words.find((each) => each.compareBoundaryPoints(Range.END_TO_END, held) > 0);
  } else {
    word = words.findLast((each) => each.compareBoundaryPoints(Range.START_TO_START, held) < 0);
  }
  if (!word || (held && isExtending && !held.intersectsNode(textOf(word)))) return;

  const first = held && isExtending && by > 0 ? held : word;
  const last = held && isExtending && by < 0 ? held : word;
  selection.setBaseAndExtent(first.startContainer, first.startOffset, last.endContainer, last.endOffset);
}

const textOf = (word) => word.startContainer.parentNode.closest(".text");

function wordsIn(text) {
  const words = [];
  const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    for (const { segment, index, isWordLike } of SEGMENTS.segment(nodes.currentNode.data)) {
      if (!isWordLike) continue;
      const word = new Range();
      word.setStart(nodes.currentNode, index);
      word.setEnd(nodes.currentNode, index + segment.length);
      words.push(word);
    }
  }
  return words;
}
