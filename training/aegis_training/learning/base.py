"""The checkpoint that the bundled recipe starts from: an earlier one, made ready for more languages and harms."""

from collections.abc import Iterable

import torch

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import WORD_TABLE, Calibration
from aegis_shared.errors import SetupError
from aegis_shared.languages import LANGUAGES
from aegis_shared.taxonomy import CONCERNS
from aegis_training.learning.distillation import with_layers_spread
from aegis_training.learning.pretrained import Pretrained
from aegis_training.learning.vocabulary import with_restored_pieces

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PIECES = 105_000
_EXIT_LAYER = 3
_PRETRAINED_SHARE = 0.4


def widened(earlier: Checkpoint, texts: Iterable[str]) -> Checkpoint:
    """With the pieces that the texts need, and a place for concerns and an early exit. A wide one stays as it is."""
    if set(earlier.config.languages) >= set(LANGUAGES):
        return earlier
    whole, own = Pretrained.load(ENCODER), Pretrained.of(earlier)
    if earlier.config.language or own.shape.hidden_size != whole.shape.hidden_size:
        raise SetupError(f"The bundled recipe continues only from a general model that was made from {ENCODER}.")
    encoder = with_restored_pieces(_drawn_back(own, whole), whole, texts, max(PIECES, len(own.pieces)))
    changes = {
        "encoder": encoder.shape,
        "languages": LANGUAGES,
        "labels": earlier.config.labels.model_copy(update={"concern": CONCERNS}),
        "calibration": dict.fromkeys(LANGUAGES, Calibration()),
        "critic_layer": min(_EXIT_LAYER, earlier.config.critic_layer),
        "exit_limits": {},
        "phrases": None,
    }
    config = earlier.config.model_copy(update=changes)
    weights = earlier.weights() | {f"encoder.{name}": weight.numpy() for name, weight in encoder.weights.items()}
    return Checkpoint(
        config, encoder.tokenizer_json, {name: weights[name] for name in config.tensors if name in weights}
    )


def _drawn_back(own: Pretrained, whole: Pretrained) -> Pretrained:
    """Training on a few languages unlearns the others. Going part of the way back restores them, and costs little."""
    pretrained = with_layers_spread(whole.weights, whole.shape.num_hidden_layers, own.shape.num_hidden_layers)
    places, table = {piece: place for place, (piece, _) in enumerate(whole.pieces)}, whole.weights[WORD_TABLE]
    pairs = zip(own.pieces, own.weights[WORD_TABLE], strict=True)
    pretrained[WORD_TABLE] = torch.stack([table[places[p]] if p in places else vector for (p, _), vector in pairs])
    weights = {name: weight.lerp(pretrained[name], _PRETRAINED_SHARE) for name, weight in own.weights.items()}
    return Pretrained(own.shape, own.layout, weights)
