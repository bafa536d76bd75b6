"""Whole training runs, from data to a checkpoint folder."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from aegis_detector.model.checkpoint import BUNDLED, PROGRESS_FILE, Checkpoint
from aegis_detector.model.ngrams import NGRAM_TENSORS
from aegis_detector.workers import usable_cpus
from aegis_shared.errors import SetupError
from aegis_training.data.catalogue import by_split, public_set
from aegis_training.data.example import hashed_split
from aegis_training.data.listed_words import with_swearing_offensive
from aegis_training.data.platform import read_platform_file
from aegis_training.learning.base import widened
from aegis_training.learning.bundled_corpus import PASSES, bundled_sources
from aegis_training.learning.calibration import calibrated
from aegis_training.learning.corpus import Source, held_out_of, without
from aegis_training.learning.distillation import student_of, unlabelled
from aegis_training.learning.features import Featuriser
from aegis_training.learning.ngrams import with_ngrams
from aegis_training.learning.progress import make_folder
from aegis_training.learning.pruning import pruned
from aegis_training.learning.schedule import OUR_METHOD, Method, Schedule
from aegis_training.learning.thresholds import with_thresholds
from aegis_training.learning.trainer import Trainer
from aegis_training.learning.transitions import fit_transitions

BUNDLED_SCHEDULE = Schedule(epochs=1, batch_size=80, learning_rate=1.3e-4, dropout=0)
BUNDLED_METHOD = Method(head_rate_factor=6, word_rate_factor=4, sparse_words=True)
DISTILLING_SCHEDULE = Schedule(epochs=20, batch_size=768, learning_rate=4e-4, dropout=0)
PRUNING_SCHEDULE = Schedule(epochs=1.3, batch_size=64, learning_rate=1.4e-4, dropout=0, seed=1)
PRUNING_METHOD = Method(head_rate_factor=3, word_rate_factor=3, sparse_words=True, label_weight=1.5)
POLISHING_SCHEDULE = Schedule(epochs=1, batch_size=64, learning_rate=7e-5, dropout=0, seed=2)
FINE_TUNING_SCHEDULE = Schedule(epochs=8, batch_size=16, learning_rate=4e-5, dropout=0)
FINE_TUNING_METHOD = Method(head_rate_factor=1, word_rate_factor=25, rehearses=True, rounds_by_chance=True)

_OTHERS_IN_POLISHING = 0.15
_MIN_ROWS_FOR_DEV = 100
_MIN_ROWS_FOR_TRANSITIONS = 200


def platform_source(path: Path) -> Source:
    """A tenth of the rows is kept aside to report on, and to calibrate on if there are enough."""
    examples = read_platform_file(path)
    dev_share = 0.1 if len(examples) >= _MIN_ROWS_FOR_DEV else 0.0
    splits = by_split((hashed_split(example.text, dev_share), example) for example in examples)
    return Source(path.name, "the platform's own", splits["train"], splits["dev"])


def public_sources(data: Path, names: Sequence[str]) -> list[Source]:
    sources = []
    for name in names:
        entry = public_set(name)
        splits = entry.read(data)
        if not splits["train"]:
            raise SetupError(f"{name} only evaluates: it has no training split.")
        rows = without(map(with_swearing_offensive, splits["train"]), held_out_of(splits))
        sources.append(Source(name, entry.licence, rows, list(map(with_swearing_offensive, splits["dev"]))))
    return sources


def fine_tune(base: Checkpoint, sources: Sequence[Source], schedule: Schedule, output: Path) -> Checkpoint:
    """The early exit goes: a short run cannot teach it the new words, and it would stop before they were read."""
    named = replace(base, config=base.config.model_copy(update={"name": "aegis-tuned", "exit_limits": None}))
    return train(named, sources, schedule, output, FINE_TUNING_METHOD)


def open_sources(data: Path, labels: Path, names: Sequence[str] | None) -> list[Source]:
    return bundled_sources(data, labels, {name: PASSES.get(name, 1.0) for name in names} if names else PASSES)


def rebuild(
    model: Path | None, read_sources: Callable[[], Sequence[Source]], schedule: Schedule, output: Path
) -> Checkpoint:
    earlier, sources = Checkpoint.load(model or BUNDLED), read_sources()
    new_texts = (row.text for source in sources for row in source.train if row.language not in earlier.config.languages)
    learned = trained(widened(earlier, new_texts), sources, schedule, output, BUNDLED_METHOD)
    return saved(with_thresholds(with_ngrams(learned, sources), sources), output)


def set_thresholds(model: Path | None, read_sources: Callable[[], Sequence[Source]], output: Path) -> Checkpoint:
    checkpoint = Checkpoint.load(model or BUNDLED)
    if checkpoint.config.language:
        raise SetupError("A detector for one language has its thresholds set by the paper recipe.")
    make_folder(output)
    return saved(with_thresholds(checkpoint, read_sources()), output)


def distil(
    model: Path | None, layers: int, read_sources: Callable[[], Sequence[Source]], schedule: Schedule, output: Path
) -> Checkpoint:
    """The student gives the teacher's logits, so it keeps its calibration and its CRF."""
    teacher = Checkpoint.load(model or BUNDLED)
    student = student_of(teacher, layers)  # A wrong model or depth shows before the minutes that the sources take.
    learned = trained(student, unlabelled(read_sources()), schedule, output, Method(head_rate_factor=1), teacher)
    return saved(learned, output)


