"""What the detector says of a comment."""

from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel, Field

from aegis_shared.edits import Range, merge_ranges
from aegis_shared.taxonomy import Category, ConcernName, Intensity, Label, TargetName

Action = Literal["allow", "review", "block"]
ACTIONS: tuple[Action, ...] = get_args(Action)
"""From the mildest to the sternest."""


class Target(BaseModel):
    name: TargetName
    score: float


class Span(BaseModel):
    start: int = Field(description="Code points into the text as sent, or UTF-16 units on request.")
    end: int = Field(description="Exclusive.")
    text: str
    intensity: Intensity
    category: Category
    targets: list[TargetName]
    confidence: float
    language: str | None = Field(None, description="Of the words around it. A comment may mix languages.")
    quoted: bool = Field(False, description="The writer reports these words, and does not say them.")
    blocked_word: bool = Field(False, description="The span holds one of the policy's `block_words`.")

    @property
    def harm(self) -> Category:
        """The category that decides what is done. An insult is hard when it is aimed at a group."""
        return "identity_attack" if self.intensity == "hard" and self.category != "threat" else self.category


class Concern(BaseModel):
    name: ConcernName
    score: float
    start: int = Field(description="Counted like a span's.")
    end: int


def places_of_despair(concerns: Iterable[Concern]) -> list[Range]:
    """Where the writer speaks of harming themselves. These words are never flagged or edited."""
    return merge_ranges((concern.start, concern.end) for concern in concerns if concern.name == "self_harm")


class Detection(BaseModel):
    action: Action
    toxic: bool | None = Field(description="Null, like `score` and `label`, for a language that cannot be judged.")
    score: float | None = Field(description="The calibrated probability that the comment is toxic.")
    label: Label | None
    native_label: str | None = Field(description="The checkpoint's own name for the class.")
    language: str
    targets: list[Target]
    model: str
    spans: list[Span] = Field(description="At least one in a toxic comment, and none in any other.")
    concerns: list[Concern] = Field([], description="Harms that need a person, whether or not the comment is toxic.")

    def has_concern(self, name: ConcernName) -> bool:
        return any(concern.name == name for concern in self.concerns)
