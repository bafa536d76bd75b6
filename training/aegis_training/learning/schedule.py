"""The settings of a training run."""

from dataclasses import dataclass

_WARM_UP = 0.06


@dataclass(frozen=True)
class Schedule:
    epochs: float
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.01
    dropout: float = 0.1
    """On a CPU, any at all takes half as long again."""
    adversarial_step: float = 0.0
    """Also learn from each row's word embeddings pushed this far the way that hurts most. Doubles the time."""
    seed: int = 0


@dataclass(frozen=True)
class Method:
    """Where our way of training and the paper's part. The defaults are ours."""

    augments: bool = True
    tags_harmless_rows: bool = False
    """Spans are reported only in toxic text, so harmless rows mostly teach the tags timidity."""
    toxic_class_weight: float = 2.0
    """Of telling the toxic classes apart. At 1, the class loss is plain cross-entropy."""
    head_rate_factor: float = 10.0
    word_rate_factor: float = 1.0
    """A word's vector changes only the comments that hold the word, so it can learn fast without harming others."""
    sparse_words: bool = False
    """Step only the vectors of a batch's own words. On a CPU, stepping all of them takes a third of the time."""
    float16_on_cuda: bool = False
    """Otherwise bfloat16."""
    rehearses: bool = False
    """Hold the network to what it said at the start about other comments."""
    label_weight: float = 0.0
    """Of the rows' own labels, where there is a teacher."""
    rounds_by_chance: bool = False
    """For a short run, whose small changes plain rounding would undo."""
    patience: int | None = None
    """Keep the epoch with the best dev span F1, and stop after so many without a better. Otherwise, average weights."""


OUR_METHOD = Method()


def rate_factor(step: int, total: int) -> float:
    """The learning rate rises in a straight line, and then falls in one to nothing."""
    return min(1.0, (step + 1) / (_WARM_UP * total), (total - step) / ((1 - _WARM_UP) * total))
