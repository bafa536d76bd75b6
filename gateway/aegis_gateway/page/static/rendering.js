// The page is drawn afresh from its state after each change, and Preact touches only what differs. A string only
// ever becomes a text node, so markup in a comment stays text.

import htm from "./vendor/htm.js";
import { h, render } from "./vendor/preact.js";

export const html = htm.bind(h);
export const byId = (id) => document.getElementById(id);

let view;
let problem = null;

export function mount(component) {
  view = component;
  redraw();
}

export const redraw = () => render(h(view), byId("page"));

/** An event handler that clears the last error, draws the page before and after its work, and shows what went wrong. */
export const action = (work) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  problem = null;
  try {
    const finishing = work(event);
    redraw();
    await finishing;
  } catch (error) {
    // Work that newer work replaced has not failed.
    if (error.name !== "AbortError") problem = error.message;
  }
  redraw();
};

export const Problem = () =>
  problem &&
  html`<div class="problem row spread">
    <span role="alert">${problem}</span>
    <button onClick=${action(() => {})}>Dismiss</button>
  </div>`;

/** While a Korean or Chinese word is being composed, keys belong to the input method. Safari only gives the code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export function submitOnControlEnter(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}
