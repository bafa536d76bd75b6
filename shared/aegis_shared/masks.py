"""How a policy has its masks written."""

from functools import cached_property
from typing import Annotated, Literal

import regex
from pydantic import BaseModel, ConfigDict, Field, field_validator

from aegis_shared.edits import MASK, Range

# Markup, and signs that people spell words with, cannot be read as masks.
_USABLE = regex.compile(r"(?![-+<>&\[\]_~|`\\\"'@$!\p{Extended_Pictographic}])[\p{P}\p{S}]")
# One star or two would be Markdown.
_SHORTEST, _LONGEST = len(MASK), 20


class MaskStyle(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    character: str = MASK[0]
    length: Annotated[int, Field(ge=_SHORTEST, le=_LONGEST, strict=True)] | Literal["word"] = len(MASK)
    keep_first_letter: bool = False

    def over(self, hidden: str) -> str:
        """The mask for these words."""
        letters = regex.findall(r"\X", hidden.strip())
        kept = letters[:1] if self.keep_first_letter and len(letters) > 1 and letters[0].isalpha() else []
        count = min(max(_SHORTEST, len(letters) - len(kept)), _LONGEST) if self.length == "word" else self.length
        return "".join(kept) + self.character * count

    def found_in(self, text: str) -> list[Range]:
        """Without their first letters. `f***ing` holds no mask."""
        return [mask.span() for mask in self._pattern.finditer(text)] if self != PLAIN_MASK else []

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        sign, letters_before = regex.escape(self.character), 1 + self.keep_first_letter
        return regex.compile(rf"(?<!{sign}|\p{{Latin}}{{{letters_before}}}){sign}{{{_SHORTEST},}}+(?![\p{{Latin}}\d])")

    @field_validator("character")
    @classmethod
    def _is_usable(cls, character: str) -> str:
        if not _USABLE.fullmatch(character):
            raise ValueError("must be one sign, such as # or █, and not an emoji, a quotation mark, markup, $, @ or !")
        return character


PLAIN_MASK = MaskStyle()
