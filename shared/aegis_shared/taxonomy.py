"""The names that AEGIS gives to what it finds. docs/labels.md defines them."""

from typing import Literal, get_args

Language = str
"""A code such as `ko`. Those that we judge each have a folder under `languages`."""
Label = Literal["normal", "offensive", "hate"]
Intensity = Literal["soft", "hard"]
Category = Literal["insult", "profanity", "identity_attack", "threat", "other"]
TargetName = Literal["race", "religion", "gender", "sexuality", "origin", "disability", "age", "politics"]
ConcernName = Literal["self_harm", "doxxing", "sexual"]
Fault = Literal[
    "unfinished", "unchanged", "toxic", "unfaithful", "broken_grammar", "negation_changed", "language_changed",
    "lost_content", "invented_content", "chatter", "meaning_changed", "point_lost",
]  # fmt: skip

LABELS: tuple[Label, ...] = get_args(Label)
CATEGORIES: tuple[Category, ...] = get_args(Category)
TARGETS: tuple[TargetName, ...] = get_args(TargetName)
CONCERNS: tuple[ConcernName, ...] = get_args(ConcernName)
TAGS = ("O", "B-SOFT", "I-SOFT", "B-HARD", "I-HARD")


def intensity_of(category: Category) -> Intensity:
    return "hard" if category in ("identity_attack", "threat") else "soft"
