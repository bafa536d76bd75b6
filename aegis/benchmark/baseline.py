"""XLM-R base in transformers, in this process. Its head is untrained, which changes no timing."""

import time
from collections.abc import Sequence
from statistics import median

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

_NAME = "FacebookAI/xlm-roberta-base"
_BATCH_SIZES = (16, 32)


@torch.inference_mode()
def time_baseline(texts: Sequence[str]) -> tuple[float, float]:
    """Median seconds for one comment, and comments a second in length-sorted batches of the better size."""
    logging.set_verbosity_error()
    tokenizer = AutoTokenizer.from_pretrained(_NAME)
    model = AutoModelForSequenceClassification.from_pretrained(_NAME, dtype=torch.float32).eval()

    def seconds(batch: Sequence[str]) -> float:
        started = time.perf_counter()
        model(**tokenizer(list(batch), padding=True, truncation=True, return_tensors="pt"))
        return time.perf_counter() - started

    by_length = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    seconds(by_length[-max(_BATCH_SIZES) :])
    batched = (sum(seconds(by_length[i : i + size]) for i in range(0, len(texts), size)) for size in _BATCH_SIZES)
    return median(seconds([text]) for text in texts), len(texts) / min(batched)
