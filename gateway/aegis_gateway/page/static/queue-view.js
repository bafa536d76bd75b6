// Reviewing the open file.

import { chosenPolicy } from "./access.js";
import { Card } from "./card.js";
import { checking, checkTheRest, stopChecking } from "./checking.js";
import { DOWNLOADS } from "./downloads.js";
import { moving, revealCurrent } from "./navigation.js";
import { changeColumn, closeFile, ColumnField } from "./opening.js";
import { currentItem, dropVerdicts, filter, listed, queue, select, startFromTheWorst, unchecked, undo } from "./queue.js";
import { action, html, isComposing } from "./rendering.js";
import { ShortcutHints } from "./shortcuts.js";
import { count } from "./wording.js";

/** Only this many cards are drawn, so that a decision is as quick in a large file as in a small one. */
const PAGE = 50;

function checkAgain() {
  stopChecking();
  return Promise.all([dropVerdicts(chosenPolicy()), checkTheRest()]);
}

function download(write) {
  const [waiting, drafts] = [unchecked().length, queue.items.filter((item) => item.draft).length];
  const gaps = [waiting && `Comments not checked yet: ${count(waiting)}.`, drafts && `Edits not saved: ${count(drafts)}.`].filter(Boolean);
  if (!gaps.length || confirm(`${gaps.join(" ")} Download anyway?`)) write(queue.items);
}

function Check() {
  const [total, waiting] = [queue.items.length, unchecked().length];
  return (
    waiting > 0 &&
    html`<progress max=${total} value=${total - waiting} aria-label="Checked" />
      <div class="row">
        <span>${count(total - waiting)} of ${count(total)} checked</span>
        ${!checking.run && html`<button class="primary" onClick=${action(checkTheRest)}>Check the rest</button>`}
        ${checking.delay && html`<strong role="alert">${checking.delay}</strong>`}
      </div>`
  );
}

function File() {
  const { source, items: [{ file, policy }] } = queue;
  const otherPolicy = policy !== chosenPolicy() && chosenPolicy();
  return html`<div class="card">
    <div class="row spread">
      <h2>${file}</h2>
      <div class="row">
        ${Object.entries(DOWNLOADS).map(([label, write]) => html`<button onClick=${action(() => download(write))}>${label}</button>`)}
        <button onClick=${action(closeFile)}>Close file</button>
      </div>
    </div>
    <div class="row">
      ${source?.column && html`<${ColumnField} column=${source.column} choices=${source.choices} onChoose=${changeColumn} />`}
      <span>Policy: ${policy ?? "default"}</span>
      ${otherPolicy && html`<button onClick=${action(checkAgain)}>Check again under ${otherPolicy}</button>`}
    </div>
    ${source?.notes.map((note) => html`<p class="hint">${note}</p>`)}
    <${Check} />
  </div>`;
}

const leaveOnEnter = (event) => event.key === "Enter" && !isComposing(event) && revealCurrent();

function Filters() {
  const { filters } = queue.place;
  const setting = (name) => action(({ target }) => filter({ [name]: target.value }));
  const choice = (name, label, values) =>
    html`<div class="field">
      <label for=${name}>${label}</label>
      <select id=${name} class="filter" value=${filters[name]} onChange=${setting(name)}>
        <option value="">all</option>
        ${values.map((value) => html`<option value=${value}>${value}</option>`)}
      </select>
    </div>`;
  return html`<div class="row">
    ${choice("action", "Verdict", ["block", "review", "allow", "error"])}
    ${choice("decision", "Decision", ["undecided", "approved", "rejected", "edited"])}
    <div class="field">
      <label for="search">Search</label>
      <input id="search" type="search" placeholder="Text, author or id" value=${filters.search} onInput=${setting("search")} onKeyDown=${leaveOnEnter} />
    </div>
  </div>`;
}

function Tally({ shown }) {
  const left = queue.items.filter((item) => !item.decision).length;
  const parts = [left ? `${count(left)} left` : "All done", `${count(queue.items.length - left)} decided`];
  if (shown.length < queue.order.length) parts.push(`${count(shown.length)} shown`);
  return html`<div id="tally" class="row spread">
    <strong role="status">${parts.join(" · ")}</strong>
    <${ShortcutHints} />
    <div class="row">
      ${!queue.isSorted && html`<button onClick=${moving(startFromTheWorst)}>Sort worst first</button>`}
      <button disabled=${!queue.place.undo.length} onClick=${moving(undo)}>Undo</button>
    </div>
  </div>`;
}

export function QueueView() {
  const shown = listed();
  const first = PAGE * Math.floor(Math.max(0, shown.indexOf(currentItem())) / PAGE);
  const turn = (label, item) => item && html`<button class="turn" onClick=${moving(() => select(item))}>${label}</button>`;
  return html`<${File} />
    <${Filters} />
    <${Tally} shown=${shown} />
    ${turn(`Earlier comments (${count(first)})`, shown[first - 1])}
    <ol id="items" aria-label="Comments, worst first">
      ${shown.slice(first, first + PAGE).map((item) => html`<${Card} key=${item.id} item=${item} />`)}
    </ol>
    ${!shown.length && queue.order.length > 0 && html`<p class="card">No comment fits these filters.</p>`}
    ${turn(`Later comments (${count(shown.length - first - PAGE)})`, shown[first + PAGE])}`;
}
