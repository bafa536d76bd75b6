// The page's frame, and its start.

import { connect, KeyButton, KeyForm, PolicyField } from "./access.js";
import { checking, checkTheRest, stopChecking } from "./checking.js";
import { clearVerdict, CommentView, refreshVerdict } from "./comment-view.js";
import { revealCurrent } from "./navigation.js";
import { FileChooser, isOpening, openFile, stopOpening } from "./opening.js";
import { QueueView } from "./queue-view.js";
import { hold, queue, restore } from "./queue.js";
import { action, html, mount, Problem, redraw } from "./rendering.js";
import { onShortcut } from "./shortcuts.js";

let isRestored = false;
let isInAnotherTab = false;

const isReviewing = () => location.hash === "#queue";

function Review() {
  if (isInAnotherTab) return html`<p class="card">AEGIS is open in another tab. Reload this one to go on here.</p>`;
  return isRestored && html`<${queue.items.length && !isOpening() ? QueueView : FileChooser} />`;
}

const Page = () =>
  html`<header>
      <h1><img src="static/icon.svg" alt="" width="26" height="26" /> AEGIS</h1>
      <nav aria-label="Views">
        <a href="#comment" aria-current=${!isReviewing() && "page"}>Check a comment</a>
        <a href="#queue" aria-current=${isReviewing() && "page"}>Review a file</a>
      </nav>
      <div class="row"><${PolicyField} onChange=${refreshVerdict} /><${KeyButton} /></div>
    </header>
    <main>
      <${Problem} />
      <${KeyForm} onChange=${onNewKey} />
      <${CommentView} hidden=${isReviewing()} />
      ${isReviewing() && html`<section aria-label="Review a file"><${Review} /></section>`}
    </main>`;

async function goOnChecking() {
  await connect();
  if (checking.run) return;
  const finishing = checkTheRest();
  redraw();
  await finishing;
}

function onNewKey() {
  clearVerdict();
  stopChecking();
  return goOnChecking();
}

async function restoreQueue() {
  await restore();
  isRestored = true;
  revealCurrent({ editor: true });
}

document.ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  history.pushState(null, "", "#queue");
  action(() => isRestored && !isInAnotherTab && openFile(file))();
};
document.addEventListener("keydown", onShortcut);
window.onhashchange = action(() => revealCurrent());
// The page returns to the current comment itself.
history.scrollRestoration = "manual";

// Two tabs would write over each other's decisions, so the queue goes to the one that opened last.
const tabs = new BroadcastChannel("aegis");
tabs.onmessage = action(() => {
  isInAnotherTab = true;
  stopOpening();
  stopChecking();
  hold([], null);
});
tabs.postMessage("opened");

mount(Page);
action(() => Promise.all([restoreQueue(), connect()]).then(goOnChecking))();
