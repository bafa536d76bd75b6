// Editing a comment on its card. What is typed is kept as a draft until it is saved or discarded.

import { judge } from "./api.js";
import { moving, revealCurrent } from "./navigation.js";
import { annotate, queue, saveEdit, select, setEditing } from "./queue.js";
import { action, html, isComposing, submitOnControlEnter } from "./rendering.js";
import { whyNoRewrite } from "./wording.js";

/** As a field holds it. */
const withPlainLineEnds = (text) => text.replace(/\r\n?/g, "\n");
const wording = (item) => withPlainLineEnds(item.draft ?? item.edited ?? item.suggestion?.text ?? item.text);

export function openEditor(item) {
  const saving = [select(item), setEditing(item)];
  revealCurrent({ editor: true });
  return Promise.all([...saving, suggest(item)]);
}

async function suggest(item) {
  if (item.suggestion || item.edited || !item.detection?.toxic) return;
  const { text, reason } = await judge("detoxify", { text: item.text, policy: item.policy });
  // Another file may have been opened meanwhile.
  if (queue.items[item.id] === item) await annotate(item, { suggestion: { text, reason } });
}

function save(item) {
  if (!wording(item).trim()) throw new Error("The edit is empty. To remove the comment, reject it.");
  if (wording(item) === withPlainLineEnds(item.text)) throw new Error("That is the comment as it was written. Change it, or cancel.");
  return saveEdit(item, wording(item));
}

export function Editor({ item }) {
  const close = () => setEditing(null);
  const discard = () => Promise.all([annotate(item, { draft: undefined }), close()]);
  // Some input methods send a second Escape once they have closed, so Escape never discards.
  const onKeyDown = (event) => (event.key === "Escape" && !isComposing(event) ? moving(close)() : submitOnControlEnter(event));
  const onInput = action(({ target }) => annotate(item, { draft: target.value }));
  return html`<form onSubmit=${moving(() => save(item))} onKeyDown=${onKeyDown}>
    <textarea rows="3" aria-label="Edited comment" value=${wording(item)} onInput=${onInput} />
    <div class="row">
      <button class="primary">Save</button>
      <button type="button" onClick=${moving(discard)}>Cancel</button>
      ${item.suggestion?.text === null && html`<span class="hint">${whyNoRewrite(item.suggestion.reason)}</span>`}
      <span class="hint keys"><kbd>Ctrl</kbd> + <kbd>Enter</kbd> saves. <kbd>Esc</kbd> keeps your draft for later.</span>
    </div>
  </form>`;
}
