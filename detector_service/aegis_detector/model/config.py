"""A checkpoint's `config.json`, and the tensors that it calls for."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, PositiveInt, model_validator

from aegis_detector.text.windows import CHARACTER_SLOTS
from aegis_shared.languages import LANGUAGES
from aegis_shared.taxonomy import CATEGORIES, LABELS, TAGS, TARGETS, Category, ConcernName, Label, Language, TargetName

FORMAT_VERSION = 2
WORD_TABLE = "embeddings.word_embeddings.weight"
"""Among the encoder's tensors."""

Shapes = dict[str, tuple[int, ...]]


class LayerWidth(BaseModel):
    heads: PositiveInt
    neurons: PositiveInt
    """Of the feed-forward part."""


class EncoderShape(BaseModel):
    """The fields of the transformers configuration that define the encoder, and what pruning has left of it."""

    model_type: Literal["bert", "xlm-roberta"]
    vocab_size: int
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    intermediate_size: int
    max_position_embeddings: int
    type_vocab_size: int
    layer_norm_eps: float
    pad_token_id: int
    pruned_to: tuple[LayerWidth, ...] | None = None

    @property
    def widths(self) -> tuple[LayerWidth, ...]:
        whole = LayerWidth(heads=self.num_attention_heads, neurons=self.intermediate_size)
        return self.pruned_to or (whole,) * self.num_hidden_layers

    @property
    def head_size(self) -> int:
        return self.hidden_size // self.num_attention_heads

    @property
    def first_position(self) -> int:
        return self.pad_token_id + 1 if self.model_type == "xlm-roberta" else 0

    @property
    def tensors(self) -> Shapes:
        width = self.hidden_size
        tables = {"word": self.vocab_size, "position": self.max_position_embeddings, "token_type": self.type_vocab_size}
        shapes: Shapes = {f"embeddings.{name}_embeddings.weight": (rows, width) for name, rows in tables.items()}
        for index, layer in enumerate(self.widths):
            attended = layer.heads * self.head_size
            parts: Shapes = {
                **{f"attention.self.{name}": (attended, width) for name in ("query", "key", "value")},
                "attention.output.dense": (width, attended),
                "attention.output.LayerNorm": (width,),
                "intermediate.dense": (layer.neurons, width),
                "output.dense": (width, layer.neurons),
                "output.LayerNorm": (width,),
            }
            for name, shape in parts.items():
                shapes |= _layer(f"encoder.layer.{index}.{name}", *shape)
        return shapes | _layer("embeddings.LayerNorm", width)


class Calibration(BaseModel):
    """Joins the class head's and the n-gram model's log-odds of toxicity into a probability, for one language."""

    model_config = ConfigDict(allow_inf_nan=False)

    slope: float = 1.0
    ngram_slope: float = 0.0
    intercept: float = 0.0
    window_doubt: float | None = None
    """The log-odds taken from sentences that are harmless alone, and look toxic only together."""

    def log_odds(self, from_encoder: float, from_ngrams: float) -> float:
        return self.slope * from_encoder + self.ngram_slope * from_ngrams + self.intercept


_UNCALIBRATED = Calibration()


