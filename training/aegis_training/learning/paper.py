"""The paper's recipe: one whole XLM-R or InfoXLM for each language, on that language's set."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import WORD_TABLE, ModelConfig
from aegis_detector.text.normalise import normalise
from aegis_detector.text.tokenizer import SPECIAL_PIECES
from aegis_shared.errors import SetupError
from aegis_shared.taxonomy import Language
from aegis_training.data.catalogue import PAPER_SETS
from aegis_training.data.paper_sets import CLASSES
from aegis_training.learning.calibration import balanced, calibrated
from aegis_training.learning.corpus import Source, held_out_of, without
from aegis_training.learning.network import Network
from aegis_training.learning.pretrained import Pretrained
from aegis_training.learning.recipes import saved, trained
from aegis_training.learning.schedule import Method, Schedule

ENCODER = "FacebookAI/xlm-roberta-base"
SCHEDULES: dict[Language, Schedule] = {
    "en": Schedule(epochs=3, batch_size=8, learning_rate=2e-5),
    "ko": Schedule(epochs=3, batch_size=8, learning_rate=2e-5),
    "zh": Schedule(epochs=4, batch_size=8, learning_rate=2e-5),
}
METHOD = Method(
    augments=False,
    tags_harmless_rows=True,
    toxic_class_weight=1.0,
    head_rate_factor=1.0,
    float16_on_cuda=True,
    patience=3,
)


def paper_source(data: Path, language: Language) -> Source:
    entry = PAPER_SETS[language]
    splits = entry.read(data)
    rows = without(splits["train"], held_out_of(splits))
    if not (rows and splits["dev"]):
        raise SetupError(f"{data / entry.folder} needs both training rows and dev rows.")
    return Source(Path(entry.folder).name, entry.licence, rows, splits["dev"])


def train_detector(encoder: str, language: Language, source: Source, schedule: Schedule, output: Path) -> Checkpoint:
    whole = Pretrained.load(encoder)
    texts = [normalise(example.text).text for example in source.train + source.dev]
    # Two thirds of the weights are word vectors, and those that no row uses would learn nothing but slow every step.
    used = sorted({*range(SPECIAL_PIECES), *whole.pieces_in(texts)})
    pieces, table = whole.pieces, whole.weights[WORD_TABLE]
    cut = whole.with_vocabulary([pieces[index] for index in used], table[used])
    config = ModelConfig(
        name=f"{Path(encoder).name}-{language}",
        encoder=cut.shape,
        critic_layer=cut.shape.num_hidden_layers * 3 // 4,
        languages=(language,),
        language=language,
        classes=CLASSES[language],
    )
    torch.manual_seed(schedule.seed)
    network = Network(config)
    network.encoder.load_state_dict(cut.weights)
    base = Checkpoint(config, cut.tokenizer_json, network.weights(config))
    learned = trained(base, [source], schedule, output, METHOD)
    return saved(calibrated(balanced(_with_whole_vocabulary(learned, whole, used), source.dev), [source]), output)


def _with_whole_vocabulary(learned: Checkpoint, whole: Pretrained, used: Sequence[int]) -> Checkpoint:
    name, table = f"encoder.{WORD_TABLE}", whole.weights[WORD_TABLE].numpy().copy()
    table[used] = learned.dequantised(name)
    config = learned.config.model_copy(update={"encoder": whole.shape})
    restored = Checkpoint.quantised(config, whole.tokenizer_json, {name: table})
    return replace(restored, tensors={**learned.tensors, **restored.tensors})
