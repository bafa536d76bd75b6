// The moderator's key, and the policies that it opens.

import { call, key } from "./api.js";
import { action, html } from "./rendering.js";

let policies = [];

export function chosenPolicy() {
  const kept = localStorage.getItem("policy");
  return policies.includes(kept) ? kept : policies[0];
}

/** Until this has worked, no policy is chosen. */
export async function connect(signal) {
  if (!policies.length) policies = await call("policies", { signal });
}

export function PolicyField({ onChange }) {
  const choose = action(({ target }) => {
    localStorage.setItem("policy", target.value);
    return onChange();
  });
  return (
    policies.length > 1 &&
    html`<div class="field">
      <label for="policy">Policy</label>
      <select id="policy" value=${chosenPolicy()} onChange=${choose}>${policies.map((name) => html`<option value=${name}>${name}</option>`)}</select>
    </div>`
  );
}

export const KeyButton = () =>
  key.get() && !key.isAskedFor && html`<button onClick=${action(() => (key.isAskedFor = true))}>Change key</button>`;

const focus = (field) => field?.focus();

export function KeyForm({ onChange }) {
  const changing = (change) =>
    action((event) => {
      change(event);
      policies = [];
      key.isAskedFor = false;
      return onChange();
    });
  return (
    key.isAskedFor &&
    html`<form class="card row" onSubmit=${changing(({ target }) => key.set(target.elements.key.value.trim()))}>
      <label for="key">API key</label>
      <input id="key" ref=${focus} type="password" autocomplete="off" required pattern="\\s*[!-~]+\\s*" title="Letters, digits and punctuation" />
      <button class="primary">Use this key</button>
      ${key.get() && html`<button type="button" onClick=${changing(key.forget)}>Forget my key</button>`}
      ${policies.length > 0 && html`<button type="button" onClick=${action(() => (key.isAskedFor = false))}>Cancel</button>`}
    </form>`
  );
}
