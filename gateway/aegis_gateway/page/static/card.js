// One comment in the list.

import { Editor, openEditor } from "./editor.js";
import { Badge, MarkedText, spanRuns } from "./marked-text.js";
import { cardId, moving } from "./navigation.js";
import { actionOf, approve, clearDecision, currentItem, queue, reject, select, standingEdit } from "./queue.js";
import { action, html } from "./rendering.js";
import { whatItIs } from "./wording.js";

/** The second half of a double click would land on the comment that has moved into this one's place. */
const singleClick = (handler) => (event) => event.detail < 2 && handler(event);

const Buttons = ({ item }) =>
  html`<div class="row">
    ${item.decision && html`<button onClick=${singleClick(moving(() => clearDecision(item)))}>Clear decision</button>`}
    <button onClick=${singleClick(moving(() => approve(item)))}>Approve</button>
    <button onClick=${singleClick(moving(() => reject(item)))}>Reject</button>
    <button onClick=${singleClick(action(() => openEditor(item)))}>Edit</button>
  </div>`;

export function Card({ item }) {
  const [isCurrent, isEditing, edit] = [item === currentItem(), item.id === queue.place.editing, standingEdit(item)];
  const byline = [item.author, item.reference && `id ${item.reference}`, `line ${item.line}`].filter(Boolean);
  const onFocus = () => item !== currentItem() && action(() => select(item))();
  return html`<li id=${cardId(item.id)} class="card" tabindex="-1" aria-current=${isCurrent} onfocusin=${onFocus}>
    <div class="row">
      <${Badge} name=${actionOf(item)} />
      <strong>${item.problem ?? whatItIs(item.detection)}</strong>
      ${item.decision && html`<${Badge} name=${item.decision} />`}
      ${item.draft !== undefined && !isEditing && html`<${Badge} name="unsaved draft" />`}
    </div>
    ${edit && html`<${MarkedText} runs=${spanRuns(edit)} /><span class="hint">As it was written:</span>`}
    <${MarkedText} runs=${spanRuns(item.text, item.detection)} />
    ${item.problem && html`<details class="hint"><summary>The whole row</summary><${MarkedText} runs=${spanRuns(wholeRow(item))} /></details>`}
    ${isEditing && html`<${Editor} item=${item} />`}
    <div class="row spread">
      <span class="hint byline">${byline.map((part) => html`<bdi>${part}</bdi>`)}</span>
      ${!isEditing && html`<${Buttons} item=${item} />`}
    </div>
  </li>`;
}

const wholeRow = (item) => item.cells.map(([name, cell]) => `${name}: ${cell}`).join("\n");
