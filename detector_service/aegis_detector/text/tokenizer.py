"""Cutting a normalised text into the pieces of a `tokenizer.json`.

SentencePiece does the cutting, because the `tokenizers` library needs a kilobyte of memory for each piece.
"""

import json

from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

WORD_MARK = "▁"
SPECIAL_PIECES = 4
OPENING, PADDING, CLOSING, UNKNOWN_PIECE = range(SPECIAL_PIECES)
"""XLM-R's numbers."""


class Tokenizer:
    def __init__(self, tokenizer_json: str) -> None:
        layout = json.loads(tokenizer_json)["model"]
        if (layout["type"], layout.get("unk_id")) != ("Unigram", UNKNOWN_PIECE):
            raise ValueError("tokenizer.json is not of XLM-R's kind.")
        model = ModelProto(normalizer_spec={"add_dummy_prefix": False, "remove_extra_whitespaces": False})
        for piece, score in layout["vocab"]:
            model.pieces.add(piece=piece, score=score)
        # These match no text, so a comment that spells `</s>` is only text.
        for number in range(SPECIAL_PIECES):
            model.pieces[number].type = "UNKNOWN" if number == UNKNOWN_PIECE else "CONTROL"
        self._processor = SentencePieceProcessor(model_proto=model.SerializeToString())

    def __len__(self) -> int:
        return len(self._processor)

    def split(self, normalised: str) -> tuple[list[int], list[str]]:
        """The pieces' numbers and their text, in which a space has become a `WORD_MARK`."""
        pieces: list[str] = self._processor.encode_as_pieces(normalised)
        return self._processor.piece_to_id(pieces), pieces

    def piece(self, number: int) -> str:
        return str(self._processor.id_to_piece(number))
