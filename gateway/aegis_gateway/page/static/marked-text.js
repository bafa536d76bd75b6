// A comment with parts of it marked. In a long one, the stretches between the marks are folded away.

import { html } from "./rendering.js";
import { Component } from "./vendor/preact.js";
import { concernName, count, percent, spanName } from "./wording.js";

const LONGEST_UNFOLDED = 700;
const SHORTEST_FOLD = 60;
const CONTEXT = 100;
const OPENING = 400;

export const Badge = ({ name }) => html`<span class="badge ${name}">${name}</span>`;

/** Where a span and a concern overlap, the one that starts first keeps the words. */
export function spanRuns(text, { spans = [], concerns = [] } = {}) {
  const marks = [
    ...spans.map((span) => ({ ...span, kind: span.intensity, title: `${spanName(span)}, ${percent(span.confidence)} sure` })),
    ...concerns.map((concern) => ({ ...concern, kind: "concern", title: concernName(concern.name) })),
  ];
  let position = 0;
  const runs = marks.toSorted((one, other) => one.start - other.start).flatMap(({ start, end, kind, title }) => {
    if (end <= position) return [];
    const [before, own] = [text.slice(position, start), text.slice(Math.max(start, position), end)];
    position = end;
    return [{ text: before }, { tag: "mark", class: kind, title, text: own }];
  });
  return [...runs, { text: text.slice(position) }];
}

/** Each of the `runs` has a `text`, and if it is marked a `tag` and that tag's attributes. */
export class MarkedText extends Component {
  render({ runs }, { isUnfolded }) {
    const folds = !isUnfolded && runs.reduce((sum, run) => sum + run.text.length, 0) > LONGEST_UNFOLDED;
    const shown = ({ tag, text, ...attributes }, place) => {
      if (tag) return html`<${tag} ...${attributes}>${text}<//>`;
      const head = place > 0 ? CONTEXT : runs.length === 1 ? OPENING : 0;
      return folds ? this.folded(text, head, place < runs.length - 1 ? CONTEXT : 0) : text;
    };
    return html`<p class="text">${runs.map(shown)}</p>`;
  }

  folded(text, head, tail) {
    const characters = Array.from(text);
    const hidden = characters.length - head - tail;
    if (hidden < SHORTEST_FOLD) return text;
    const unfold = html`<button type="button" class="fold" onClick=${() => this.setState({ isUnfolded: true })}>Show ${count(hidden)} more characters</button>`;
    return [characters.slice(0, head).join(""), unfold, characters.slice(head + hidden).join("")];
  }
}
