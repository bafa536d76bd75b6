"""`aegis evaluate`."""

import argparse
import asyncio
import json
from pathlib import Path

from aegis.commands.flags import Commands, add_settings
from aegis_shared.errors import SetupError

_SYSTEMS = (
    "edit", "unguided", "guided", "reflect", "cascade", "copy", "delete", "people", "unrelated", "refusal", "mangled",
)  # fmt: skip


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="measure quality on public sets, or compare two models")
    subjects = ("detector", "concerns", "steadiness", "paper", "rewrites", "everyday", "attributes", "disagreements")
    parser.add_argument("subject", nargs="?", choices=subjects, default="detector")
    parser.add_argument("--data", type=Path, help="the folder of public sets")
    parser.add_argument(
        "--labels",
        type=Path,
        help="the repository's labels folder, for everyday, concerns and the rude rows of GoEmotions",
    )
    parser.add_argument("--sets", nargs="+", metavar="SET", help="by default, every set that is in the folder")
    parser.add_argument("--split", choices=("test", "dev"), default="test", help="tune on dev alone (test)")
    parser.add_argument("--limit", type=int, help="steadiness and rewrites: so many comments from each set, seeded")
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    models = parser.add_argument_group("disagreements")
    models.add_argument("--against", type=Path, help="the checkpoint to compare with --model or the bundled one")
    models.add_argument("--file", type=Path, help="your comments, in a file that `aegis scan` reads")
    models.add_argument("--column", help="the column of comments, where that is not obvious")
    models.add_argument("--encoding", help="such as cp949 or gb18030, where that is unclear")
    rewrites = parser.add_argument_group("rewrites")
    rewrites.add_argument("--output", type=Path, help="a folder for the rewrites and plots; the same command resumes")
    rewrites.add_argument("--systems", nargs="+", choices=_SYSTEMS, help="strategies and baselines")
    rewrites.add_argument(
        "--generator", nargs=2, action="append", default=[], metavar=("URL", "MODEL"), help="repeat to compare LLMs"
    )
    rewrites.add_argument(
        "--outputs",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="another system's JSON Lines of text and rewrite",
    )
    rewrites.add_argument(
        "--measures",
        nargs="+",
        choices=("bertscore", "perplexity", "profanity"),
        default=[],
        help="from outside models",
    )
    rewrites.add_argument(
        "--judge", nargs=2, metavar=("URL", "MODEL"), help="an LLM that rates each rewrite from 1 to 5"
    )
    rewrites.add_argument("--perspective-url", help="a Perspective-style comments:analyze URL, with any key")
    add_settings(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if options.subject == "disagreements":
        from aegis_training.evaluation.compare_models import compare

        asyncio.run(compare(options))
        return
    if not options.data and options.subject not in ("everyday", "concerns"):
        raise SetupError("Name the folder of public sets with --data.")
    if options.limit is not None and options.limit < 1:
        raise SetupError("--limit must be above 0.")
    from aegis_training.evaluation import subjects

    tables = asyncio.run(getattr(subjects, options.subject)(options))
    if options.json:
        print(json.dumps(tables, indent=1))
        return
    for title, measured in tables.items():
        print(title, *(f"  {value:7.3f}  {name}" for name, value in measured.items()), sep="\n")
