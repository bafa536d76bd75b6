"""Fitting a pretrained encoder's vocabulary to our languages."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import regex
import torch

from aegis_detector.model.config import WORD_TABLE
from aegis_detector.text.characters import fold
from aegis_detector.text.normalise import normalise
from aegis_detector.text.tokenizer import SPECIAL_PIECES
from aegis_training.learning.pretrained import Piece, Pretrained

_ALWAYS_KEPT = regex.compile(r"[\p{Hangul}\p{Han}\p{Extended_Pictographic}]|^▁?[ -~]?$")
_ENGLISH_PIECE = regex.compile(r"▁?[a-z]+")
_OF_A_SCARCE_SCRIPT = regex.compile(r"▁?[а-яё]+|.*[\p{Hiragana}\p{Katakana}].*")
_IMAGINED_TOKENS, _IMAGINED_SCARCE_TOKENS = 100_000, 700_000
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


def with_restored_pieces(cut: Pretrained, whole: Pretrained, texts: Iterable[str], pieces: int) -> Pretrained:
    """Add the pieces that the texts need. They are folded as our text is, so `Größe` keeps its vector as `große`."""
    known = {piece for piece, _ in cut.pieces}
    spare: dict[str, tuple[int, float]] = {}
    for index, (piece, score) in sorted(enumerate(whole.pieces), key=lambda entry: -entry[1][1]):
        folded = "".join(character if character == "▁" else fold(character) for character in piece)
        if folded and folded not in known:
            spare.setdefault(folded, (index, round(score, 3)))
    offered = [(piece, score) for piece, (_, score) in spare.items()]
    plain = [normalise(text).text for text in set(texts)]
    uses = Counter(cut.with_vocabulary(cut.pieces + offered, torch.empty(0)).pieces_in(plain))

    def expected_uses(place: int) -> float:
        """We have little Russian or Japanese text, so there the pretrained frequencies count for more."""
        piece, score = offered[place]
        imagined = _IMAGINED_SCARCE_TOKENS if _OF_A_SCARCE_SCRIPT.fullmatch(piece) else _IMAGINED_TOKENS
        return uses[len(known) + place] + imagined * math.exp(score)

    added = [offered[place] for place in sorted(range(len(offered)), key=expected_uses)[len(known) - pieces :]]
    vectors = whole.weights[WORD_TABLE][[spare[piece][0] for piece, _ in added]]
    return cut.with_vocabulary(cut.pieces + added, torch.cat([cut.weights[WORD_TABLE], vectors]))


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
