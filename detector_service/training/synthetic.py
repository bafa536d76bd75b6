"""Rows made from other rows: listed words in harmless sentences, rewrites, and broken edits."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from detector_service.data.example import Example, MarkedSpan, labelled
from detector_service.editor.mending import splice
from detector_service.lexicon import lexicon
from shared.edits import MASK, Edit, apply_edits
from shared.taxonomy import Language, intensity_of

_SETTINGS_PER_WORD = 8


def listed_word_rows(language: Language, harmless: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Each listed word alone, and before, after or inside harmless sentences, mostly of its own language."""
    own = [example for example in harmless if example.language == language]
    for word, entry in lexicon(language).items():
        span = MarkedSpan(0, len(word), intensity_of(entry.category), entry.category)
        label = "hate" if entry.category == "identity_attack" else "offensive"
        alone = replace(labelled(word, language, label), spans=(span,))
        yield replace(alone, rewritable=0.0)
        for _ in range(_SETTINGS_PER_WORD):
            host = chance.choice(own if chance.random() < 0.85 else harmless)
            gap = chance.choice(["", "，"] if host.language == "zh" == language else [" ", " ", ", "])
            cut = chance.choice([0, len(host.text), *(i for i, c in enumerate(host.text) if c in " ，")][:4])
            before, after = host.text[:cut], host.text[cut:].lstrip(" ，")
            yield alone.edited([Edit(0, 0, before and before + gap), Edit(len(word), len(word), after and gap + after)])


def rewrite_rows(examples: Sequence[Example]) -> Iterator[Example]:
    """Each comment with its edits made, which differs from it only in the abuse."""
    for example in examples:
        if example.edits and (text := splice(example.text, example.edits)).strip():
            # Rewording a slur may leave the contempt around it.
            yield Example(text, example.language, None if example.label == "hate" else 0.1, fluent=0.95)


def masked_rows(examples: Sequence[Example]) -> Iterator[Example]:
    """Each comment with its rude words masked, as a redaction leaves it."""
    for example in examples:
        if example.spans and example.label == "offensive" and example.rewritable == 1:
            masked = apply_edits(example.text, [Edit(span.start, span.end, MASK) for span in example.spans])
            yield Example(masked, example.language, toxic=0.1)


def broken_edit_rows(examples: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """The editor's likely mistakes. Some are grammatical by luck, hence the soft labels."""
    phrases: dict[Language, list[str]] = {}
    for example in examples:
        phrases.setdefault(example.language, []).extend(e.replacement for e in example.edits or () if e.replacement)
    for example in examples:
        if not example.edits:
            continue
        others = list(example.edits)
        start, end, replacement = others.pop(chance.randrange(len(others)))
        mistakes = [(Edit(start, end, chance.choice(phrases[example.language])), 0.1)]
        if replacement:
            mistakes.append((Edit(start, end, ""), 0.2))
        words = example.text[start:end].split(" ")
        if len(words) > 1:
            mistakes.append((Edit(end - len(words[-1]), end, replacement), 0.2))
        for mistake, fluent in mistakes:
            if mistake.replacement != replacement or mistake.start != start:
                yield Example(splice(example.text, [*others, mistake]), example.language, fluent=fluent)


def mangled_rows(examples: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Fluent sentences with words lost, repeated or out of order."""
    for example in examples:
        gap = "" if example.language == "zh" else " "
        words = example.text.split(gap) if gap else list(example.text)
        if len(words) < 5:
            continue
        place, width = chance.randrange(1, len(words) - 2), 1 if gap else 2
        mangled = chance.choice(
            [
                words[:place] + words[place + 2 * width :],
                words[: place + 1] + words[place - 1 :],
                words[: place + 1],
                chance.sample(words, len(words)),
            ]
        )
        yield Example(gap.join(mangled), example.language, fluent=0.1)
