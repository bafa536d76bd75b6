"""The model-written contrast sets, with their slots filled. docs/labels.md gives the format."""

import random
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from aegis_detector.rewriter.articles import agree_article
from aegis_shared.edits import Edit
from aegis_shared.errors import SetupError
from aegis_shared.taxonomy import TARGETS, Category, ConcernName, Language, intensity_of
from aegis_training.data.example import ConcernSpan, Example, MarkedSpan, hashed_split, labelled, only_targets
from aegis_training.data.files import Rows, document
from aegis_training.data.particles import agree_particle

FILLINGS = 8
"""How often each contrast group is filled, so that no identity term predicts a class."""

_LINE = re.compile(rf"([noh])((?::(?:{'|'.join(TARGETS)}))*) (.+)")
_SPAN = re.compile(r"\[\[(.+?)\|([ipatxsde])(?:\|(.*?))?\]\]")
_SLOT = re.compile(r"\{(groups|member|slur|people|things|insult)\}")
_LABELS = {"n": "normal", "o": "offensive", "h": "hate"}
_CATEGORIES: dict[str, Category] = {
    "i": "insult",
    "p": "profanity",
    "a": "identity_attack",
    "t": "threat",
    "x": "other",
}
_CONCERNS: dict[str, ConcernName] = {"s": "self_harm", "d": "doxxing", "e": "sexual"}


def written(folder: Path) -> Rows:
    """Read `training/labels/written/LANGUAGE`."""
    language = folder.name
    slots = document(folder / "slots.json") if (folder / "slots.json").exists() else None
    for path in sorted(folder.glob("*.txt")):
        content = path.read_text(encoding="utf-8")
        gives_replacements = any(span[3] is not None for span in _SPAN.finditer(content))
        for group in content.split("\n\n"):
            lines = [line for line in group.splitlines() if line.strip() and not line.startswith("#")]
            chance = random.Random(group)
            has_slots = slots and _SLOT.search(group)
            fillings = [_draw(slots, chance) for _ in range(FILLINGS)] if slots and has_slots else [({}, {})]
            rows = [replace(_parse(line, language, *each), slice=path.stem) for each in fillings for line in lines]
            if not gives_replacements:  # Then the lack of one does not say that there is none.
                rows = [replace(row, rewritable=None) for row in rows]
            for example in rows * (FILLINGS // len(fillings)):
                yield hashed_split(lines[0], dev=0.07), example


def _draw(slots: dict[str, Any], chance: random.Random) -> tuple[dict[str, str], dict[str, str]]:
    groups, member, target = chance.choice(slots["groups"])
    slur, slur_target = chance.choice(slots["slur"])
    words = {name: chance.choice(slots[name]) for name in ("people", "things", "insult")}
    targets = {"groups": target, "member": target, "slur": slur_target}
    return words | {"groups": groups, "member": member, "slur": slur}, targets


def _fill(marked: str, words: dict[str, str]) -> str:
    for slot in reversed(list(_SLOT.finditer(marked))):
        word, before, after = words[slot[1]], marked[: slot.start()], marked[slot.end() :]
        opening = "[[" if before.endswith("[[") else ""
        closing = match[0] if (match := re.match(r"\|[^\]]*\]\]", after)) else ""
        before = agree_article(before.removesuffix(opening), word)
        marked = before + opening + word + closing + agree_particle(word, after.removeprefix(closing))
    return marked


def _parse(line: str, language: Language, words: dict[str, str], slot_targets: dict[str, str]) -> Example:
    parts = _LINE.fullmatch(line)
    codes = {span[2] for span in _SPAN.finditer(line)}
    # Sexual words are abuse where they harass, and none between adults who want them.
    if not parts or (codes & _CATEGORIES.keys() if parts[1] == "n" else not codes & {*_CATEGORIES, "e"}):
        raise SetupError(f"Not a valid written example: {line}")
    label, marked = _LABELS[parts[1]], _fill(parts[3], words)
    text, position, spans, concerns, edits = "", 0, [], [], []
    for match in _SPAN.finditer(marked):
        text += marked[position : match.start()]
        place, code = (len(text), len(text) + len(match[1])), match[2]
        if code in _CONCERNS:
            concerns.append(ConcernSpan(*place, _CONCERNS[code]))
        if category := _CATEGORIES.get("x" if code == "e" and label != "normal" else code):
            spans.append(MarkedSpan(*place, intensity_of(category), category))
            if match[3] is not None:
                edits.append(Edit(*place, match[3]))
        text, position = text + match[1], match.end()
    targets = parts[2].split(":")[1:]
    if label == "hate" and not targets:
        targets = [slot_targets[slot] for slot in _SLOT.findall(line) if slot in slot_targets]
    return replace(
        labelled(text + marked[position:], language, label),
        targets=only_targets(targets) if targets or label != "hate" else {},
        spans=tuple(spans) or None,
        edits=tuple(edits) if spans and len(edits) == len(spans) else None,
        rewritable=float(len(edits) == len(spans)) if spans else None,
        concerns={span.name: 1.0 for span in concerns},
        concern_spans=tuple(concerns),
    )
