"""Cutting a pretrained encoder's vocabulary to our languages."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex
import torch

from aegis_detector.model.config import WORD_TABLE
from aegis_detector.text.characters import fold
from aegis_detector.text.normalise import normalise
from aegis_training.learning.pretrained import SPECIAL_PIECES, Piece, Pretrained

_ALWAYS_KEPT = regex.compile(r"[\p{Hangul}\p{Han}\p{Extended_Pictographic}]|^▁?[ -~]?$")
_ENGLISH_PIECE = regex.compile(r"▁?[a-z]+")
_MIN_NEW_CHARACTER_COUNT = 3
_NEW_PIECE_SCORE = -14.0


def with_fewer_pieces(whole: Pretrained, texts: Iterable[str], pieces: int) -> Pretrained:
    vocabulary, table = whole.pieces, whole.weights[WORD_TABLE]
    plain = [normalise(text).text for text in set(texts)]
    new = _missing_characters(plain, {piece for piece, _ in vocabulary})
    kept = _kept_pieces(vocabulary, Counter(whole.pieces_in(plain)), pieces - len(new))
    fresh = table[whole.layout["model"]["unk_id"]] + 0.5 * table.std() * torch.randn(len(new), table.shape[1])
    return whole.with_vocabulary(
        [(vocabulary[index][0], round(vocabulary[index][1], 3)) for index in kept]
        + [(character, _NEW_PIECE_SCORE) for character in new],
        torch.cat([table[kept], fresh]),
    )


def _missing_characters(texts: Sequence[str], known: set[str]) -> list[str]:
    """Rare syllables and emoji, which abuse favours and the pretrained vocabulary lacks."""
    counts = Counter("".join(texts))
    return sorted(
        character
        for character, count in counts.items()
        if count >= _MIN_NEW_CHARACTER_COUNT and character not in known and _ALWAYS_KEPT.search(character)
        if not character.isspace()
    )


def _kept_pieces(vocabulary: list[Piece], uses: Counter[int], room: int) -> list[int]:
    """Every Hangul, Han and emoji piece, then those that the data uses, then the likeliest Latin ones."""

    def rank(index: int) -> tuple[bool, int, bool, float]:
        piece, score = vocabulary[index]
        reachable = all(fold(character) == character for character in piece.lstrip("▁"))
        always = index < SPECIAL_PIECES or (reachable and bool(_ALWAYS_KEPT.search(piece)))
        return always, uses[index], reachable and bool(_ENGLISH_PIECE.fullmatch(piece)), score

    return sorted(sorted(range(len(vocabulary)), key=rank, reverse=True)[:room])
