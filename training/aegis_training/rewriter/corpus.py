"""The data behind the bundled rewriter: our own labels, on our own comments and on rows of the open sets."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from aegis_detector.rewriter.checkpoint import Verdict
from aegis_shared.errors import SetupError
from aegis_training.data.catalogue import PUBLIC_SETS, by_split
from aegis_training.data.example import Example, text_hash
from aegis_training.data.files import json_lines
from aegis_training.data.fitting import fitted
from aegis_training.data.model_labels import read_span_labels, with_span_labels
from aegis_training.data.rewrites import Comment, judged_comments, written_comments
from aegis_training.data.written import written
from aegis_training.learning.corpus import OUR_TERMS, held_out_of, wording

OPEN_SETS = ("paradetox", "paradetox_unrewritable", "semeval", "beep", "kodoli", "curse_detection", "cold")
TERMS = {name: PUBLIC_SETS[name].licence for name in OPEN_SETS} | {"our labels": OUR_TERMS}
EVALUATION_FILES = ("dev", "test")


def rewriter_sources(data: Path, labels: Path) -> dict[str, list[Comment]]:
    """By names such as `rewrites/en/drafts` and `edits/ko-1`, without any evaluation text."""
    files = sorted(labels.glob("rewrites/*/*.txt"))
    if not files:
        raise SetupError(f"{labels} is not the repository's labels folder. Name that with --labels.")
    public = {name: PUBLIC_SETS[name].read(data) for name in OPEN_SETS}
    languages = sorted({path.parent.name for path in files})
    contrasts = {language: by_split(written(labels / "written" / language)) for language in languages}
    held_out = {text for splits in (*public.values(), *contrasts.values()) for text in held_out_of(splits)}
    held_out |= {wording(case["text"]) for case in json_lines(labels / "cases.jsonl")}

    sources: dict[str, Iterable[Comment]] = {}
    for path in files:
        if path.stem in EVALUATION_FILES:
            held_out |= {wording(comment.text) for comment in written_comments(path)}
        else:
            sources[f"rewrites/{path.parent.name}/{path.stem}"] = map(_with_own_rewrite, written_comments(path))
    for language, splits in contrasts.items():
        sources[f"strays/{language}"] = _strays(
            [c for p in files if p.match(f"{language}/drafts*") for c in written_comments(p)]
        )
        sources[f"written/{language}"] = _comments(splits["train"])
    span_labels = read_span_labels(labels)
    for name, splits in public.items():
        rows = ((example, span_labels.get(text_hash(example.text))) for example in splits["train"])
        sources[f"spans/{name}"] = _comments(with_span_labels(example, row, 1.0) for example, row in rows if row)
    by_hash = {text_hash(e.text): e for splits in (*public.values(), *contrasts.values()) for e in splits["train"]}
    for path in sorted(labels.glob("edits/*.jsonl")):
        sources[f"edits/{path.stem}"] = judged_comments(path, by_hash)
    return {
        name: list({c.text: c for c in comments if wording(c.text) not in held_out}.values())
        for name, comments in sources.items()
    }


def _with_own_rewrite(comment: Comment) -> Comment:
    """It counts as a good draft only beside others, or the judge would learn to trust the labeller's style."""
    if comment.edits and comment.drafts:
        return replace(comment, drafts={comment.rewrite: ("good",), **comment.drafts})
    return comment


def _strays(comments: Sequence[Comment]) -> Iterator[Comment]:
    """Each comment with a draft that is another's, with a sentence too many, or with its end cut off."""
    chance = random.Random(0)
    for comment in comments:
        own, other = (chance.choice(_good_drafts(each)) for each in (comment, chance.choice(comments)))
        faulty: list[tuple[str, tuple[Verdict, ...]]] = [
            (other, ("changed",)),
            (f"{own} {other}", ("changed",)),
            (own[: len(own) // 2], ("broken", "lost")),
        ]
        yield Comment(comment.text, comment.language, drafts=dict([chance.choice(faulty)]))


def _good_drafts(comment: Comment) -> list[str]:
    return [comment.rewrite, *(text for text, verdicts in comment.drafts.items() if verdicts == ("good",))]


def _comments(examples: Iterable[Example]) -> Iterator[Comment]:
    """The detector's rows that can be reworded, and its hateful ones that cannot."""
    for example in examples:
        if example.edits and (edits := fitted(example.text, example.edits)):
            lingers = False if example.label == "offensive" else None
            yield Comment(example.text, example.language, tuple((edit,) for edit in edits), lingers)
        elif example.label == "hate" and example.rewritable == 0:
            yield Comment(example.text, example.language, harm_lingers=True)