class HeadLabels(BaseModel):
    """What each row of a head stands for, in order. The class head's are in `ModelConfig.classes`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    target: tuple[TargetName, ...] = TARGETS
    kind: tuple[Category, ...] = CATEGORIES
    category: tuple[Category, ...] = CATEGORIES
    tag: tuple[str, ...] = TAGS
    concern: tuple[ConcernName, ...] = ()

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.tag != TAGS:
            raise ValueError(f"the decoder reads only the tags {', '.join(TAGS)}, in that order")
        if any(len(set(labels)) < len(labels) for labels in (self.target, self.kind, self.category, self.concern)):
            raise ValueError("a head has a label twice")
        return self


class ModelConfig(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[2] = 2
    name: str
    encoder: EncoderShape
    window_tokens: int = Field(default=128, ge=32)
    critic_layer: int = Field(ge=0)
    languages: tuple[Language, ...] = LANGUAGES
    """Those that it can judge."""
    labels: HeadLabels = HeadLabels()
    language: Language | None = None
    """A detector for one language has the paper's heads alone, and serves beside a general model."""
    classes: dict[str, Label] = {label: label for label in LABELS}
    """The class head's own names, the harmless one first, each with the label that the API gives it."""
    phrases: list[str] | None = None
    """Nothing reads these. They count in the name of a checkpoint that lists them."""
    calibration: dict[Language, Calibration] = {language: Calibration() for language in LANGUAGES}
    concern_limits: dict[ConcernName, FiniteFloat] | None = None
    """The log-odds at which each concern scores 0.5."""
    exit_limits: dict[Literal["toxic"] | ConcernName, FiniteFloat] | None = None
    """A head at the critic's layer foresees the log-odds of toxicity and of each concern. Where all are under these
    limits, the later layers are skipped. A model without that head has None, and one that is not calibrated has {}."""
    threat_allowance: FiniteFloat | None = None
    """Log-odds added to a window that, if it is toxic at all, is a threat. A missed threat costs most."""
    span_confidence: float | None = Field(default=None, gt=0, lt=1)
    """The least probability of a span's surest unit."""
    trained_on: dict[str, str] = {}
    """Each training set and its terms."""

    def calibration_for(self, language: Language) -> Calibration:
        return self.calibration.get(language, _UNCALIBRATED)

    def log_odds(self, language: Language, from_encoder: float, from_ngrams: float, threat: float) -> float:
        """Of a window's score. `threat` is the probability of that kind, if the window is toxic."""
        allowance = (self.threat_allowance or 0.0) * threat
        return self.calibration_for(language).log_odds(from_encoder, from_ngrams) + allowance

    @property
    def heads(self) -> dict[str, tuple[int, int]]:
        """The shape of each head's weights. Those that judge a whole window take its mean and its maximum."""
        width = self.encoder.hidden_size
        papers = {
            "class": (len(self.classes), 2 * width),
            "target": (len(self.labels.target), 2 * width),
            "tag": (CHARACTER_SLOTS * len(TAGS), width),
        }
        ours = {
            "kind": (len(self.labels.kind), 2 * width),
            "rewritable": (1, 2 * width),
            "category": (len(self.labels.category), width),
        }
        if concerns := len(self.labels.concern):
            ours |= {"concern": (concerns, 2 * width), "extent": (concerns, width)}
        if self.exit_limits is not None:
            ours["exit"] = (1 + concerns, 2 * width)
        return papers if self.language else papers | ours

    @property
    def tensors(self) -> Shapes:
        shapes = {f"encoder.{name}": shape for name, shape in self.encoder.tensors.items()}
        for name, shape in self.heads.items():
            shapes |= _layer(f"{name}_head", *shape)
        tags = len(TAGS)
        return shapes | {
            "crf.start_transitions": (tags,),
            "crf.end_transitions": (tags,),
            "crf.transitions": (tags, tags),
        }

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        labels = list(self.classes.values())
        if len(labels) < 2 or labels[0] != "normal" or "normal" in labels[1:]:
            raise ValueError("the first class, and no other, must have the label normal")
        if len(self.encoder.widths) != self.encoder.num_hidden_layers:
            raise ValueError("pruned_to needs one entry for each layer")
        if self.critic_layer > self.encoder.num_hidden_layers:
            raise ValueError("the encoder has no critic_layer")
        if self.exit_limits is not None and not 0 < self.critic_layer < self.encoder.num_hidden_layers:
            raise ValueError("an early exit needs layers before and after the critic_layer")
        if self.exit_limits and self.exit_limits.keys() != {"toxic", *self.labels.concern}:
            raise ValueError("exit_limits needs one limit for toxic, and one for each concern")
        if self.window_tokens > self.encoder.max_position_embeddings - self.encoder.first_position:
            raise ValueError("window_tokens is more than the encoder can read")
        if missing := [language for language in self.languages if language not in self.calibration]:
            raise ValueError(f"there is no calibration for {missing[0]}")
        return self


def _layer(name: str, *shape: int) -> Shapes:
    return {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
