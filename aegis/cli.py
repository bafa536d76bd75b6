"""The `aegis` command."""

import argparse
import os
from collections.abc import Sequence
from importlib.metadata import version

from aegis.commands import bench, data, evaluate, judge, scan, serve, train, tune
from aegis.terminal import tell
from aegis_shared.errors import AegisError


def main(arguments: Sequence[str] | None = None) -> int:
    # The heads' products are tiny, and BLAS threads would only spin on the encoder's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser("aegis", description="Find the abuse in a comment, and rewrite it away.")
    parser.add_argument("--version", action="version", version=version("aegis-moderation"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (serve, judge, scan, tune, data, train, evaluate, bench):
        module.register(commands)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except AegisError as error:
        tell(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
