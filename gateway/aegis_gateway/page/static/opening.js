// Choosing a file, having it read, and settling its column and encoding.

import { chosenPolicy, connect } from "./access.js";
import { call } from "./api.js";
import { checkTheRest, stopChecking } from "./checking.js";
import { hasWork, queue, replace } from "./queue.js";
import { action, html, redraw } from "./rendering.js";

const MAX_FILE_BYTES = 4 * 1024 * 1024;
const EXTENSIONS = ".csv,.tsv,.tab,.jsonl,.ndjson,.json,.xlsx,.xml,.wxr,.txt,.gz";
const ENCODINGS = {
  "utf-8": "Unicode (UTF-8)",
  "utf-16": "Unicode (UTF-16)",
  cp949: "Korean (CP949, EUC-KR)",
  gb18030: "Simplified Chinese (GB18030, GBK)",
  big5: "Traditional Chinese (Big5)",
  cp1252: "Western European (Windows-1252)",
};

/** The file that is being read, or, once it has a `question`, that waits for the moderator's answer. */
let opening = null;

export const isOpening = () => Boolean(opening);

export function stopOpening() {
  opening?.controller.abort();
  opening = null;
}

const mayDropWork = () => !hasWork() || confirm(`This drops your decisions on ${queue.items[0].file}. Have you downloaded them?`);

export function openFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over 4 MB. Split it into smaller files.`);
  return mayDropWork() && read({ name: file.name, content: file, column: "", encoding: "" });
}

export const changeColumn = (column) => mayDropWork() && read({ ...queue.source, column });

export function closeFile() {
  if (!mayDropWork()) return;
  stopChecking();
  return replace([], null);
}

/** The file that is open stays until this one has been read. */
async function read({ name, content, column, encoding }) {
  stopOpening();
  const source = { name, column, encoding };
  const started = (opening = { source, controller: new AbortController() });
  const { signal } = started.controller;
  try {
    // A copy, because the file on disk may change or go.
    source.content = await new Response(content).arrayBuffer();
    await connect(signal);
    const path = `page/rows?${new URLSearchParams({ name, column, encoding })}`;
    Object.assign(started, await call(path, { body: source.content, type: "application/octet-stream", signal }));
  } finally {
    if (opening === started && !started.question) opening = null;
  }
  if (started.question) return;
  stopChecking();
  const items = started.rows.map((row, id) => ({ ...row, id, file: name, policy: chosenPolicy() }));
  const saving = replace(items, { ...source, column: started.column, choices: started.choices, notes: started.notes });
  const checking = checkTheRest();
  redraw();
  await Promise.all([saving, checking]);
}

export function ColumnField({ column = "", choices: { names, numbers }, onChoose }) {
  const option = (value, label = value) => html`<option value=${value}>${label}</option>`;
  const numbered = Array.from({ length: numbers }, (_, place) => String(place + 1)).filter((number) => !names.includes(number));
  return html`<div class="field">
    <label for="column">Column of comments</label>
    <select id="column" value=${column} onChange=${action(({ target }) => onChoose(target.value))}>
      ${column ? !names.length && option("", "The file has a header") : html`<option value="" disabled>Choose…</option>`}
      ${names.map((name) => option(name))}
      ${numbered.length > 0 && html`<optgroup label="If the file has no header">${numbered.map((number) => option(number, `Column ${number}`))}</optgroup>`}
    </select>
  </div>`;
}

const EncodingField = ({ onChoose }) =>
  html`<div class="field">
    <label for="encoding">Encoding</label>
    <select id="encoding" value="" onChange=${action(({ target }) => onChoose(target.value))}>
      <option value="" disabled>Choose…</option>
      ${Object.entries(ENCODINGS).map(([code, name]) => html`<option value=${code}>${name}</option>`)}
    </select>
  </div>`;

function Opening({ source, question, cause, choices }) {
  const Field = question === "column" ? ColumnField : EncodingField;
  return html`<div class="card">
    <div class="row spread">
      <h2 role="status">${question ? source.name : `Reading ${source.name}…`}</h2>
      <button onClick=${action(stopOpening)}>Cancel</button>
    </div>
    ${question
      ? html`<p role="alert">${cause}</p>
          <${Field} choices=${choices} onChoose=${(answer) => read({ ...source, [question]: answer })} />`
      : html`<progress aria-label="Reading" />`}
  </div>`;
}

const onChosen = action(({ target }) => {
  const [file] = target.files;
  target.value = ""; // So that the same file can be chosen again.
  return file && openFile(file);
});

export const FileChooser = () =>
  html`${opening && html`<${Opening} ...${opening} />`}
    <div class="card drop">
      <label for="file"><strong>Drop a file of comments here</strong>, or choose one</label>
      <input id="file" type="file" accept=${EXTENSIONS} onChange=${onChosen} />
      <p class="hint">A spreadsheet, CSV, JSON or plain lines, or an export from WordPress, Disqus or Telegram, up to 4 MB.</p>
      <p class="hint">Your work is kept in this browser.</p>
    </div>`;
