// Working through the list by keyboard.

import { openEditor } from "./editor.js";
import { isCurrentInView, moving, revealCurrent } from "./navigation.js";
import { approve, currentItem, queue, reject, startFromTheWorst, step, undo } from "./queue.js";
import { action, byId, html } from "./rendering.js";

/** No key decides a comment that is out of sight or being edited. It brings that comment back instead. */
const onSeen = (handler) => () => {
  if (!currentItem()) return moving(startFromTheWorst)();
  return isCurrentInView() && queue.place.editing !== queue.place.current ? handler() : revealCurrent({ editor: true });
};

const SHORTCUTS = {
  J: { name: "next", repeats: true, run: moving(() => step(1)) },
  K: { name: "previous", repeats: true, run: moving(() => step(-1)) },
  A: { name: "approve", run: onSeen(moving(() => approve(currentItem()))) },
  R: { name: "reject", run: onSeen(moving(() => reject(currentItem()))) },
  E: { name: "edit", run: onSeen(action(() => openEditor(currentItem()))) },
  U: { name: "undo", run: moving(undo) },
};

export function onShortcut(event) {
  // A Korean layout gives other letters, so there the key's place counts.
  const shortcut = SHORTCUTS[/^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code?.replace("Key", "")];
  const isTyping = event.target.closest("input, select:not(.filter), form") || event.ctrlKey || event.metaKey || event.altKey;
  if (!shortcut || isTyping || !byId("tally")) return;
  event.preventDefault();
  if (shortcut.repeats || !event.repeat) shortcut.run();
}

export const ShortcutHints = () =>
  html`<p class="hint keys">${Object.entries(SHORTCUTS).map(([letter, { name }]) => html`<kbd>${letter}</kbd> ${name} `)}</p>`;
