"""The open Chinese sets."""

from dataclasses import replace
from pathlib import Path

from aegis_training.data.example import Example, Split, hashed_split, labelled, only_targets, rated
from aegis_training.data.files import Rows, document, table


def cold(folder: Path) -> Rows:
    """COLD says only whether a comment offends. Its topic does not say that a group is attacked."""
    splits: tuple[Split, ...] = ("train", "dev", "test")
    for split in splits:
        for row in table(folder / f"{split}.csv"):
            toxic = row["label"] == "1"
            targets = {} if toxic else only_targets(())
            yield split, Example(row["TEXT"], "zh", float(toxic), targets=targets, slice=row["topic"])


def swsr(folder: Path) -> Rows:
    """A comment that is not sexist may be rude, and a microaggression may fall short of our criteria."""
    for row in table(folder / "SexComment.csv"):
        text = row["comment_text"]
        if row["label"] == "0":
            example = rated(text, "zh", 0.25)
        elif row["target"] == "G":
            example = replace(rated(text, "zh", 0.85, "hate"), targets=only_targets(["gender"]))
        else:
            example = rated(text, "zh", 0.85)
        yield hashed_split(text), example


def kdconv(folder: Path) -> Rows:
    dialogues = (dialogue for path in sorted(folder.glob("*/*.json")) for dialogue in document(path))
    for text in dict.fromkeys(turn["message"] for dialogue in dialogues for turn in dialogue["messages"]):
        yield hashed_split(text, test=0.1), labelled(text, "zh", "normal")
