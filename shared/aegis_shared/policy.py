"""Where one community draws its lines."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from aegis_shared.detection import ACTIONS, Action
from aegis_shared.languages import LANGUAGES
from aegis_shared.masks import PLAIN_MASK, MaskStyle
from aegis_shared.taxonomy import Category, ConcernName, Language

Threshold = Annotated[float, Field(gt=0, le=1, strict=True)]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]

_DEFAULT_BLOCK: dict[Category, float] = {
    "threat": 0.8,
    "identity_attack": 0.9,
    "insult": 0.95,
    "profanity": 0.95,
    "other": 0.95,
}
_DEFAULT_CONCERN_REVIEW = 0.5
_DEFAULT_CONCERN_BLOCK: dict[ConcernName, float] = {"doxxing": 0.9}


class Thresholds(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    review: Threshold | None = None
    block: Threshold | None = None


class CategoryRule(Thresholds):
    highest_action: Action | None = None


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    review: Threshold = 0.5
    block: Threshold | None = None
    languages: dict[Language, Thresholds] = {}
    categories: dict[Category, CategoryRule] = {}
    concerns: dict[ConcernName, CategoryRule] = {}
    other_languages: Action = "review"
    allow_categories: tuple[Category, ...] = ()
    allow_words: tuple[Word, ...] = ()
    block_words: tuple[Word, ...] = ()
    mask: MaskStyle = PLAIN_MASK

    def __hash__(self) -> int:
        """The mappings are left out, because they have no hash."""
        return hash((self.review, self.block, self.allow_categories, self.allow_words, self.block_words))

    def lowest_review(self, language: Language) -> float:
        """Under this score, nothing in the language is flagged."""
        return min([self._review_from(language), *(rule.review for rule in self.categories.values() if rule.review)])

    def action_for(self, category: Category, language: Language, score: float) -> Action:
        """A category's own thresholds come before a language's, and a language's before the general ones."""
        rule = self.categories.get(category, _NO_RULE)
        if rule.highest_action == "allow" or score < (rule.review or self._review_from(language)):
            return "allow"
        block = rule.block or self._block_from(language)
        highest = rule.highest_action or ("review" if category == "profanity" and not block else "block")
        return highest if score >= (block or _DEFAULT_BLOCK[category]) else "review"

    def concern_review(self, name: ConcernName) -> float:
        """Under this score, the concern is not reported. The thresholds of toxicity have no say in it."""
        return self.concerns.get(name, _NO_RULE).review or _DEFAULT_CONCERN_REVIEW

    def concern_action(self, name: ConcernName, score: float) -> Action:
        rule = self.concerns.get(name, _NO_RULE)
        block = rule.block or _DEFAULT_CONCERN_BLOCK.get(name)
        if rule.highest_action == "block" and not block:  # With no score to block from, it always blocks.
            return "block"
        action: Action = "block" if block and score >= block else "review"
        return min(action, rule.highest_action or "block", key=ACTIONS.index)

    @property
    def has_word_rules(self) -> bool:
        has_lists = self.categories or self.allow_categories or self.allow_words or self.block_words
        return bool(has_lists) or self.mask != PLAIN_MASK

    @property
    def excuses_words(self) -> bool:
        """Whether a rude word may be unflagged because this policy lets it pass."""
        is_lenient = any(rule.highest_action == "allow" or rule.review for rule in self.categories.values())
        return is_lenient or bool(self.allow_categories or self.allow_words)

    def _review_from(self, language: Language) -> float:
        return self.languages.get(language, _NO_RULE).review or self.review

    def _block_from(self, language: Language) -> float | None:
        return self.languages.get(language, _NO_RULE).block or self.block

    @model_validator(mode="before")
    @classmethod
    def _gather_languages(cls, fields: Any) -> Any:
        """`ko = {…}` is short for `languages.ko = {…}`."""
        if not isinstance(fields, dict) or not isinstance(languages := fields.get("languages", {}), dict):
            return fields
        short = {code: fields[code] for code in LANGUAGES if code in fields}
        if twice := short.keys() & languages.keys():
            raise ValueError(f"{min(twice)} is set twice")
        return {name: value for name, value in fields.items() if name not in short} | {"languages": languages | short}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if unknown := self.languages.keys() - LANGUAGES:
            raise ValueError(f"{min(unknown)} is not one of the languages {', '.join(LANGUAGES)}")
        for language in LANGUAGES:
            if self._review_from(language) > (self._block_from(language) or 1):
                raise ValueError(f"review is above block for {language}")
        for category, rule in self.categories.items():
            if (rule.review or min(map(self._review_from, LANGUAGES))) > (rule.block or 1):
                raise ValueError(f"review is above block for {category}")
        for name, rule in self.concerns.items():
            if self.concern_review(name) > (rule.block or 1):
                raise ValueError(f"review is above block for {name}")
            if name == "self_harm" and (rule.block or rule.highest_action == "block"):
                raise ValueError("self_harm cannot be blocked: that would silence someone who needs help")
        if both := {word.lower() for word in self.allow_words} & {word.lower() for word in self.block_words}:
            raise ValueError(f"{min(both)} is both allowed and blocked")
        return self


_NO_RULE = CategoryRule()
DEFAULT_POLICY = Policy()
