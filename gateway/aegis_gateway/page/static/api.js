// Calls to the gateway, and its failures in a moderator's words.

const PULSE_EVERY_MS = 2000;
const PULSE_TIMEOUT_MS = 5000;
/** In UTF-16 units. Any text this long is over the server's limit, and a far longer one would sink its whole request. */
const ENOUGH_TO_BE_REFUSED = 100_002;

/** The key lasts as long as the tab. */
export const key = {
  isAskedFor: false,
  get: () => sessionStorage.getItem("key"),
  set: (value) => sessionStorage.setItem("key", value),
  forget: () => sessionStorage.removeItem("key"),
};

const FAILURES = {
  invalid_key: () => (key.get() ? "That key is not valid." : "Enter your API key first."),
  text_too_long: () => "This comment is too long to check. AEGIS reads up to 50,000 characters, so check it in parts.",
  unknown_policy: () => "That policy is no longer open to you. Reload the page, and choose another.",
  rate_limited: (seconds) => `Your key has used its allowance for this minute. It is renewed in ${seconds} seconds.`,
  overloaded: () => "The server is too busy just now.",
  detector_unavailable: () => "The part of the server that judges comments is down.",
};

export const explained = (failure, seconds) => FAILURES[failure.code]?.(seconds) ?? failure.message;
export const cutToFit = (text) => text.slice(0, ENOUGH_TO_BE_REFUSED);
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const judge = (path, fields, signal) =>
  call(path, { body: JSON.stringify({ offsets: "utf16", ...fields }), type: "application/json", signal });

/** An error has `retryAfter`, in seconds, if the server asks to be tried again. */
export async function call(path, { body, type, signal } = {}) {
  const finished = new AbortController();
  const headers = { ...(type && { "Content-Type": type }), ...(key.get() && { Authorization: `Bearer ${key.get()}` }) };
  const options = { method: body ? "POST" : "GET", headers, body, signal: AbortSignal.any([finished.signal, signal].filter(Boolean)) };
  try {
    return await Promise.race([request(path, options), watchPulse(finished.signal)]);
  } finally {
    finished.abort();
    signal?.throwIfAborted();
  }
}

/** A rewrite can rightly take long, so a request has no deadline. It fails when the server stops showing life. */
async function watchPulse(finished) {
  for (await pause(PULSE_EVERY_MS); !finished.aborted; await pause(PULSE_EVERY_MS)) {
    await request("readyz", { signal: AbortSignal.timeout(PULSE_TIMEOUT_MS) });
  }
}

async function request(path, options) {
  const reply = await fetch(path, options).catch((error) => {
    const state = error.name === "TimeoutError" ? "is not answering" : "cannot be reached";
    throw new Error(`The server ${state}. Try again, or tell whoever runs it.`);
  });
  if (reply.ok) return reply.json();
  if (reply.status === 401) key.isAskedFor = true;
  const retryAfter = Number(reply.headers.get("Retry-After"));
  const failure = (await reply.json().catch(() => null))?.error ?? { message: `The server answered with status ${reply.status}.` };
  throw Object.assign(new Error(explained(failure, retryAfter)), { retryAfter });
}