def prune(
    model: Path | None, share: float, read_sources: Callable[[], Sequence[Source]], schedule: Schedule, output: Path
) -> Checkpoint:
    """What is left learns from the whole model and the labels, and then from the whole model alone."""
    teacher = Checkpoint.load(model or BUNDLED)
    if teacher.config.language:
        raise SetupError("Only a model for all languages can be pruned.")
    make_folder(output)
    sources = read_sources()
    stages = output / f"{teacher.version}-at-{share}"
    cut = _stage(stages / "cut", lambda _: pruned(teacher, share, sources))
    mended = _stage(stages / "mended", lambda folder: trained(cut, sources, schedule, folder, PRUNING_METHOD, teacher))
    finished = saved(with_thresholds(polished(mended, teacher, sources, output), sources), output)
    shutil.rmtree(stages)
    return finished


def polished(student: Checkpoint, teacher: Checkpoint, sources: Sequence[Source], output: Path) -> Checkpoint:
    """Mostly on our written rows. They hold the rare harms, which a narrower model is the first to lose."""
    mix = [s if s.name.startswith("written") else replace(s, passes=s.passes * _OTHERS_IN_POLISHING) for s in sources]
    return trained(student, mix, POLISHING_SCHEDULE, output, replace(PRUNING_METHOD, label_weight=0), teacher)


def _stage(folder: Path, make: Callable[[Path], Checkpoint]) -> Checkpoint:
    """The next stage resumes only from the very same weights, which another machine would not make."""
    return Checkpoint.load(folder) if (folder / "model.safetensors").exists() else saved(make(folder), folder)


def trained(
    base: Checkpoint,
    sources: Sequence[Source],
    schedule: Schedule,
    output: Path,
    method: Method = OUR_METHOD,
    teacher: Checkpoint | None = None,
) -> Checkpoint:
    """The same call after an interruption resumes."""
    make_folder(output)
    # On a CPU the loader would only take cores from the arithmetic.
    loader_processes = min(14, usable_cpus() - 1) if torch.cuda.is_available() else 0
    network = Trainer(base, sources, schedule, output / PROGRESS_FILE, method, teacher).run(loader_processes)
    tagged = [example for source in sources for example in source.train if example.spans]
    if len(tagged) >= _MIN_ROWS_FOR_TRANSITIONS:
        fit_transitions(network, Featuriser(base), tagged)
    trained_on = base.config.trained_on | {source.name: source.terms for source in sources}
    config = base.config.model_copy(update={"trained_on": trained_on})
    learned = network.to_checkpoint(config, base.tokenizer_json, by_chance=method.rounds_by_chance)
    ngrams = {name: tensor for name, tensor in base.tensors.items() if name in NGRAM_TENSORS}
    return replace(learned, tensors={**ngrams, **learned.tensors})  # The n-gram model stays as it was.


def saved(checkpoint: Checkpoint, output: Path) -> Checkpoint:
    checkpoint.save(output)
    (output / PROGRESS_FILE).unlink(missing_ok=True)
    return checkpoint


def train(
    base: Checkpoint, sources: Sequence[Source], schedule: Schedule, output: Path, method: Method = OUR_METHOD
) -> Checkpoint:
    return saved(calibrated(trained(base, sources, schedule, output, method), sources), output)
