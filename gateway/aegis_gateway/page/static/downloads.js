// The queue's decisions as files.

import { MAX_CELL_CHARACTERS, workbook } from "./workbook.js";

const FORMULA = /^\s*(?:[=@]|[+-](?![\d\s.,%-]*$))/;
const TOO_LONG = "(Too long for a cell. The CSV has it whole.)";

export const DOWNLOADS = {
  "Download xlsx": downloadWorkbook,
  "Download CSV": downloadCsv,
  "Download for fine-tuning": downloadTraining,
};

function download(items, suffix, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: items[0].file.replace(/\.\w+(\.gz)?$/i, "") + suffix }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function table(items) {
  const columns = [...new Set(items.flatMap((item) => item.cells.map(([name]) => name)))];
  const unused = (name) => (columns.includes(name) ? unused(`aegis_${name}`) : name);
  const header = [...columns, ...["action", "label", "score", "decision", "final_text", "error", "concerns"].map(unused)];
  const rows = items.map(({ cells, text, detection, decision, edited, problem }) => {
    const [named, final] = [new Map(cells), { approved: text, edited }[decision]];
    const concerns = [...new Set(detection?.concerns?.map(({ name }) => name))].join(", ") || undefined;
    return [...columns.map((name) => named.get(name)), detection?.action, detection?.label, detection?.score, decision, final, problem, concerns];
  });
  return [header, ...rows];
}

function downloadWorkbook(items) {
  const [rows, isTooLong] = [table(items), (value) => value?.length > MAX_CELL_CHARACTERS];
  if (rows.flat().some(isTooLong) && !confirm("Some text is too long for a cell, and only the CSV has it. Download anyway?")) return;
  download(items, "-decisions.xlsx", workbook(rows.map((row) => row.map((value) => (isTooLong(value) ? TOO_LONG : value)))));
}

function downloadCsv(items) {
  const quoted = (value) => `"${FORMULA.test(value ?? "") ? "'" : ""}${String(value ?? "").replaceAll('"', '""')}"`;
  // Without the byte order mark, Excel garbles Korean and Chinese.
  download(items, "-decisions.csv", "\ufeff" + table(items).map((row) => row.map(quoted).join(",") + "\r\n").join(""));
}

/** Spans are left out: the moderator judged the comment, and did not check them. */
function downloadTraining(items) {
  const rows = items
    .filter((item) => item.decision && item.text.trim() && !item.problem)
    .flatMap(({ text, detection, decision, edited }) => {
      const label = decision === "approved" ? "normal" : detection?.label === "hate" ? "hate" : "offensive";
      if (decision !== "edited") return [{ text, label }];
      // A harmless comment may be edited for a typo or a phone number.
      return [...(detection?.toxic ? [{ text, label }] : []), { text: edited, label: "normal" }];
    });
  if (!rows.length) throw new Error("Approve, reject or edit some comments first.");
  download(items, "-training.jsonl", rows.map((row) => JSON.stringify({ ...row, text: row.text.toWellFormed() }) + "\n").join(""));
}
