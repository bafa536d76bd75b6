"""The encoder in torch, from the same weights, dequantised. Half precision on CUDA."""

from collections.abc import Sequence

import torch
from transformers import AutoConfig, AutoModel, PreTrainedModel

from detector_service.model.checkpoint import Checkpoint, EncoderShape
from detector_service.model.runtime import States

_BATCH_WINDOWS = 128


def empty_encoder(shape: EncoderShape) -> PreTrainedModel:
    encoder: PreTrainedModel = AutoModel.from_config(
        AutoConfig.for_model(**shape.model_dump()), add_pooling_layer=False
    )
    return encoder


def pad(rows: Sequence[Sequence[int]], value: int) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows])


def padding_mask(rows: Sequence[Sequence[int]]) -> torch.Tensor:
    lengths = torch.tensor([len(row) for row in rows])
    return torch.arange(int(lengths.max())) < lengths[:, None]


class TorchRuntime:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._config = checkpoint.config
        self._device = torch.device(device)
        encoder: torch.nn.Module = empty_encoder(checkpoint.config.encoder)
        weights = checkpoint.weights("encoder.")
        encoder.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()})
        precision = torch.float16 if self._device.type == "cuda" else torch.float32
        self._encoder = encoder.to(self._device, precision).eval()

    def encode(self, windows: Sequence[Sequence[int]]) -> list[States]:
        by_length = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        states: dict[int, States] = {}
        for first in range(0, len(windows), _BATCH_WINDOWS):
            batch = by_length[first : first + _BATCH_WINDOWS]
            states.update(zip(batch, self._encode_batch([windows[index] for index in batch]), strict=True))
        return [states[index] for index in range(len(windows))]

    @torch.inference_mode()
    def _encode_batch(self, windows: list[Sequence[int]]) -> list[States]:
        ids = pad(windows, self._config.encoder.pad_token_id).to(self._device)
        mask = padding_mask(windows).to(self._device)
        layers = self._encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        last, middle = (layers[layer].float().cpu().numpy() for layer in (-1, self._config.critic_layer))
        return [States(last[row, : len(ids)], middle[row, : len(ids)]) for row, ids in enumerate(windows)]
