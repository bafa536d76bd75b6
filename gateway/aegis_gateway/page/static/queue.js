// The open file's comments, their order, and the moderator's decisions and place among them. Each change is made at
// once, and gives a promise that it is saved.

import { load, save } from "./storage.js";
import { commits, raises } from "./wording.js";

const SEVERITY = { block: 3, review: 2, error: 1, allow: 0 };
const MAX_UNDO_STEPS = 500;

const noFilters = () => ({ action: "", decision: "", search: "" });
/** `current` and `editing` are items' ids. */
const freshPlace = () => ({ current: null, editing: null, filters: noFilters(), undo: [] });

export const queue = {
  /** In the file's order. An item's id is its index. */
  items: [],
  /** The items that have been checked. New ones go to the end, so that no card moves under the moderator's hand. */
  order: [],
  isSorted: true,
  /** The file's content, and how it was read. A queue from the first release has none. */
  source: null,
  place: freshPlace(),
};

export const actionOf = (item) => (item.problem ? "error" : item.detection?.action);
export const currentItem = () => queue.items[queue.place.current];
export const unchecked = () => queue.items.filter((item) => !actionOf(item));
export const hasWork = () => queue.items.some((item) => item.decision || item.draft);
/** The first release let an approval overrule an edit, and kept the edit. */
export const standingEdit = (item) => (item.decision === "approved" ? undefined : item.edited);

const keep = (...items) => save(items, { place: queue.place });

function rank({ detection, problem }) {
  if (problem) return SEVERITY.error;
  const rising = [commits(detection, "identity_attack"), raises(detection, "doxxing"), commits(detection, "threat"), raises(detection, "self_harm")];
  const danger = 1 + rising.lastIndexOf(true);
  return 10 * danger + SEVERITY[detection.action] + (detection.score ?? 0.5) / 2;
}

function worstFirst(items) {
  const ranks = new Map(items.map((item) => [item, rank(item)]));
  return items.toSorted((one, other) => ranks.get(other) - ranks.get(one));
}

/** The comments that pass the filters, in order. */
export function listed() {
  const { action, decision, search } = queue.place.filters;
  const sought = search.trim().toLowerCase();
  const isFound = (item) => [item.text, item.edited, item.reference, item.author].some((part) => part?.toLowerCase().includes(sought));
  return queue.order.filter(
    (item) => (!action || actionOf(item) === action) && (!decision || (item.decision ?? "undecided") === decision) && (!sought || isFound(item)),
  );
}

export function hold(items, source, place = freshPlace()) {
  Object.assign(queue, { items, source, place, order: worstFirst(items.filter(actionOf)), isSorted: true });
}

export async function restore() {
  hold(...(await load()));
  if (!currentItem() && queue.order.length && !unchecked().length) await startFromTheWorst();
}

export function replace(items, source) {
  hold(items, source);
  return save(items, { source }, { replacing: true });
}

export function takeInChecked(items) {
  queue.isSorted = !queue.order.length;
  queue.order.push(...worstFirst(items));
  return keep(...items);
}

/** The decisions stay. */
export function dropVerdicts(policy) {
  for (const item of queue.items) Object.assign(item, { policy, detection: undefined, suggestion: undefined });
  hold(queue.items, queue.source, { ...queue.place, current: null });
  return save(queue.items, { place: queue.place });
}

export function startFromTheWorst() {
  if (!queue.isSorted) hold(queue.items, queue.source, queue.place);
  const shown = listed();
  return select(shown.find((item) => !item.decision) ?? shown[0]);
}

export function filter(changes) {
  Object.assign(queue.place.filters, changes);
  return startFromTheWorst();
}

export function select(item) {
  queue.place.current = item?.id ?? null;
  return keep();
}

export function step(by) {
  const shown = listed();
  return select(shown[shown.indexOf(currentItem()) + by] ?? currentItem());
}

export function setEditing(item) {
  queue.place.editing = item?.id ?? null;
  return keep();
}

export function annotate(item, fields) {
  Object.assign(item, fields);
  return keep(item);
}

/** Approving passes what the card shows, which is the edit if there is one. */
export const approve = (item) => decide(item, { decision: standingEdit(item) ? "edited" : "approved" });
export const reject = (item) => decide(item, { decision: "rejected", edited: standingEdit(item) });
export const saveEdit = (item, edited) => decide(item, { decision: "edited", edited });
export const clearDecision = (item) => decide(item, { decision: null, edited: undefined });

function decide(item, fields) {
  const { place } = queue;
  const { id, decision, edited, draft } = item;
  place.undo = [...place.undo, { id, decision, edited, draft }].slice(-MAX_UNDO_STEPS);
  const before = listed();
  Object.assign(item, fields, { draft: undefined });
  place.current = nextAfter(item, before)?.id ?? null;
  if (place.editing === id) place.editing = null;
  return keep(item);
}

/** The next undecided comment, going round to any that were skipped. Failing that, the nearest that is still listed. */
function nextAfter(item, before) {
  const [index, shown] = [before.indexOf(item), new Set(listed())];
  const onwards = [...before.slice(index), ...before.slice(0, index)].filter((other) => shown.has(other));
  return onwards.find((other) => !other.decision) ?? onwards[0];
}

export function undo() {
  const { place } = queue;
  const earlier = place.undo.pop();
  if (!earlier) return;
  const item = queue.items[earlier.id];
  Object.assign(item, earlier, { draft: item.draft ?? earlier.draft });
  place.current = item.id;
  if (!listed().includes(item)) place.filters = noFilters();
  return keep(item);
}
