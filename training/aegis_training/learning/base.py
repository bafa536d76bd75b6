"""An untrained checkpoint, from a pretrained encoder with its vocabulary cut to our languages."""

from collections.abc import Sequence

import torch

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import ModelConfig
from aegis_training.data.example import Example
from aegis_training.learning.network import Network
from aegis_training.learning.pretrained import Pretrained
from aegis_training.learning.vocabulary import with_fewer_pieces


def untrained_checkpoint(name: str, encoder_name: str, examples: Sequence[Example], pieces: int) -> Checkpoint:
    torch.manual_seed(0)
    cut = with_fewer_pieces(Pretrained.load(encoder_name), (example.text for example in examples), pieces)
    config = ModelConfig(name=name, encoder=cut.shape, critic_layer=cut.shape.num_hidden_layers // 2)
    network = Network(config)
    network.encoder.load_state_dict(cut.weights)
    return network.to_checkpoint(config, cut.tokenizer_json)
