// Having the open file's comments judged, a batch at a time.

import { cutToFit, explained, judge, pause } from "./api.js";
import { currentItem, startFromTheWorst, takeInChecked, unchecked } from "./queue.js";
import { redraw } from "./rendering.js";

const BATCH_TEXTS = 64;
const BATCH_CHARACTERS = 50_000;

/** `run` is set while a check is under way, and `delay` says why it is waiting. */
export const checking = { run: null, delay: null };

export function stopChecking() {
  checking.run?.abort();
  Object.assign(checking, { run: null, delay: null });
}

export async function checkTheRest() {
  stopChecking();
  const waiting = unchecked();
  if (!waiting.length) return;
  const run = (checking.run = new AbortController());
  try {
    for (const batch of batches(waiting)) {
      const results = await judgePatiently(batch, run.signal);
      results.forEach((result, index) => Object.assign(batch[index], result.error ? { problem: explained(result.error) } : { detection: result }));
      await takeInChecked(batch);
      redraw();
    }
    run.signal.throwIfAborted();
    // Once the moderator has begun, only she changes the order.
    if (!currentItem()) await startFromTheWorst();
  } finally {
    if (checking.run === run) stopChecking();
  }
}

function* batches(items) {
  let [batch, characters] = [[], 0];
  for (const item of items) {
    if (batch.length === BATCH_TEXTS || (batch.length && characters + item.text.length > BATCH_CHARACTERS)) {
      yield batch;
      [batch, characters] = [[], 0];
    }
    batch.push(item);
    characters += item.text.length;
  }
  yield batch;
}

async function judgePatiently(batch, signal) {
  const fields = { texts: batch.map((item) => cutToFit(item.text)), policy: batch[0].policy };
  for (;;) {
    try {
      const { results } = await judge("detect/batch", fields, signal);
      checking.delay = null;
      return results;
    } catch (error) {
      if (!error.retryAfter) throw error;
      checking.delay = `${error.message} The check will go on by itself.`;
      redraw();
      await pause(1000 * error.retryAfter);
    }
  }
}
