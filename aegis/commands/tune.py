"""`aegis tune`."""

import argparse
import asyncio
from pathlib import Path

from aegis.commands.flags import Commands, add_settings
from aegis_shared.errors import SetupError


def register(commands: Commands) -> None:
    parser = commands.add_parser("tune", help="choose a threshold from your own labelled comments")
    parser.add_argument("file", type=Path, metavar="FILE", help="comments and labels, in any format that scan reads")
    parser.add_argument("--output", type=Path, default=Path("tuned"), help="a folder for the plot and policy (tuned)")
    parser.add_argument("--force", action="store_true", help="replace a policy file that is in that folder")
    wanted = parser.add_mutually_exclusive_group()
    wanted.add_argument("--precision", type=float, help="write a policy under which this share of flags is right")
    wanted.add_argument("--review-load", type=float, help="write a policy that flags at most this share of comments")
    parser.add_argument("--policy", default="default", help="the policy to change, or to add (default)")
    parser.add_argument("--label-column", help="where the labels are, unless under label or toxic")
    parser.add_argument("--toxic-labels", nargs="+", default=[], metavar="LABEL", help="the labels that mean toxic")
    parser.add_argument("--column", help="where the comments are, as for scan")
    parser.add_argument("--encoding", help="the file's encoding, as for scan")
    parser.add_argument("--format", help="the file's format, as for scan")
    add_settings(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from aegis.tune.run import POLICY_FILE, tune

    for flag, share in (("--precision", options.precision), ("--review-load", options.review_load)):
        if share is not None and not 0 < share <= 1:
            raise SetupError(f"{flag} is a share above 0 and up to 1, such as 0.9 for 90%.")
        if share and (options.output / POLICY_FILE).exists() and not options.force:
            raise SetupError(f"{options.output / POLICY_FILE} exists. Choose another --output, or pass --force.")
    try:
        asyncio.run(tune(options))
    except OSError as error:
        raise SetupError(f"{error.filename or options.output}: {error.strerror}.") from None
