"""Rows made from other rows: listed words in harmless sentences, rewrites and redactions."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aegis_shared.edits import MASK, Edit, apply_edits
from aegis_shared.languages import lexicon
from aegis_shared.taxonomy import Language, intensity_of
from aegis_training.data.example import Example, MarkedSpan, labelled
from aegis_training.data.fitting import fitted
from aegis_training.data.listed_words import with_categories

_SETTINGS_PER_WORD = 8


def listed_word_rows(language: Language, harmless: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Each listed word alone, and before, after or inside harmless sentences, mostly of its own language."""
    own = [example for example in harmless if example.language == language]
    for word, category in lexicon(language).items():
        span = MarkedSpan(0, len(word), intensity_of(category), category)
        label = "hate" if category == "identity_attack" else "offensive"
        alone = with_categories(replace(labelled(word, language, label), spans=(span,)))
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
        edits = fitted(example.text, example.edits or ())
        if edits and (text := apply_edits(example.text, edits).strip()):
            # Rewording a slur may leave the contempt around it.
            yield Example(text, example.language, None if example.label == "hate" else 0.05)


def masked_rows(examples: Sequence[Example]) -> Iterator[Example]:
    """Each comment with its rude words masked, as a redaction leaves it."""
    for example in examples:
        if example.spans and example.label == "offensive" and example.rewritable == 1:
            masked = apply_edits(example.text, [Edit(span.start, span.end, MASK) for span in example.spans])
            yield Example(masked, example.language, toxic=0.1)
