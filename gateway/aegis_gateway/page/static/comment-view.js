// Checking one comment.

import { chosenPolicy, connect } from "./access.js";
import { cutToFit, judge } from "./api.js";
import { diff } from "./diff.js";
import { Badge, MarkedText, spanRuns } from "./marked-text.js";
import { action, byId, html, redraw, submitOnControlEnter } from "./rendering.js";
import { faultName, percent, spanName, whatItIs, whatToDo, whyNoRewrite } from "./wording.js";

/** The check of the text and the policy that are on the screen. It has a `result` once the server has answered. */
let check = null;

export function clearVerdict() {
  check?.controller.abort();
  check = null;
}

export const refreshVerdict = () => check && checkComment();

async function checkComment() {
  clearVerdict();
  const started = { text: byId("text").value, controller: new AbortController() };
  const { text, controller: { signal } } = (check = started);
  try {
    await connect(signal);
    const policy = chosenPolicy();
    const result = await judge("detoxify", { text: cutToFit(text), policy, trace: true }, signal);
    Object.assign(started, { policy, result, changes: result.text && result.text !== text && diff(text, result.text) });
  } catch (error) {
    if (check === started) check = null;
    throw error;
  }
  redraw();
  byId("verdict")?.scrollIntoView({ block: "nearest" });
}

/** `navigator.clipboard` does not exist on plain HTTP. Safari copies only while something is selected. */
function copyRewrite() {
  getSelection().selectAllChildren(byId("rewrite"));
  const exactly = (event) => {
    event.clipboardData.setData("text/plain", check.result.text);
    event.preventDefault();
  };
  document.addEventListener("copy", exactly);
  check.isCopied = document.execCommand("copy");
  document.removeEventListener("copy", exactly);
  if (!check.isCopied) throw new Error("This browser does not let the page copy. The text is selected for you to copy.");
}

const Verdict = ({ text, policy, result: { detection } }) =>
  html`<section id="verdict" class="card" aria-label="Verdict">
    <div class="row spread">
      <div class="row"><${Badge} name=${detection.action} /><h2>${whatItIs(detection)}</h2></div>
      <span class="hint">Policy: ${policy}</span>
    </div>
    <p>${whatToDo(detection)}</p>
    ${detection.spans.length + detection.concerns.length > 0 && html`<${MarkedText} runs=${spanRuns(text, detection)} />`}
  </section>`;

function Rewrite({ result, isCopied }) {
  if (result.text === null) return html`<p class="card">${whyNoRewrite(result.reason)}</p>`;
  return html`<section class="card" aria-label="Rewrite">
    <div class="row spread">
      <h2>${result.status === "redacted" ? "With the abuse masked" : "Suggested rewrite"}</h2>
      <div class="row">
        <span class="hint" role="status">${isCopied && "Copied"}</span>
        <button onClick=${action(copyRewrite)}>Copy</button>
      </div>
    </div>
    <p id="rewrite" class="text scrolling" tabindex="0">${result.text}</p>
    ${result.degraded && html`<p class="hint">The usual rewriter failed or ran out of time. Checking again may give a better wording.</p>`}
  </section>`;
}

const Details = ({ changes, result: { detection, trace } }) =>
  html`<details class="card">
    <summary>Details</summary>
    <h3>Marked words</h3>
    <p class="hint">AEGIS puts the chance that the comment is abusive at ${percent(detection.score)}.</p>
    <ul>${detection.spans.map((span) => html`<li>“${span.text}”: ${spanName(span)}, ${percent(span.confidence)} sure</li>`)}</ul>
    ${changes && html`<h3>What changed</h3><${MarkedText} runs=${changes} />`}
    ${trace?.length > 0 && html`<h3>Wordings that were tried</h3><ul>${trace.map(Wording)}</ul>`}
  </details>`;

const Wording = ({ text, faults, rewriter }) =>
  html`<li>
    “${text}” <span class="hint">by the ${rewriter === "llm" ? "LLM" : "built-in rewriter"}: ${faults.length ? `✗ ${faults.map(faultName).join(", ")}` : "✓\u00a0passed"}</span>
  </li>`;

export const CommentView = ({ hidden }) =>
  html`<section aria-label="Check a comment" hidden=${hidden}>
    <form class="card" onSubmit=${action(checkComment)} onKeyDown=${submitOnControlEnter}>
      <h2><label for="text">Comment</label></h2>
      <textarea id="text" rows="3" required placeholder="Paste a comment" onInput=${action(clearVerdict)} />
      <div class="row">
        <button class="primary">Check</button>
        <span class="hint keys"><kbd>Ctrl</kbd> + <kbd>Enter</kbd></span>
      </div>
    </form>
    <div aria-live="polite">
      ${check && !check.result && html`<p class="hint">Checking…</p>`}
      ${check?.result && html`<${Verdict} ...${check} />`}
      ${check?.result && check.result.status !== "clean" && html`<${Rewrite} ...${check} />`}
      ${check?.result?.detection.toxic && html`<${Details} ...${check} />`}
    </div>
  </section>`;
