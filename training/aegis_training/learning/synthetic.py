"""Rows made from other rows: listed words in harmless sentences, names, single sentences, rewrites and redactions."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aegis_shared.edits import MASK, Edit, apply_edits
from aegis_shared.languages import lexicon
from aegis_shared.sentences import sentences, word_count
from aegis_shared.taxonomy import Language, intensity_of
from aegis_training.data.example import Example, MarkedSpan, labelled
from aegis_training.data.fitting import fitted
from aegis_training.data.listed_words import with_categories

_SETTINGS_PER_WORD = 8
_NAME_WORD = re.compile(r"\b[A-Za-z]{3,10}\b")
_MIN_SENTENCE_WORDS = 4
_MAX_OUTBURST = 30


def listed_word_rows(language: Language, harmless: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Each listed word alone, and before, after or inside harmless sentences, mostly of its own language."""
    own = [example for example in harmless if example.language == language] or harmless
    for word, category in lexicon(language).items():
        span = MarkedSpan(0, len(word), intensity_of(category), category)
        label = "hate" if category == "identity_attack" else "offensive"
        alone = with_categories(replace(labelled(word, language, label), spans=(span,)))
        yield replace(alone, rewritable=0.0)
        for _ in range(_SETTINGS_PER_WORD):
            host = chance.choice(own if chance.random() < 0.85 else harmless)
            gap = chance.choice(["", "，"] if host.language == language in ("zh", "ja") else [" ", " ", ", "])
            cut = chance.choice([0, len(host.text), *(i for i, c in enumerate(host.text) if c in " ，")][:4])
            before, after = host.text[:cut], host.text[cut:].lstrip(" ，")
            yield alone.edited([Edit(0, 0, before and before + gap), Edit(len(word), len(word), after and gap + after)])


def user_name_rows(harmless: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Words joined up as in a user name: for each listed English word some names with it, and as many without."""
    pairs = [
        words[:2] for row in harmless if row.language == "en" and len(words := _NAME_WORD.findall(row.text)[1:]) > 1
    ]
    for word, category in lexicon("en").items():
        for first, second in chance.choices(pairs, k=2) if pairs and len(word) > 3 else ():
            joint, number = chance.choice(["", "", "_", "-", "."]), chance.choice(["", "", str(chance.randrange(2030))])
            yield labelled(first + joint + second + number, "en", "normal")
            rude = word.replace(" ", joint)
            label = "hate" if category == "identity_attack" else "offensive"
            alone = replace(
                labelled(rude, "en", label), spans=(MarkedSpan(0, len(rude), intensity_of(category), category),)
            )
            before, after = chance.choice([(first + joint, number), ("", joint + second + number)])
            yield with_categories(alone).edited([Edit(0, 0, before), Edit(len(rude), len(rude), after)])


def sentence_rows(harmless: Sequence[Example]) -> Iterator[Example]:
    """The sentences of longer comments, because the service judges each alone too."""
    for example in harmless:
        places = sentences(example.text)
        for text in (example.text[start:end] for start, end in places if len(places) > 1):
            if word_count(text) >= _MIN_SENTENCE_WORDS:
                yield labelled(text, example.language, "normal")


def sworn_rows(examples: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Each threat, hateful claim and concern with an outburst before or after it, which must not hide it."""
    outbursts: dict[Language, list[Example]] = {}
    grave = []
    for example in examples:
        if example.concern_spans or any(span.intensity == "hard" for span in example.spans or ()):
            grave.append(example)
        elif example.spans and len(example.text.encode()) <= _MAX_OUTBURST:
            outbursts.setdefault(example.language, []).append(example)
    for example in grave:
        if own := outbursts.get(example.language):
            yield _joined(example, chance.choice(own), chance)


def _joined(grave: Example, outburst: Example, chance: random.Random) -> Example:
    first, second = chance.sample([grave, outburst], 2)
    first = first.edited([Edit(len(first.text.rstrip(".!。！")), len(first.text), chance.choice([", ", " ", ". "]))])
    second = second.edited([Edit(0, 0, first.text)])
    joined = replace(
        grave if grave.toxic else replace(outburst, concerns=grave.concerns),
        text=second.text,
        spans=(*(first.spans or ()), *(second.spans or ())),
        doubtful=first.doubtful + second.doubtful,
        concern_spans=first.concern_spans + second.concern_spans,
        edits=None,
        rewritable=None,
    )
    return with_categories(joined)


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
