"""XLM-R base, in this process. Its weights are random, which changes no timing and needs no download."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import torch
from tokenizers import Tokenizer
from transformers import XLMRobertaConfig, XLMRobertaForSequenceClassification

from aegis_detector.model.checkpoint import BUNDLED, Checkpoint
from aegis_detector.model.config import EncoderShape, ModelConfig
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.model.torch_runtime import pad
from aegis_detector.workers import usable_cpus
from aegis_training.benchmark.measures import seconds

_NAME = "FacebookAI/xlm-roberta-base"
_CONFIG = XLMRobertaConfig(vocab_size=250_002, max_position_embeddings=514, type_vocab_size=1, layer_norm_eps=1e-5)
_MAX_TOKENS = 512
_BATCH_SIZES = {"cpu": (16, 32), "cuda": (32, 64, 128, 256)}
_PRECISION = {"cpu": torch.float32, "cuda": torch.float16}


class Peer(ABC):
    def __init__(self, *, downloads: bool) -> None:
        """Without a download, the tokenizer is ours, which has XLM-R's commonest pieces in lower case."""
        self._tokenizer = (
            Tokenizer.from_pretrained(_NAME) if downloads else Tokenizer.from_file(str(BUNDLED / "tokenizer.json"))
        )
        self._cased: Callable[[str], str] = str if downloads else str.lower

    @abstractmethod
    def milliseconds(self, texts: Sequence[str]) -> float:
        """The median for one comment."""

    @abstractmethod
    def rate(self, texts: Sequence[str]) -> float:
        """Comments a second."""

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids[:_MAX_TOKENS] for encoding in self._tokenizer.encode_batch(list(map(self._cased, texts)))]


class InTransformers(Peer):
    def __init__(self, device: str, *, downloads: bool) -> None:
        super().__init__(downloads=downloads)
        self._device = device
        model: torch.nn.Module = XLMRobertaForSequenceClassification(_CONFIG)
        self._model = model.eval().to(device, _PRECISION[device])

    def milliseconds(self, texts: Sequence[str]) -> float:
        return 1000 * median(self._seconds([[text] for text in texts]))

    def rate(self, texts: Sequence[str]) -> float:
        """In length-sorted batches of the best size."""
        by_length = sorted(texts, key=lambda text: len(self._ids([text])[0]))
        splits = [[by_length[i : i + size] for i in range(0, len(texts), size)] for size in _BATCH_SIZES[self._device]]
        return len(texts) / min(sum(self._seconds(batches)) for batches in splits)

    def _seconds(self, batches: Sequence[Sequence[str]]) -> list[float]:
        # A GPU is slow the first time that it meets each shape.
        for batch in batches if self._device == "cuda" else batches[:1]:
            self._judge(batch)
        return [seconds(self._judge, batch) for batch in batches]

    @torch.inference_mode()
    def _judge(self, batch: Sequence[str]) -> None:
        padding = _CONFIG.pad_token_id or 1
        ids = pad(self._ids(batch), padding).to(self._device)
        self._model(ids, ids != padding).logits.cpu()


class InInt8(Peer):
    """On ONNX Runtime with fused operators, as we run: a lone comment on two cores, and many on one core each."""

    def __init__(self, *, downloads: bool) -> None:
        super().__init__(downloads=downloads)
        config = ModelConfig(name=_NAME, encoder=EncoderShape.model_validate(_CONFIG.to_dict()), critic_layer=1)
        state = XLMRobertaForSequenceClassification(_CONFIG).state_dict()
        weights = {name.replace("roberta.", "encoder.", 1): weight.numpy() for name, weight in state.items()}
        self._runtime = OnnxRuntime(Checkpoint.quantised(config, "", weights), usable_cpus())

    def milliseconds(self, texts: Sequence[str]) -> float:
        return 1000 * median(seconds(self._judge, text) for text in texts)

    def rate(self, texts: Sequence[str]) -> float:
        with ThreadPoolExecutor(usable_cpus()) as pool:
            return len(texts) / seconds(lambda: list(pool.map(self._judge, texts)))

    def _judge(self, text: str) -> None:
        list(self._runtime.encode(self._ids([text])))
