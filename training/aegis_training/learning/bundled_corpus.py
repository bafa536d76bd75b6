"""The data behind the bundled model: open sets and our own labels, without any evaluation text."""

import logging
import math
import random
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from aegis_shared.errors import SetupError
from aegis_shared.languages import LANGUAGES
from aegis_training.data.catalogue import PUBLIC_SETS, by_split, public_set
from aegis_training.data.example import Example, Split, text_hash
from aegis_training.data.files import json_lines
from aegis_training.data.listed_words import with_categories, with_swearing_offensive, with_tight_spans
from aegis_training.data.model_labels import read_span_labels, with_span_labels
from aegis_training.data.written import FILLINGS, written
from aegis_training.learning import synthetic
from aegis_training.learning.corpus import OUR_TERMS, Source, held_out_of, without, wording

logger = logging.getLogger(__name__)

PASSES = {
    "hatexplain": 1.2, "semeval": 1.0, "civil_comments": 1.2, "wikipedia_talk": 0.6, "davidson": 0.3,
    "paradetox": 0.6, "paradetox_rewrites": 0.25, "paradetox_unrewritable": 0.5, "goemotions": 0.6,
    "beep": 1.4, "kodoli": 0.7, "hatescore": 0.4, "curse_detection": 0.7, "chatbot_data": 0.6,
    "cold": 1.0, "kdconv": 0.3,
}  # fmt: skip
# The share of our verdict in a row that we labelled too. GoEmotions has no verdicts of its own.
_OUR_SHARE = {"goemotions": 1.0, "wikipedia_talk": 0.7, "beep": 0.25}
# BEEP is the one Korean set of real comments that, as we do, calls sneering offensive.
# Most English sets are mostly toxic, and real traffic is like the other two.
_DEV_WEIGHTS = {"beep": 6, "goemotions": 6, "wikipedia_talk": 3}
_WRITTEN_PASSES = 1.6
_SHORT_TEXT = 120
# Longer spans there come from annotators who marked the whole sentence.
_MAX_SEMEVAL_SPAN_WORDS = 4


def bundled_sources(data: Path, labels: Path, passes: dict[str, float] = PASSES) -> list[Source]:
    if not (labels / "written").is_dir():
        raise SetupError(f"{labels} is not the repository's labels folder. Name that with --labels.")
    for name in passes:
        if not public_set(name).is_open:
            raise SetupError(f"{name} ({PUBLIC_SETS[name].licence}) is for research and may not train shipped weights")
    for name in passes:
        for path in PUBLIC_SETS[name].changed_files(data):
            logger.warning("%s differs from the manifest, so the result will differ from the bundled model", path)
    public = {name: entry.read(data) for name, entry in PUBLIC_SETS.items() if name in passes or entry.is_in(data)}
    ours = {f"written_{language}": by_split(written(labels / "written" / language)) for language in LANGUAGES}
    held_out = {text for splits in (*public.values(), *ours.values()) for text in held_out_of(splits)}
    held_out |= {wording(case["text"]) for case in json_lines(labels / "cases.jsonl")}

    span_labels = read_span_labels(labels)

    def prepared(name: str, example: Example) -> Example:
        row = span_labels.get(text_hash(example.text))
        example = with_swearing_offensive(with_span_labels(example, row, _OUR_SHARE.get(name, 0.5)) if row else example)
        example = with_categories(example)
        if name == "hatexplain":
            return example
        return with_tight_spans(example, _MAX_SEMEVAL_SPAN_WORDS if name == "semeval" else math.inf)

    def rows(name: str, split: Split) -> list[Example]:
        return [prepared(name, example) for example in public[name][split]]

    sources = [
        Source(
            name, PUBLIC_SETS[name].licence, rows(name, "train"), rows(name, "dev"), count, _DEV_WEIGHTS.get(name, 1)
        )
        for name, count in passes.items()
    ]
    relabelled = [e for source in sources for e in source.train if _is_instructive(e, span_labels)]
    sources.append(Source("span_labels", OUR_TERMS, relabelled, passes=0.6))
    sources += [
        Source(
            name,
            OUR_TERMS,
            [with_tight_spans(with_categories(example)) for example in splits["train"]],
            list({e.text: e for e in splits["dev"]}.values()),
            _WRITTEN_PASSES / FILLINGS,
        )
        for name, splits in ours.items()
    ]
    sources = [replace(source, train=without(source.train, held_out)) for source in sources]
    return sources + [replace(source, train=without(source.train, held_out)) for source in _synthetic(sources)]


def _is_instructive(example: Example, span_labels: Container[str]) -> bool:
    """Our labels give the row spans, or it is one of the harmless English rows that were picked for looking toxic."""
    return (bool(example.spans) or example.language == "en") and text_hash(example.text) in span_labels


def _synthetic(sources: list[Source]) -> list[Source]:
    chance = random.Random(0)
    rows = list({example.text: example for source in sources for example in source.train}.values())
    harmless = [example for example in rows if example.toxic == 0 and len(example.text) < _SHORT_TEXT]
    listed = [row for language in LANGUAGES for row in synthetic.listed_word_rows(language, harmless, chance)]
    edited = [example for example in rows if example.spans]
    return [
        Source("listed_words", OUR_TERMS, listed, passes=0.5),
        Source("rewrites", OUR_TERMS, list(synthetic.rewrite_rows(edited)), passes=0.8),
        Source("masked", OUR_TERMS, list(synthetic.masked_rows(edited)), passes=0.1),
    ]
