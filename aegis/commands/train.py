"""`aegis train`."""

import argparse
from dataclasses import replace
from pathlib import Path

from aegis.commands.flags import Commands
from shared.errors import SetupError


def register(commands: Commands) -> None:
    parser = commands.add_parser("train", help="fine-tune on your own comments, or rebuild the bundled model")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="JSON Lines of text, label and spans")
    parser.add_argument("--output", type=Path, required=True, help="the checkpoint folder; the same command resumes")
    parser.add_argument("--recipe", choices=("fine-tune", "bundled"), default="fine-tune")
    parser.add_argument("--model", type=Path, help="the checkpoint to continue from (the bundled one)")
    parser.add_argument("--data", type=Path, help="the folder of public sets")
    parser.add_argument("--sets", nargs="+", metavar="SET", help="public sets to learn from, by their manifest names")
    parser.add_argument("--labels", type=Path, default=Path("labels"), help="the repository's labels folder (labels)")
    parser.add_argument("--epochs", type=float)
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--learning-rate", type=float)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    bundled = options.recipe == "bundled"
    changes = {n: v for n in ("epochs", "batch_size", "learning_rate") if (v := getattr(options, n)) is not None}
    for name, value in changes.items():
        if not value > 0:
            raise SetupError(f"--{name.replace('_', '-')} must be above 0.")
    if bundled and (options.files or options.model):
        raise SetupError("The bundled recipe learns from the open sets alone. It takes no FILE and no --model.")
    if not (bundled or options.files or options.sets):
        raise SetupError("Name a FILE of your own comments, or public --sets.")
    if (bundled or options.sets) and not options.data:
        raise SetupError("Name the folder of public sets with --data.")
    if (options.output / "model.safetensors").exists():
        raise SetupError(f"{options.output} already holds a checkpoint. Choose another --output.")
    try:
        from detector_service.training import recipes
    except ImportError as error:
        raise SetupError(f"Training needs {error.name}: install the package with its `train` extra.") from error
    if bundled:
        schedule = replace(recipes.BUNDLED_SCHEDULE, **changes)
        checkpoint = recipes.rebuild(options.data, options.labels, options.sets, schedule, options.output)
    else:
        sources = [recipes.platform_source(path) for path in options.files]
        sources += recipes.public_sources(options.data, options.sets) if options.sets else []
        schedule = replace(recipes.FINE_TUNING_SCHEDULE, **changes)
        checkpoint = recipes.fine_tune(options.model, sources, schedule, options.output)
    print(f"Saved {checkpoint.version}. Serve it with: aegis serve --model {options.output}")
