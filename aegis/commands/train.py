"""`aegis train`."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from aegis.commands.flags import Commands
from aegis.terminal import printable
from aegis_shared.errors import SetupError

_RECIPES = ("fine-tune", "bundled", "thresholds", "distil", "prune", "paper", "rewriter")
_ONLY_FOR = {
    "files": ["fine-tune"],
    "model": ["fine-tune", "bundled", "thresholds", "distil", "prune"],
    "sets": ["fine-tune", "bundled", "thresholds", "distil", "prune"],
    "keep": ["prune"],
    "layers": ["distil"],
    "languages": ["paper"],
    "encoder": ["paper", "rewriter"],
}


def register(commands: Commands) -> None:
    parser = commands.add_parser("train", help="fine-tune on your own comments, or train a model anew")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="JSON Lines of text, label and spans")
    parser.add_argument("--output", type=Path, required=True, help="the checkpoint folder; the same command resumes")
    parser.add_argument("--recipe", choices=_RECIPES, default="fine-tune")
    parser.add_argument("--model", type=Path, help="the checkpoint to continue from (the bundled one)")
    parser.add_argument("--data", type=Path, help="the folder of public sets")
    parser.add_argument("--sets", nargs="+", metavar="SET", help="public sets to learn from, by their manifest names")
    parser.add_argument("--labels", type=Path, default=Path("training/labels"), help="our own labels (training/labels)")
    parser.add_argument("--layers", type=int, help="distil: how many of the model's layers to keep")
    parser.add_argument("--keep", type=float, metavar="SHARE", help="prune: how much of the model's work to keep")
    parser.add_argument("--languages", nargs="+", choices=("en", "ko", "zh"), help="paper: by default, those with data")
    parser.add_argument("--encoder", help="paper and rewriter: a Hub name or folder (FacebookAI/xlm-roberta-base)")
    parser.add_argument("--epochs", type=float)
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--learning-rate", type=float)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from aegis_detector.rewriter.checkpoint import WEIGHTS_FILE

    changes = {n: v for n in ("epochs", "batch_size", "learning_rate") if (v := getattr(options, n)) is not None}
    for name, value in changes.items():
        if not value > 0:
            raise SetupError(f"--{name.replace('_', '-')} must be above 0.")
    _check_sources(options)
    if any((options.output / name).exists() for name in ("model.safetensors", WEIGHTS_FILE)):
        raise SetupError(f"{options.output} already holds a checkpoint. Choose another --output.")
    try:
        from aegis_training.learning import recipes
    except ImportError as error:
        raise SetupError(f"Training needs {error.name}: install the package with its `train` extra.") from error
    open_sources = partial(recipes.open_sources, options.data, options.labels, options.sets)
    if options.recipe == "paper":
        saved = _paper_detectors(options, changes)
    elif options.recipe == "rewriter":
        saved = [_rewriter(options, changes)]
    elif options.recipe == "bundled":
        schedule = replace(recipes.BUNDLED_SCHEDULE, **changes)
        saved = [recipes.rebuild(options.model, open_sources, schedule, options.output).version]
    elif options.recipe == "thresholds":
        saved = [recipes.set_thresholds(options.model, open_sources, options.output).version]
    elif options.recipe == "distil":
        schedule = replace(recipes.DISTILLING_SCHEDULE, **changes)
        saved = [recipes.distil(options.model, options.layers, open_sources, schedule, options.output).version]
    elif options.recipe == "prune":
        schedule = replace(recipes.PRUNING_SCHEDULE, **changes)
        saved = [recipes.prune(options.model, options.keep, open_sources, schedule, options.output).version]
    else:
        saved = [_fine_tuned(options, changes)]
    flag = "--rewriter-model" if options.recipe == "rewriter" else "--model"
    print(f"Saved {' and '.join(saved)}. Serve with: aegis serve {flag} {options.output}")


def _check_sources(options: argparse.Namespace) -> None:
    tunes = options.recipe == "fine-tune"
    for name, takers in _ONLY_FOR.items():
        if getattr(options, name) and options.recipe not in takers:
            raise SetupError(f"The {options.recipe} recipe takes no {'FILE' if name == 'files' else '--' + name}.")
    if options.recipe == "distil" and not options.layers:
        raise SetupError("Say how many layers to keep with --layers.")
    if options.recipe == "prune" and not 0 < (options.keep or 0) < 1:
        raise SetupError("Say how much to keep with --keep, as a share between 0 and 1.")
    if tunes and not (options.files or options.sets):
        raise SetupError("Name a FILE of your own comments, or public --sets.")
    if (not tunes or options.sets) and not options.data:
        raise SetupError("Name the folder of public sets with --data.")


def _fine_tuned(options: argparse.Namespace, changes: dict[str, Any]) -> str:
    from aegis_detector.model.checkpoint import BUNDLED, Checkpoint
    from aegis_training.evaluation.before_and_after import before_and_after
    from aegis_training.learning import recipes

    own = [recipes.platform_source(path) for path in options.files]
    public = recipes.public_sources(options.data, options.sets) if options.sets else []
    base = Checkpoint.load(options.model or BUNDLED)
    tuned = recipes.fine_tune(base, own + public, replace(recipes.FINE_TUNING_SCHEDULE, **changes), options.output)
    for line in before_and_after(base, tuned, own):
        print(printable(line))
    return tuned.version


def _rewriter(options: argparse.Namespace, changes: dict[str, Any]) -> str:
    from aegis_training.rewriter import corpus, recipe

    sources, schedule = corpus.rewriter_sources(options.data, options.labels), replace(recipe.SCHEDULE, **changes)
    encoder = options.encoder or recipe.ENCODER
    return recipe.train_rewriter(sources, corpus.TERMS, schedule, options.output, encoder).config.name


def _paper_detectors(options: argparse.Namespace, changes: dict[str, Any]) -> list[str]:
    from aegis_training.data.catalogue import paper_languages
    from aegis_training.learning import paper

    wanted = options.languages or paper_languages(options.data)
    missing = [language for language in wanted if not (options.output / language / "model.safetensors").exists()]
    if not missing:
        raise SetupError(f"{options.output} already holds {' and '.join(wanted)}. Choose another --output.")
    # All are read first, so that a missing file does not show only after hours.
    sources = {language: paper.paper_source(options.data, language) for language in missing}
    encoder, saved = options.encoder or paper.ENCODER, []
    for language, source in sources.items():
        schedule = replace(paper.SCHEDULES[language], **changes)
        saved.append(paper.train_detector(encoder, language, source, schedule, options.output / language).version)
    return saved
