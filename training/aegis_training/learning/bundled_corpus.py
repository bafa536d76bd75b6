"""The data behind the bundled model: open sets and our own labels, without any evaluation text."""

import logging
import math
import random
from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import Path

from aegis_shared.errors import SetupError
from aegis_shared.languages import LANGUAGES
from aegis_shared.taxonomy import Language
from aegis_training.data.catalogue import PUBLIC_SETS, Splits, by_split, public_set
from aegis_training.data.concerns import with_concerns_denied
from aegis_training.data.example import Example, Split, text_hash
from aegis_training.data.files import json_lines
from aegis_training.data.identities import groups_mentioned
from aegis_training.data.listed_words import with_categories, with_swearing_offensive, with_tight_spans
from aegis_training.data.model_labels import read_span_labels, with_span_labels
from aegis_training.data.written import FILLINGS, written
from aegis_training.learning import synthetic
from aegis_training.learning.corpus import OUR_TERMS, Source, held_out_of, without, wording

logger = logging.getLogger(__name__)

PASSES = {
    "hatexplain": 1.5, "semeval": 1.1, "civil_comments": 0.8, "wikipedia_talk": 0.25, "davidson": 0.1,
    "paradetox": 0.35, "paradetox_rewrites": 0.2, "paradetox_unrewritable": 0.25, "goemotions": 0.65,
    "edos": 0.3, "convabuse": 1.0, "toxichat": 0.6, "hatemoji": 1.0, "sbic": 0.7,
    "beep": 1.9, "kodoli": 0.55, "hatescore": 0.25, "curse_detection": 0.5, "chatbot_data": 0.5,
    "cold": 1.05, "swsr": 0.2, "kdconv": 0.15,
    "jigsaw": 1.1, "germeval": 0.7, "gahd": 1.6, "mlma": 0.6, "told_br": 0.4, "tupy": 0.3, "offenseval": 0.4,
    "persona_chat": 0.2, "common_voice_ru": 1.5, "common_voice_fr": 0.8, "common_voice_tr": 0.3,
    **{f"common_voice_{code}": 0.55 for code in ("de", "es", "it", "ja", "ko", "pt")},
}  # fmt: skip
# The share of our verdict in a row that we labelled too. GoEmotions has no verdicts of its own.
_OUR_SHARE = {"goemotions": 1.0, "wikipedia_talk": 0.7, "beep": 0.25}
# BEEP is the one Korean set of real comments that, as we do, calls sneering offensive.
# Most sets are mostly toxic, and real traffic is like the harmless ones.
# MLMA's labels are noisy.
_DEV_WEIGHTS = {"beep": 3, "goemotions": 9, "wikipedia_talk": 4, "mlma": 0.2} | {
    f"common_voice_{code}": 3 for code in ("de", "es", "fr", "it", "ja", "pt", "tr")
}
_WRITTEN_PASSES = {"en": 1.2, "ko": 1.3, "zh": 1.2}
_SCARCE_PASSES = 2.0
"""Of our rows in the other languages, which have few."""
_NEWER_FILES = {
    "concerns": 1.5,
    "distress": 2.0,
    "threats": 1.5,
    "mistaken": 1.5,
    "look-alikes": 1.0,
    "encyclopedia": 1.5,
    "everyday": 0.5,
}
"""Further passes over the rows that the base model has not learned from."""
_LONG_COMMENTS = ("wikipedia_talk", "civil_comments", "jigsaw")
_EVERYDAY = ("goemotions", "toxichat", "sbic")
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
    ours = {language: by_split(written(labels / "written" / language)) for language in LANGUAGES}
    held_out = {text for splits in (*public.values(), *ours.values()) for text in held_out_of(splits)}
    held_out |= {wording(case["text"]) for case in json_lines(labels / "cases.jsonl")}

    span_labels = read_span_labels(labels)

    def prepared(name: str, example: Example) -> Example:
        row = span_labels.get(text_hash(example.text))
        example = with_swearing_offensive(with_span_labels(example, row, _OUR_SHARE.get(name, 0.5)) if row else example)
        example = with_concerns_denied(with_categories(example), is_ours=False)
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
    sources += [source for language, splits in ours.items() for source in _written_sources(language, splits)]
    sources = [replace(source, train=without(source.train, held_out)) for source in sources]
    return sources + [replace(source, train=without(source.train, held_out)) for source in _synthetic(sources)]


def _is_instructive(example: Example, span_labels: Container[str]) -> bool:
    """Our labels give the row spans, or it is one of the harmless English rows that were picked for looking toxic."""
    return (bool(example.spans) or example.language == "en") and text_hash(example.text) in span_labels


def _written_sources(language: Language, splits: Splits) -> list[Source]:
    prepared = {
        row.text: with_concerns_denied(with_tight_spans(with_categories(row)), is_ours=True)
        for row in {row.text: row for row in splits["train"] + splits["dev"]}.values()
    }
    train = [prepared[row.text] for row in splits["train"]]
    dev = list({row.text: prepared[row.text] for row in splits["dev"]}.values())
    sources = [
        Source(f"written_{language}", OUR_TERMS, train, dev, _WRITTEN_PASSES.get(language, _SCARCE_PASSES) / FILLINGS)
    ]
    for file, passes in _NEWER_FILES.items():
        if rows := [row for row in train if row.slice.startswith(file)]:
            sources.append(Source(f"written_{language}_{file}", OUR_TERMS, rows, passes=passes / FILLINGS))
    return sources


def _synthetic(sources: list[Source]) -> list[Source]:
    chance = random.Random(0)

    def rows_of(chosen: Iterable[Source]) -> list[Example]:
        return list({example.text: example for source in chosen for example in source.train}.values())

    rows = rows_of(sources)
    harmless = [example for example in rows if example.toxic == 0 and len(example.text) < _SHORT_TEXT]
    harmless = [example for example in harmless if not any(example.concerns.values())]
    listed = [row for language in LANGUAGES for row in synthetic.listed_word_rows(language, harmless, chance)]
    edited = [example for example in rows if example.spans and not example.concern_spans]
    calm = [row for row in rows_of(source for source in sources if source.name in _LONG_COMMENTS) if row.toxic == 0]
    sentences = list(synthetic.sentence_rows(calm))
    real = rows_of(source for source in sources if source.name in (*_LONG_COMMENTS, *_EVERYDAY))
    on_groups = [row for row in (*sentences, *real) if row.toxic == 0 and groups_mentioned(row.text)]
    made = {
        "listed_words": (listed, 0.3),
        "user_names": (synthetic.user_name_rows(harmless, chance), 1.0),
        "sentences": (sentences, 0.2),
        "on_groups": (on_groups, 1.5),
        "sworn": (synthetic.sworn_rows(rows_of(s for s in sources if s.name.startswith("written")), chance), 0.12),
        "rewrites": (synthetic.rewrite_rows(edited), 0.45),
        "masked": (synthetic.masked_rows(edited), 0.08),
    }
    return [
        Source(name, OUR_TERMS, [with_concerns_denied(row, is_ours=False) for row in own], passes=passes)
        for name, (own, passes) in made.items()
    ]
