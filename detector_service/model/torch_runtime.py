"""The encoder in torch, from the same weights, dequantised. Half precision on CUDA."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future

import torch
from transformers import AutoConfig, AutoModel, PreTrainedModel

from detector_service.model.checkpoint import Checkpoint, EncoderShape
from detector_service.model.runtime import States

_BATCH_WINDOWS = 128

_Job = tuple[Sequence[Sequence[int]], Future[list[States]]]


def empty_encoder(shape: EncoderShape) -> PreTrainedModel:
    # cuDNN plans its attention afresh for every new shape, and comments come in all lengths.
    torch.backends.cuda.enable_cudnn_sdp(False)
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
        self._waiting: deque[_Job] = deque()
        self._in_use = threading.Lock()

    def encode(self, windows: Sequence[Sequence[int]]) -> list[States]:
        """Whichever thread gets the device runs all that is waiting, so batches grow with load and never wait."""
        result: Future[list[States]] = Future()
        self._waiting.append((windows, result))
        with self._in_use:
            if not result.done():
                self._run([self._waiting.popleft() for _ in range(len(self._waiting))])
        return result.result()

    def _run(self, jobs: list[_Job]) -> None:
        try:
            states = iter(self._encode_sorted([window for windows, _ in jobs for window in windows]))
        except Exception as error:
            for _, result in jobs:
                result.set_exception(error)
        else:
            for windows, result in jobs:
                result.set_result([next(states) for _ in windows])

    def _encode_sorted(self, windows: Sequence[Sequence[int]]) -> list[States]:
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
