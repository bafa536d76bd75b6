"""`aegis scan`."""

import argparse
import asyncio
import hashlib
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from aegis.commands.flags import Commands, add_settings, request_options, settings_from
from shared.errors import SetupError

if TYPE_CHECKING:
    from aegis.scan.run import Judge


def register(commands: Commands) -> None:
    parser = commands.add_parser("scan", help="judge or rewrite a file of comments")
    parser.add_argument("file", metavar="FILE", help="csv, tsv, jsonl, json, xlsx or txt; - for standard input")
    parser.add_argument("--output", type=Path, required=True, help="csv, xlsx or jsonl; the same command resumes")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    parser.add_argument("--detoxify", action="store_true", help="also rewrite each comment")
    parser.add_argument("--column", help="the column of comments, where that is not obvious")
    parser.add_argument("--encoding", help="such as cp949 or gb18030, where that is unclear")
    parser.add_argument("--format", help="csv, tsv, jsonl, json, xlsx or lines, where the extension does not say")
    parser.add_argument("--url", help="a server to ask; by default, the model runs in this process")
    parser.add_argument("--key", default=os.environ.get("AEGIS_API_KEY"), help="that server's key (AEGIS_API_KEY)")
    parser.add_argument("--policy", help="a policy's name")
    parser.add_argument("--language", help="a hint: en, ko or zh")
    parser.add_argument("--strategy", help="with --detoxify: reflect, guided, unguided, edit or cascade")
    add_settings(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from aegis.client import REWRITES_A_BATCH
    from aegis.scan.journal import Journal
    from aegis.scan.run import Scan
    from gateway.tables.reading import format_of, read_rows
    from gateway.wire import MAX_BATCH_TEXTS

    if options.strategy and not options.detoxify:
        raise SetupError("--strategy needs --detoxify.")
    kind, output = format_of(f"_.{options.format}" if options.format else options.file), options.output
    try:
        with ExitStack() as stack:
            file = _opened(options.file, stack)
            _check_output(options)
            batch_rows = REWRITES_A_BATCH if options.detoxify else MAX_BATCH_TEXTS
            scan = Scan(
                lambda: read_rows(file, kind, options.column, options.encoding), output, options.detoxify, batch_rows
            )
            count, columns = scan.survey()
            judge = _on_a_server(options, stack) if options.url else _in_process(options, stack)
            journal = Journal(output.with_name(output.name + ".partial"), _fingerprint(file, options))
            scan.judge(judge, journal, count)
            outcomes = scan.write(journal, columns)
            journal.discard()
    except OSError as error:
        raise SetupError(f"{error.filename or output}: {error.strerror}.") from None
    summary = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common())
    print(f"Wrote {count:,} rows to {output}: {summary or 'the file holds no comments'}.")


def _opened(name: str, stack: ExitStack) -> BinaryIO:
    """The rows are read more than once, so a pipe is spooled to disk."""
    source = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))  # noqa: SIM115
    if name != "-" and source.seekable():
        return source
    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(source, spool)
    return spool


def _check_output(options: argparse.Namespace) -> None:
    from aegis.scan.writing import WRITERS

    output: Path = options.output
    source = os.fstat(0) if options.file == "-" else Path(options.file).stat()
    if output.exists() and os.path.samestat(source, output.stat()):
        raise SetupError("--output is the input, which is never overwritten.")
    if output.suffix.lower() not in WRITERS or output.is_dir():
        raise SetupError(f"--output must be a file that ends in {', '.join(WRITERS)}.")
    if not output.parent.is_dir():
        raise SetupError(f"--output: there is no folder {output.parent}.")
    if output.exists() and output.stat().st_size and not options.force:
        raise SetupError(f"{output} exists. Choose another --output, or pass --force to replace it.")


def _fingerprint(file: Any, options: argparse.Namespace) -> str:
    file.seek(0)
    digest, settings = hashlib.file_digest(file, "sha256"), settings_from(options)
    choices = ("detoxify", "column", "encoding", "format", "url", "policy", "language", "strategy")
    policies = settings.policies and settings.policies.read_bytes()
    digest.update(
        repr(([vars(options)[name] for name in choices], settings.model, settings.llm_url, policies)).encode()
    )
    if settings.profile != "default":
        digest.update(settings.profile.encode())
    return digest.hexdigest()


def _on_a_server(options: argparse.Namespace, stack: ExitStack) -> "Judge":
    from aegis.client import Client

    if options.policies or options.model or options.profile:
        raise SetupError(
            "With --url, the server's own model and policies apply. Leave out --model, --profile and --policies."
        )
    client, chosen = stack.enter_context(Client(options.url, options.key)), request_options(options)
    many = client.detoxify_many if options.detoxify else client.detect_many
    return lambda texts: many(texts, **chosen.model_dump(exclude_unset=True))


def _in_process(options: argparse.Namespace, stack: ExitStack) -> "Judge":
    from aegis.wiring import build_moderator
    from gateway.moderator import each_or_failure

    chosen, runner = request_options(options), stack.enter_context(asyncio.Runner())
    moderator = build_moderator(settings_from(options))
    stack.callback(lambda: runner.run(moderator.aclose()))
    moderator.policies.chosen(chosen.policy, "")
    work: Any = moderator.detoxify if options.detoxify else moderator.detect
    return lambda texts: runner.run(each_or_failure(texts, lambda fitting: work(fitting, chosen)))
