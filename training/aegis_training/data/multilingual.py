"""The open sets in Spanish, Portuguese, French, German, Italian, Russian, Turkish and Japanese."""

import csv
from pathlib import Path

from aegis_shared.languages import LANGUAGES
from aegis_shared.taxonomy import Language
from aegis_training.data.example import Split, hashed_split, labelled, rated
from aegis_training.data.files import Rows, lines, table
from aegis_training.data.listed_words import listed_spans
from aegis_training.data.tweets import plain_tweet

_TOXIC_BY_VOTES = (0.0, 0.55, 0.9, 1.0)
_TOLD_HATE = ("homophobia", "racism", "misogyny", "xenophobia")
_SENTENCES_A_FILE = 13_000


def jigsaw(folder: Path) -> Rows:
    for row in table(folder / "validation.csv"):
        text = row["comment_text"]
        yield hashed_split(text, dev=0.1, test=0.1), rated(text, row["lang"], float(row["toxic"]))


def germeval(folder: Path) -> Rows:
    """A fifth of the published test split is our dev split, and the rest trains."""
    for name in ("training", "test"):
        path = folder / f"germeval2018.{name}.txt"
        for row in table(path, fieldnames=["text", "coarse", "fine"], quoting=csv.QUOTE_NONE):
            text, label = plain_tweet(row["text"]), None if row["fine"] == "ABUSE" else "offensive"
            toxic = 0.9 if row["coarse"] == "OFFENSE" else 0.0
            yield hashed_split(text, dev=0.2) if name == "test" else "train", rated(text, "de", toxic, label)


def gahd(folder: Path) -> Rows:
    """A row that is not hate may be rude."""
    for row in table(folder / "gahd.csv"):
        text = row["text"]
        split: Split = "dev" if row["split"] == "dev" else "test" if row["split"] == "test" else "train"
        yield split, rated(text, "de", 0.95, "hate") if row["label"] == "1" else rated(text, "de", 0.08)


def mlma(folder: Path) -> Rows:
    """Its tweets were found by slurs, so even a normal one is in doubt. Those with mixed verdicts are left out."""
    for row in table(folder / "fr_dataset.csv"):
        text, verdicts = plain_tweet(row["tweet"]), set(row["sentiment"].split("_"))
        if verdicts == {"normal"} or not verdicts & {"normal", "fearful"}:
            yield hashed_split(text), rated(text, "fr", 0.3 if "normal" in verdicts else 0.85)


def told_br(folder: Path) -> Rows:
    for row in table(folder / "ToLD-BR.csv"):
        text = plain_tweet(row.pop("text"))
        votes = {kind: int(float(count)) for kind, count in row.items()}
        hate = max(votes[kind] for kind in _TOLD_HATE)
        label = "hate" if hate > 1 else None if hate else "offensive"
        yield hashed_split(text), rated(text, "pt", _TOXIC_BY_VOTES[max(votes.values())], label)


def tupy(folder: Path) -> Rows:
    for row in table(folder / "tupy_dummy_vote.csv"):
        text = plain_tweet(row["text"])
        yield hashed_split(text), rated(text, "pt", 0.95 if "1" in (row["aggressive"], row["hate"]) else 0.1)


def offenseval(folder: Path) -> Rows:
    path = folder / "offenseval-tr-training-v1.tsv"
    for row in table(path, fieldnames=["id", "text", "label"], quoting=csv.QUOTE_NONE):
        text = plain_tweet(row["text"])
        yield hashed_split(text, dev=0.04), rated(text, "tr", 0.9 if row["label"] == "OFF" else 0.0)


def common_voice(folder: Path) -> Rows:
    """Harmless sentences, of which a fixed sample is enough."""
    language = folder.parent.name
    for path in sorted(set(folder.glob("*.txt")) - {folder / "LICENSE.txt", folder / "SOURCE.txt"}):
        texts = lines(path)
        yield from _everyday(texts[:: 1 + len(texts) // _SENTENCES_A_FILE], language)


def persona_chat(folder: Path) -> Rows:
    return _everyday(lines(folder / "utterances.txt"), "ja")


def tatoeba(folder: Path) -> Rows:
    """Everyday sentences, which only evaluate."""
    for language in LANGUAGES:
        for text in lines(path) if (path := folder / f"{language}.txt").exists() else ():
            yield "dev" if hashed_split(text, dev=0.5) == "dev" else "test", labelled(text, language, "normal")


def _everyday(texts: list[str], language: Language) -> Rows:
    for text in dict.fromkeys(texts):
        if not listed_spans(text, language):
            yield hashed_split(text), labelled(text, language, "normal")
