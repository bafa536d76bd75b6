"""`aegis evaluate`."""

import argparse
import asyncio
import json
from contextlib import aclosing
from pathlib import Path

from aegis.commands.flags import Commands, add_settings, settings_from
from shared.errors import SetupError


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="measure the detector on public sets")
    parser.add_argument("--data", type=Path, required=True, help="the folder of public sets")
    parser.add_argument("--sets", nargs="+", metavar="SET", help="by default, every set that is in the folder")
    parser.add_argument("--split", choices=("test", "dev"), default="test", help="tune on dev alone (test)")
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    add_settings(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    figures = asyncio.run(_figures(options))
    if options.json:
        print(json.dumps(figures, indent=1))
        return
    for title, measured in figures.items():
        print(title, *(f"  {value:6.3f}  {name}" for name, value in measured.items()), sep="\n")


async def _figures(options: argparse.Namespace) -> dict[str, dict[str, float]]:
    from aegis.evaluation.detection import measure_set
    from aegis.evaluation.reports import REPORTS
    from aegis.wiring import build_moderator
    from detector_service.data.catalogue import PUBLIC_SETS

    names = options.sets or [name for name in REPORTS if PUBLIC_SETS[name].is_in(options.data)]
    if unknown := set(names) - set(REPORTS):
        raise SetupError(f"There is no report for {', '.join(sorted(unknown))}. Choose from {', '.join(REPORTS)}.")
    if not names:
        raise SetupError(f"{options.data} holds no public set. It should have folders such as open/en/hatexplain.")
    figures = {}
    async with aclosing(build_moderator(settings_from(options, cache_ttl=0))) as moderator:
        for name in names:
            if examples := PUBLIC_SETS[name].read(options.data)[options.split]:
                title = f"{name}, {options.split}, {len(examples):,} rows"
                figures[title] = await measure_set(moderator, name, examples)
            elif options.sets:
                raise SetupError(f"{name} has no {options.split} split.")
    return figures
