// The words that a rewrite removed and added.

const MAX_DIFF_CELLS = 4_000_000;

/** Runs of text, each with the `tag` `del` or `ins` if it changed. */
export function diff(before, after) {
  const words = (text) => Array.from(new Intl.Segmenter([], { granularity: "word" }).segment(text), (part) => part.segment);
  const runs = [];
  for (const [tag, word] of changes(words(before), words(after))) {
    if (runs.at(-1)?.tag === tag) runs.at(-1).text += word;
    else runs.push({ tag, text: word });
  }
  return runs;
}

/** By the longest common subsequence, over what lies between the shared start and end. */
function* changes(old, fresh) {
  let first = 0;
  let [i, j] = [old.length, fresh.length];
  while (first < Math.min(i, j) && old[first] === fresh[first]) first++;
  while (first < Math.min(i, j) && old[i - 1] === fresh[j - 1]) [i, j] = [i - 1, j - 1];
  const [a, b] = [old.slice(first, i), fresh.slice(first, j)];
  yield ["", old.slice(0, first).join("")];
  if (a.length * b.length > MAX_DIFF_CELLS) {
    yield* [["del", a.join("")], ["ins", b.join("")]];
  } else {
    const shared = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
    for (let x = a.length - 1; x >= 0; x--) {
      for (let y = b.length - 1; y >= 0; y--) {
        shared[x][y] = a[x] === b[y] ? shared[x + 1][y + 1] + 1 : Math.max(shared[x + 1][y], shared[x][y + 1]);
      }
    }
    for (let [x, y] = [0, 0]; x < a.length || y < b.length; ) {
      if (a[x] === b[y]) yield ["", a[x++], y++];
      else if (y === b.length || (x < a.length && shared[x + 1][y] >= shared[x][y + 1])) yield ["del", a[x++]];
      else yield ["ins", b[y++]];
    }
  }
  yield ["", old.slice(i).join("")];
}
