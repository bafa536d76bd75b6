"""Where one community draws its lines."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from shared.taxonomy import LANGUAGES, Category, Language

Threshold = Annotated[float, Field(gt=0, le=1, strict=True)]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]


class Thresholds(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    review: Threshold | None = None
    block: Threshold | None = None


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    review: Threshold = 0.5
    block: Threshold = 0.95
    en: Thresholds = Thresholds()
    ko: Thresholds = Thresholds()
    zh: Thresholds = Thresholds()
    other_languages: Literal["review", "block", "allow"] = "review"
    allow_categories: tuple[Category, ...] = ()
    allow_words: tuple[Word, ...] = ()
    block_words: tuple[Word, ...] = ()

    def review_from(self, language: Language) -> float:
        return getattr(self, language).review or self.review

    def block_from(self, language: Language) -> float:
        return getattr(self, language).block or self.block

    @property
    def has_word_rules(self) -> bool:
        return bool(self.allow_categories or self.allow_words or self.block_words)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for language in LANGUAGES:
            if self.review_from(language) > self.block_from(language):
                raise ValueError(f"review is above block for {language}")
        if both := {word.lower() for word in self.allow_words} & {word.lower() for word in self.block_words}:
            raise ValueError(f"{min(both)} is both allowed and blocked")
        return self


DEFAULT_POLICY = Policy()
