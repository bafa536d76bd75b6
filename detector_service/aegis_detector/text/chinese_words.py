"""Where the words of a Chinese text end, which no space shows."""

import re
from functools import cached_property
from importlib import import_module
from itertools import accumulate
from typing import Any

_BETWEEN_HAN = re.compile("[一-鿿]{2}")


def _dictionary() -> Any:
    """It takes 40 MB, which only a policy with Chinese words should pay."""
    return import_module("rjieba")


class ChineseWords:
    def __init__(self, text: str) -> None:
        self._text = text

    def rules_out(self, word: str, edge: int) -> bool:
        """Whether this edge of the word lies inside another. Of a word that it lacks, the dictionary cannot tell."""
        is_in_chinese = edge > 0 and _BETWEEN_HAN.match(self._text, edge - 1)
        return bool(is_in_chinese and _dictionary().has_word(word) and edge not in self._ends)

    @cached_property
    def _ends(self) -> frozenset[int]:
        return frozenset(accumulate(map(len, _dictionary().cut(self._text, False))))
