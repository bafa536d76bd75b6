"""Plain text for the model, with a map back to the offsets of the text as sent."""

from aegis_detector.text import disguises
from aegis_detector.text.characters import compose_hangul, fold
from aegis_detector.text.vocabulary import Vocabulary, listed_vocabulary
from aegis_shared.mapped_text import MappedText


def normalise(text: str, vocabulary: Vocabulary | None = None) -> MappedText:
    """Disguises are undone for the vocabulary's words: by default, the listed ones."""
    result, vocabulary = _folded(text), vocabulary or listed_vocabulary()
    if not result.text.isascii():
        result = result.edited(compose_hangul(result.text))
        for find_edits in (disguises.lone_flag_letters, disguises.look_alike_letters, disguises.inserted_signs):
            result = result.edited(find_edits(result.text, vocabulary))
    if disguises.LATIN.search(result.text):
        for find_edits in (disguises.spaced_letters, disguises.respelt_words, disguises.typed_in_english):
            result = result.edited(find_edits(result.text, vocabulary))
    result = result.edited(disguises.masks(result.text))
    return result.edited(disguises.long_repeats(result.text))


def _folded(text: str) -> MappedText:
    if text.isascii() and text.isprintable():
        return MappedText.of(text.lower())
    pieces = list(map(fold, text))
    folded = "".join(pieces)
    if len(folded) == len(text) and all(pieces):
        return MappedText(folded, range(len(text)), range(1, len(text) + 1))
    starts = [index for index, piece in enumerate(pieces) for _ in piece]
    return MappedText(folded, starts, [start + 1 for start in starts])
