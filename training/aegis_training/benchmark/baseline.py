"""XLM-R base, in this process. Its weights are random, which changes no timing and needs no download."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from statistics import median
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from transformers import XLMRobertaConfig, XLMRobertaForSequenceClassification

from aegis_detector.model.checkpoint import BUNDLED, Checkpoint
from aegis_detector.model.config import EncoderShape, ModelConfig
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.model.torch_runtime import pad
from aegis_detector.workers import usable_cpus

_NAME = "FacebookAI/xlm-roberta-base"
_CONFIG = XLMRobertaConfig(vocab_size=250_002, max_position_embeddings=514, type_vocab_size=1, layer_norm_eps=1e-5)
_MAX_TOKENS = 512
_BATCH_SIZES = {"cpu": (16, 32), "cuda": (32, 64, 128, 256)}
_PRECISION = {"cpu": torch.float32, "cuda": torch.float16}


class Speed(NamedTuple):
    latency: float
    """Median seconds for one comment."""
    rate: float
    """Comments a second."""


class Baseline:
    def __init__(self, device: str, *, downloads: bool) -> None:
        """Without a download, the tokenizer is ours, which has XLM-R's commonest pieces in lower case."""
        self._tokenizer = (
            Tokenizer.from_pretrained(_NAME) if downloads else Tokenizer.from_file(str(BUNDLED / "tokenizer.json"))
        )
        self._cased: Callable[[str], str] = str if downloads else str.lower
        self._device = device
        self._model: torch.nn.Module = XLMRobertaForSequenceClassification(_CONFIG).eval()

    @torch.inference_mode()
    def in_transformers(self, texts: Sequence[str], *, times_latency: bool = True) -> Speed:
        """The rate is in length-sorted batches of the best size."""
        model, padding = self._model.to(self._device, _PRECISION[self._device]), _CONFIG.pad_token_id or 1

        def seconds(batch: Sequence[str]) -> float:
            started = time.perf_counter()
            ids = pad(self._ids(batch), padding).to(self._device)
            model(ids, ids != padding).logits.cpu()
            return time.perf_counter() - started

        by_length = sorted(texts, key=lambda text: len(self._ids([text])[0]))
        splits = [[by_length[i : i + size] for i in range(0, len(texts), size)] for size in _BATCH_SIZES[self._device]]
        # A GPU is slow the first time that it meets each shape.
        for batch in chain(*splits, ([text] for text in texts)) if self._device == "cuda" else splits[0][:1]:
            seconds(batch)
        batched = min(sum(map(seconds, batches)) for batches in splits)
        return Speed(median(seconds([text]) for text in texts) if times_latency else 0, len(texts) / batched)

    def in_int8(self, *traffics: Sequence[str]) -> list[Speed]:
        """On ONNX Runtime with fused operators, as we run: a lone comment on two cores, and many on one core each."""
        config = ModelConfig(name=_NAME, encoder=EncoderShape.model_validate(_CONFIG.to_dict()), critic_layer=1)
        state = self._model.state_dict()
        weights = {name.replace("roberta.", "encoder.", 1): weight.numpy() for name, weight in state.items()}
        runtime = OnnxRuntime(Checkpoint.quantised(config, "", weights), usable_cpus())

        def seconds(text: str) -> float:
            started = time.perf_counter()
            list(runtime.encode(self._ids([text])))
            return time.perf_counter() - started

        latencies = [median(map(seconds, texts)) for texts in traffics]
        speeds = []
        for texts, latency in zip(traffics, latencies, strict=True):
            started = time.perf_counter()
            with ThreadPoolExecutor(usable_cpus()) as pool:
                list(pool.map(seconds, texts))
            speeds.append(Speed(latency, len(texts) / (time.perf_counter() - started)))
        return speeds

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids[:_MAX_TOKENS] for encoding in self._tokenizer.encode_batch(list(map(self._cased, texts)))]
