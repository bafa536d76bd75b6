"""`aegis detect` and `aegis detoxify`."""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from contextlib import aclosing

from pydantic import BaseModel, ValidationError

from aegis.commands.flags import Commands, add_settings, settings_from
from shared.encoding import to_json
from shared.errors import InvalidRequestError


def register(commands: Commands) -> None:
    detect = commands.add_parser("detect", help="judge comments, and point to their harmful words")
    detoxify = commands.add_parser("detoxify", help="rewrite comments without their abuse")
    for parser in (detect, detoxify):
        parser.add_argument("texts", nargs="*", metavar="TEXT", help="a comment; by default, all of standard input")
        parser.add_argument("--language", help="a hint: en, ko or zh")
        parser.add_argument("--offsets", help="codepoints or utf16")
        parser.set_defaults(run=run, rewrites=parser is detoxify)
    detoxify.add_argument("--strategy", help="reflect, guided, unguided, edit or cascade")
    detoxify.add_argument("--max-rounds", type=int, help="reflections after the first draft (3)")
    detoxify.add_argument("--timeout-ms", type=int, help="then the best checked result is printed")
    detoxify.add_argument("--trace", action="store_true", help="also print each candidate and why it failed")
    add_settings(detect)
    add_settings(detoxify)


def run(options: argparse.Namespace) -> None:
    """Prints what the API would answer, one line of JSON for each comment."""
    for result in asyncio.run(_results(options, options.texts or [_standard_input()])):
        sys.stdout.buffer.write(to_json(result) + b"\n")


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidRequestError(f"Standard input is not UTF-8 (byte {error.start}).") from None


async def _results(options: argparse.Namespace, texts: Sequence[str]) -> Sequence[BaseModel]:
    from aegis.wiring import build_moderator
    from gateway.wire import DetoxifyOptions

    given = {name: value for name in DetoxifyOptions.model_fields if (value := vars(options).get(name)) is not None}
    try:
        chosen = DetoxifyOptions(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidRequestError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}") from None
    async with aclosing(build_moderator(settings_from(options))) as moderator:
        return await (moderator.detoxify if options.rewrites else moderator.detect)(texts, chosen)
