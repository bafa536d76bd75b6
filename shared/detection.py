"""What the detector says of a comment."""

from typing import Literal

from pydantic import BaseModel, Field

from shared.taxonomy import Category, Intensity, Label, TargetName

Action = Literal["allow", "review", "block"]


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
