"""The data behind the bundled model: open sets and our own labels, without any evaluation text."""

import logging
import random
from dataclasses import replace
from pathlib import Path

from detector_service.data.catalogue import PUBLIC_SETS, by_split, public_set
from detector_service.data.example import Example, text_hash
from detector_service.data.files import json_lines
from detector_service.data.listed_words import with_swearing_offensive
from detector_service.data.model_labels import read_span_labels, with_span_labels
from detector_service.data.written import FILLINGS, written
from detector_service.training import synthetic
from detector_service.training.corpus import Source, without, wording
from shared.errors import SetupError
from shared.taxonomy import LANGUAGES

logger = logging.getLogger(__name__)

PASSES = {
    "hatexplain": 1.5, "semeval": 1.0, "civil_comments": 1.3, "wikipedia_talk": 0.4, "davidson": 0.3,
    "paradetox": 0.8, "paradetox_rewrites": 0.4, "paradetox_unrewritable": 0.5, "goemotions": 0.4,
    "beep": 2.0, "kodoli": 0.6, "hatescore": 0.3, "curse_detection": 0.7, "chatbot_data": 0.3,
    "cold": 1.0, "kdconv": 0.3,
}  # fmt: skip
_OUR_TERMS = "Apache-2.0, model-labelled"
_WRITTEN_PASSES = 2.5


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
    held_out = {
        wording(example.text)
        for splits in (*public.values(), *ours.values())
        for example in splits["dev"] + splits["test"]
    }
    held_out |= {wording(case["text"]) for case in json_lines(labels / "cases.jsonl")}

    span_labels = read_span_labels(labels)

    def prepared(example: Example) -> Example:
        row = span_labels.get(text_hash(example.text))
        return with_span_labels(example, row) if row else with_swearing_offensive(example)

    sources = [
        Source(
            name, PUBLIC_SETS[name].licence, [prepared(e) for e in public[name]["train"]], public[name]["dev"], count
        )
        for name, count in passes.items()
    ]
    relabelled = [e for source in sources for e in source.train if text_hash(e.text) in span_labels]
    sources.append(Source("span_labels", _OUR_TERMS, relabelled))
    sources += [
        Source(
            name,
            _OUR_TERMS,
            splits["train"],
            list({e.text: e for e in splits["dev"]}.values()),
            _WRITTEN_PASSES / FILLINGS,
        )
        for name, splits in ours.items()
    ]
    sources = [replace(source, train=without(source.train, held_out)) for source in sources]
    return sources + [replace(source, train=without(source.train, held_out)) for source in _synthetic(sources)]


def _synthetic(sources: list[Source]) -> list[Source]:
    chance = random.Random(0)
    rows = list({example.text: example for source in sources for example in source.train}.values())
    fluent = [example for example in rows if example.fluent == 1 and example.toxic == 0 and len(example.text) < 90]
    listed = [row for language in LANGUAGES for row in synthetic.listed_word_rows(language, fluent, chance)]
    # ParaDetox brings its own rewrites.
    rewritten = [example for example in rows if example.spans]
    return [
        Source("listed_words", _OUR_TERMS, listed, passes=0.4),
        Source("rewrites", _OUR_TERMS, list(synthetic.rewrite_rows(rewritten)), passes=0.7),
        Source("masked", _OUR_TERMS, list(synthetic.masked_rows(rewritten)), passes=0.15),
        Source("broken_edits", _OUR_TERMS, list(synthetic.broken_edit_rows(rows, chance)), passes=0.5),
        Source(
            "mangled",
            _OUR_TERMS,
            list(synthetic.mangled_rows(chance.sample(fluent, len(fluent) // 5), chance)),
            passes=0.4,
        ),
    ]
