// A table as an xlsx workbook of one sheet. Text stays text, so nothing is run and nothing needs a mark before it.

const { strToU8, zipSync } = globalThis.fflate;

export const MAX_CELL_CHARACTERS = 32_767;

const FORMATS = "http://schemas.openxmlformats.org";
const RELATIONS = `${FORMATS}/officeDocument/2006/relationships`;
const SHEETS = `${FORMATS}/spreadsheetml/2006/main`;
const TYPES = "application/vnd.openxmlformats";
// XML cannot hold most of these, and turns a carriage return into a line feed. The last would read as an escape.
const NEEDS_ESCAPING = /[\0-\x08\x0b-\x1f\ufffe\uffff\p{Cs}]|_(?=x[\dA-Fa-f]{4})/gu;
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

const escaped = (text) =>
  text
    .replace(NEEDS_ESCAPING, (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`)
    .replace(/[&<>]/g, (character) => ENTITIES[character]);

const letters = (column) => (column < 26 ? "" : letters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

function cell(value, address) {
  if (typeof value === "number") return `<c r="${address}"><v>${value}</v></c>`;
  return value ? `<c r="${address}" t="inlineStr"><is><t xml:space="preserve">${escaped(value)}</t></is></c>` : "";
}

const row = (values, index) => `<row r="${index + 1}">${values.map((value, column) => cell(value, letters(column) + (index + 1))).join("")}</row>`;

const relation = (type, target) =>
  `<Relationships xmlns="${FORMATS}/package/2006/relationships"><Relationship Id="rId1" Type="${RELATIONS}/${type}" Target="${target}"/></Relationships>`;

export function workbook(rows) {
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${FORMATS}/package/2006/content-types">
      <Default Extension="rels" ContentType="${TYPES}-package.relationships+xml"/>
      <Override PartName="/xl/workbook.xml" ContentType="${TYPES}-officedocument.spreadsheetml.sheet.main+xml"/>
      <Override PartName="/xl/worksheets/sheet1.xml" ContentType="${TYPES}-officedocument.spreadsheetml.worksheet+xml"/>
    </Types>`,
    "_rels/.rels": relation("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": relation("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": `<workbook xmlns="${SHEETS}" xmlns:r="${RELATIONS}"><sheets><sheet name="Comments" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    "xl/worksheets/sheet1.xml": `<worksheet xmlns="${SHEETS}"><sheetData>${rows.map(row).join("")}</sheetData></worksheet>`,
  };
  const declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>';
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(declaration + xml)])));
}
