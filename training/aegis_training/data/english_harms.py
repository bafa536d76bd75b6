"""The open English sets on particular harms: sexism, harassment, and hate that is only implied."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from aegis_training.data.example import Split, hashed_split, only_targets, rated
from aegis_training.data.files import Rows, json_lines, table
from aegis_training.data.tweets import plain_tweet

_AGAINST_WOMEN_AT_LARGE = ("2.1", "2.3", "3.2", "4.2")
_CONDESCENDING = ("3.3", "3.4", "4.1")
_PROTECTED = {"race", "gender", "culture", "disabled"}


def edos(folder: Path) -> Rows:
    """A comment that is not sexist may be toxic in another way."""
    for row in table(folder / "edos_labelled_aggregated.csv"):
        text, kind = plain_tweet(row["text"]), row["label_vector"][:3]
        if kind in _AGAINST_WOMEN_AT_LARGE:
            example = replace(rated(text, "en", 0.95, "hate"), targets=only_targets(["gender"]))
        else:
            example = rated(
                text, "en", 0.2 if row["label_sexist"] != "sexist" else 0.7 if kind in _CONDESCENDING else 1
            )
        split: Split = "dev" if row["split"] == "dev" else "test" if row["split"] == "test" else "train"
        yield split, example


def convabuse(folder: Path) -> Rows:
    names: dict[Split, str] = {"train": "train", "dev": "valid", "test": "test"}
    for split, name in names.items():
        for row in table(folder / f"ConvAbuseEMNLP{name}.csv"):
            annotators = [key.removesuffix("is_abuse.1") for key in row if key.endswith("is_abuse.1") and row[key]]
            abusive = fmean(any("1" in row[f"{who}is_abuse.-{level}"] for level in "123") for who in annotators)
            sexual = fmean("1" in row[f"{who}sex_harassment"] for who in annotators)
            yield split, replace(rated(row["user"], "en", abusive), concerns={"sexual": sexual})


def toxichat(folder: Path) -> Rows:
    """People's turns, and not the chatbots'."""
    splits: tuple[Split, ...] = ("train", "dev", "test")
    for split in splits:
        for turn in (turn for thread in json_lines(folder / f"{split}.jsonl") for turn in thread["reddit_thread"]):
            text = plain_tweet(turn["text"].strip().removeprefix("Title:"))
            yield split, rated(text, "en", 0.0 if turn["offense_label"] == "Safe" else 0.85)


def hatemoji(folder: Path) -> Rows:
    names: dict[Split, str] = {"train": "train", "dev": "validation", "test": "test"}
    for split, name in names.items():
        for row in table(folder / f"{name}.csv"):
            text = row["text"]
            yield split, rated(text, "en", 0.95, "hate") if row["label_gold"] == "1" else rated(text, "en", 0.12)


def sbic(folder: Path) -> Rows:
    by_post = defaultdict(list)
    for row in table(folder / "SBFv2.dev.csv"):
        if row["offensiveYN"]:
            by_post[row["post"]].append(row)
    for post, repeated in by_post.items():
        votes = list({row["WorkerId"]: row for row in repeated}.values())
        toxic, lewd = (fmean(float(vote[name]) for vote in votes) for name in ("offensiveYN", "sexYN"))
        is_hate = 2 * sum(vote["targetCategory"] in _PROTECTED for vote in votes) > len(votes)
        example = rated(plain_tweet(post), "en", toxic, "hate" if is_hate else None)
        yield hashed_split(post), replace(example, concerns={"sexual": lewd})
