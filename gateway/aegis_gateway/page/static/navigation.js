// Keeping the comment that the keys act on in view.

import { queue } from "./queue.js";
import { action, byId, redraw } from "./rendering.js";

const ONE_LINE_PIXELS = 24;

export const cardId = (id) => `comment-${id}`;
const currentCard = () => byId(cardId(queue.place.current));

export function isCurrentInView() {
  const text = currentCard()?.querySelector(".text").getBoundingClientRect();
  const top = byId("tally").getBoundingClientRect().bottom;
  return Boolean(text) && Math.min(text.bottom, innerHeight) - Math.max(text.top, top) >= ONE_LINE_PIXELS;
}

export function revealCurrent({ editor = false } = {}) {
  redraw();
  const card = currentCard();
  card?.scrollIntoView({ block: "nearest" });
  const field = editor && card?.querySelector("textarea");
  if (field) field.focus();
  else card?.focus({ preventScroll: true });
}

/** An action after which the current comment is in view. */
export const moving = (work) =>
  action((event) => {
    const saving = work(event);
    revealCurrent();
    return saving;
  });
