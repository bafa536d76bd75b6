"""Sets whose terms keep them out of shipped weights. They only evaluate."""

import csv
from collections.abc import Iterable
from pathlib import Path

from aegis_shared.edits import merge_ranges
from aegis_training.data.example import Example, MarkedSpan, labelled
from aegis_training.data.files import Rows, document, table


def dynahate(folder: Path) -> Rows:
    for row in table(folder / "db_dev.csv"):
        yield "test", labelled(row["text"], "en", "hate" if row["label"] == "hate" else "normal")


def kmhas(folder: Path) -> Rows:
    for row in table(folder / "kmhas_valid.txt", quoting=csv.QUOTE_NONE):
        yield "test", Example(row["document"], "ko", float(row["label"] != "8"))


def kold(folder: Path) -> Rows:
    for row in document(folder / "gs_kold_test.json"):
        spans = located(row["standard"], (row["OFF_span"] or "").split(", "))
        yield "test", Example(row["standard"], "ko", 1.0, spans=spans)


def offendes(folder: Path) -> Rows:
    """A sample. `NOE` swears without offence, which we call offensive too."""
    for row in table(folder / "test_set.tsv")[::5]:
        yield "test", Example(row["comment"], "es", float(row["label"] != "NO"))


def distorted_toxicity(folder: Path) -> Rows:
    for row in table(folder / "russian_distorted_toxicity.tsv"):
        yield "test", Example(row["comments"], "ru", float(row["toxicity"]))


def appdia(folder: Path) -> Rows:
    for row in table(folder / "original-test.tsv"):
        yield "test", Example(row["offensive-text"], "en", 1.0)


def happy(folder: Path) -> Rows:
    for row in table(folder / "hate_purificate_parallel_dataset.csv"):
        yield "test", Example(row["text"], "ko", 1.0)


def state_toxicn(folder: Path) -> Rows:
    for row in document(folder / "test.json"):
        yield "test", Example(row["content"], "zh", float(row["sen_hate"]), spans=hateful_arguments(row))


def hateful_arguments(row: dict[str, str]) -> tuple[MarkedSpan, ...]:
    hateful = (key.removesuffix("hateful") for key, value in row.items() if key.endswith("hateful") and value == "hate")
    return located(row["content"], (str(row[f"{quadruple}Argument"]) for quadruple in hateful))


def toxirewritecn(folder: Path) -> Rows:
    for row in document(folder / "ToxiRewriteCN.json"):
        yield "test", Example(row["toxic"], "zh", 1.0, spans=located(row["toxic"], row["toxic_words"]))


def located(text: str, words: Iterable[str]) -> tuple[MarkedSpan, ...]:
    """These sets give spans as strings, and no intensity."""
    places = ((text.find(word), word) for word in words if word and word in text)
    ranges = merge_ranges((start, start + len(word)) for start, word in places)
    return tuple(MarkedSpan(start, end, "soft") for start, end in ranges)
