// The open file, kept in this browser so that it survives a reload.
//
// The store `items` has a record for each comment. The store `review` has the records `source` and `place`. Version 1
// had only `items`, whose records are read as they are.

const VERSION = 2;
const STORES = ["items", "review"];
const NOT_SAVED = "This browser could not save your work. Download it before you close the page.";

let database;

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(new Error(NOT_SAVED));
    request.onblocked = () => reject(new Error("Close the other AEGIS tabs, and reload this one."));
  });

export async function load() {
  const request = indexedDB.open("aegis", VERSION);
  request.onupgradeneeded = ({ oldVersion }) => {
    if (oldVersion < 1) request.result.createObjectStore("items", { keyPath: "id" });
    if (oldVersion < 2) request.result.createObjectStore("review");
  };
  database = await finished(request);
  database.onversionchange = () => database.close();
  const transaction = database.transaction(STORES);
  const [items, review] = STORES.map((name) => transaction.objectStore(name));
  const requests = [items.getAll(), review.get("source"), review.get("place")];
  await finished(transaction);
  return requests.map(({ result }) => result);
}

/** All or nothing, and committed at once, so that a reload straight after a key loses nothing. */
export async function save(changedItems, records, { replacing = false } = {}) {
  if (!database) throw new Error(NOT_SAVED);
  const transaction = database.transaction(STORES, "readwrite");
  const [items, review] = STORES.map((name) => transaction.objectStore(name));
  if (replacing) [items, review].forEach((store) => store.clear());
  for (const item of changedItems) items.put(item);
  for (const [name, record] of Object.entries(records)) review.put(record, name);
  transaction.commit();
  await finished(transaction);
}
