"""An untrained rewriter, from a pretrained masked language model."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from aegis_detector.model.config import WORD_TABLE
from aegis_detector.rewriter.checkpoint import RewriterConfig
from aegis_detector.rewriter.layout import BLANK
from aegis_shared.taxonomy import Language
from aegis_training.learning.pretrained import REVISIONS, Pretrained
from aegis_training.learning.vocabulary import with_fewer_pieces
from aegis_training.rewriter.network import RewriterNetwork


def untrained_rewriter(
    encoder_name: str, texts: Sequence[str], pieces: int, languages: Sequence[Language]
) -> tuple[RewriterNetwork, str]:
    """With its tokenizer. Only the upper half of its layers learns, which is nearly as good and much quicker."""
    torch.manual_seed(0)
    whole = Pretrained.load(encoder_name)
    revision = REVISIONS.get(encoder_name)
    cut = with_fewer_pieces(whole, texts, pieces)
    config = RewriterConfig(
        name="aegis-rewriter",
        encoder=cut.shape,
        role_layer=cut.shape.num_hidden_layers // 2,
        languages=tuple(languages),
    )
    network = RewriterNetwork(config)
    cut.weights[WORD_TABLE][BLANK] = whole.weights[WORD_TABLE][
        AutoTokenizer.from_pretrained(encoder_name, revision=revision).mask_token_id
    ]
    network.encoder.load_state_dict(cut.weights)

    head = AutoModelForMaskedLM.from_pretrained(encoder_name, revision=revision, dtype=torch.float32).lm_head
    network.guess[0].load_state_dict(head.dense.state_dict())
    network.guess[2].load_state_dict(head.layer_norm.state_dict())
    biases = {piece: bias for (piece, _), bias in zip(whole.pieces, head.bias.tolist(), strict=False)}
    network.piece_bias.data = torch.tensor([biases.get(piece, 0.0) for piece, _ in cut.pieces])
    return network, cut.tokenizer_json
