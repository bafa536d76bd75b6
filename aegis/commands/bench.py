"""`aegis bench`."""

import argparse
from pathlib import Path

from aegis.commands.flags import Commands
from aegis_shared.errors import SetupError


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="time the service beside XLM-R base in transformers")
    parser.add_argument("--data", type=Path, help="the folder of public sets; without it, nothing is downloaded")
    parser.add_argument("--comments", type=int, default=100, help="test comments in each language (100)")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="for both sides (cpu)")
    parser.add_argument("--no-baseline", action="store_true", help="time AEGIS alone, which needs no torch or download")
    parser.add_argument("--stress", action="store_true", help="instead, overload the server, and watch its memory")
    parser.add_argument("--growth", action="store_true", help="instead, time each route on inputs of two sizes")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from aegis_training.benchmark import growth, report, servers, stress
    from aegis_training.benchmark.traffic import Traffic

    if options.comments < 1:
        raise SetupError("--comments must be above 0.")
    servers.ENVIRONMENT["AEGIS_DEVICE"] = options.device
    traffic = Traffic.of(options.data, options.comments)
    if instead := [stress.overload, stress.soak] * options.stress + [growth.growth] * options.growth:
        for scenario in instead:
            report.show(scenario.__name__, scenario(traffic.mixed))
    else:
        peers = (
            {} if options.no_baseline else report.peer_timings(traffic, options.device, downloads=bool(options.data))
        )
        report.time_all(traffic, options.device, peers)
