// Verdicts in a moderator's words.

/** The worst first. */
const HARMS = {
  threat: "threat",
  identity_attack: "attack on a group",
  insult: "insult",
  other: "abuse",
  profanity: "swearing",
};

/** The most urgent first. */
const CONCERNS = { self_harm: "possible self-harm", doxxing: "someone's personal details", sexual: "sexual content" };

const ADVICE = {
  allow: "It can be published as it is.",
  review: "Read it, and decide whether to publish it.",
  block: "Do not publish it as it is.",
};

const NO_REWRITE = {
  threat: "It is a threat, and no rewording would change that.",
  hate: "It attacks a group, and no rewording would change that.",
  doxxing: "It exposes someone's personal details.",
  sexual: "It is sexual, and the policy blocks that.",
  only_abuse: "It says nothing besides the abuse.",
  still_toxic: "It stays abusive even with its worst words masked.",
  unsupported_language: "Some of it is in a language that AEGIS cannot judge.",
};

const FAULTS = {
  toxic: "still abusive",
  unfaithful: "changes the meaning",
  meaning_changed: "changes the meaning",
  point_lost: "loses the point",
  negation_changed: "turns the meaning around",
  lost_content: "leaves something out",
  invented_content: "adds something",
  chatter: "is not only the comment",
};

const spoken = (name) => name.replaceAll("_", " ");
const capitalised = (words) => words[0].toUpperCase() + words.slice(1);
const languages = new Intl.DisplayNames("en", { type: "language" });

export const count = (number) => number.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const faultName = (fault) => FAULTS[fault] ?? spoken(fault);
export const whyNoRewrite = (reason) => `No rewrite is offered. ${NO_REWRITE[reason] ?? ""}`;

/** An insult is hard when it is aimed at a group. */
const harmOf = (span) => (span.intensity === "hard" && span.category !== "threat" ? "identity_attack" : span.category);

/** Someone who reports abuse does not commit it. */
export const commits = (detection, harm) => detection.spans.some((span) => !span.quoted && harmOf(span) === harm);

/** Verdicts that an earlier release saved have no concerns. */
export const raises = (detection, name) => Boolean(detection.concerns?.some((concern) => concern.name === name));
export const concernName = (name) => CONCERNS[name];

export function spanName(span) {
  const name = span.blocked_word ? "blocked word" : HARMS[harmOf(span)];
  return `${span.quoted ? "quoted " : ""}${name}${span.targets.length ? ` (${span.targets.join(", ")})` : ""}`;
}

export function whatItIs(detection) {
  const concerns = Object.keys(CONCERNS).filter((name) => raises(detection, name)).map(concernName);
  if (detection.score === null) return capitalised([...concerns, `${languages.of(detection.language)}, which AEGIS cannot judge`].join("; "));
  const place = (span) => Object.keys(HARMS).indexOf(harmOf(span));
  const names = new Set(detection.spans.toSorted((one, other) => place(one) - place(other)).map(spanName));
  return capitalised([...concerns, ...names].join(", ") || "nothing harmful found");
}

export function whatToDo(detection) {
  if (commits(detection, "threat")) return "Do not publish it. If someone could be in danger, tell whoever handles safety.";
  if (raises(detection, "self_harm")) return "The writer may be in danger. Reach out to them now, or tell whoever handles safety.";
  if (raises(detection, "doxxing") && detection.action !== "allow") return "Do not publish it if the details are someone else's.";
  if (detection.score === null && detection.action === "review") return `Ask someone who reads ${languages.of(detection.language)}.`;
  const isReport = detection.spans.length && detection.spans.every((span) => span.quoted);
  return isReport ? "The writer seems to report someone else's words. Read it before you decide." : ADVICE[detection.action];
}
