// The conversation, with what can be done at each turn: see its state, or take back a correction.

import { conversationView } from "../shared/conversation.js";
import { button, html } from "../shared/dom.js";
import { valueText } from "../shared/words.js";
import { correctionsOf, turnPlaces } from "./work.js";

/** `viewed` is the turn whose state is shown, or null for the latest. */
export function talkView({ work, slots, quotes, viewed, onView, onUncorrect }) {
  const places = turnPlaces(work);

  const corrections = (place) => correctionsOf(work.messages[place], slots).map(([name, value]) => {
    const words = value === null ? `You cleared ${name}` : `You set ${name} to “${valueText(value, slots[name])}”`;
    const attributes = { class: "chip", "aria-label": `${words}. Take it back`, title: "Take it back" };
    return button({ ...attributes, onclick: () => onUncorrect(place, name) }, words, html("span", {}, " ×"));
  });

  function after(turn) {
    if (turn >= places.length) return null;
    const isEarlier = turn < places.length - 1;
    const isViewed = turn === viewed;
    const attributes = { "aria-current": isViewed && "step", "data-focus": `turn ${turn}` };
    const view = button({ ...attributes, onclick: () => onView(isViewed ? null : turn) }, `State after turn ${turn + 1}`);
    return html("div", { class: "after" }, ...corrections(places[turn]), isEarlier && view);
  }

  const opening = work.messages[0]?.role === "system" && html("div", { class: "after" }, ...corrections(0));
  return html("div", {}, opening, conversationView(work.messages, quotes, after));
}
