"""`aegis scan`."""

import argparse
import asyncio
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from aegis.commands.flags import (
    Commands,
    add_request_options,
    add_settings,
    on_every_cpu,
    request_options,
    settings_from,
)
from aegis.terminal import printable, tell
from aegis_shared.errors import SetupError
from aegis_shared.languages import LANGUAGES

if TYPE_CHECKING:
    from aegis.scan.run import Judge

# A long scan outlasts a restart of its server.
_RESTART_SECONDS = 10
_SHAPING_SETTINGS = {
    "rewriter_model",
    "device",
    "cpu_runtime",
    "critic_model",
    "critic_layer",
    "llm_candidates",
    "generator_url",
}


def register(commands: Commands) -> None:
    parser = commands.add_parser("scan", help="judge or rewrite a file of comments")
    parser.add_argument("file", metavar="FILE", help="csv, tsv, jsonl, json, xlsx, xml or txt, or .gz; - for stdin")
    parser.add_argument("--output", type=Path, required=True, help="csv, xlsx or jsonl; the same command resumes")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    parser.add_argument("--detoxify", action="store_true", help="also rewrite each comment")
    parser.add_argument("--column", help="where the comments are: a name, a.nested.name, or a number if no header")
    parser.add_argument("--encoding", help="such as cp949 or gb18030, where that is unclear")
    parser.add_argument("--format", help="csv, tsv, jsonl, json, xlsx, xml or lines, where the extension does not say")
    parser.add_argument("--url", help="a server to ask; by default, the model runs in this process")
    parser.add_argument("--key", default=os.environ.get("AEGIS_API_KEY"), help="that server's key (AEGIS_API_KEY)")
    add_request_options(parser, ("policy", "language", "strategy"))
    add_settings(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from aegis.requests import REWRITES_A_BATCH
    from aegis.scan.progress import SavedProgress, locked
    from aegis.scan.run import FAILED, Scan, model_behind
    from aegis.tables.reading import format_of, read_rows
    from aegis_gateway.wire import MAX_BATCH_TEXTS

    if options.strategy and not options.detoxify:
        raise SetupError("--strategy needs --detoxify.")
    kind, output = format_of(f"_.{options.format}" if options.format else options.file), options.output
    notes: dict[str, None] = {}
    try:
        with ExitStack() as stack:
            _check_output(options)
            stack.enter_context(locked(output))
            _refuse_to_overwrite(options)
            file = stack.enter_context(_copy_of(options.file, output.parent))
            scan = Scan(
                lambda: read_rows(file, kind, notes.setdefault, options.column, options.encoding),
                output,
                options.detoxify,
                REWRITES_A_BATCH if options.detoxify else MAX_BATCH_TEXTS,
            )
            count, columns = scan.survey()
            for note in notes:
                tell(note)
            judge = _on_a_server(options, stack) if options.url else _in_process(options, stack)
            model = model_behind(judge)
            progress = SavedProgress(output.with_name(output.name + ".partial"), _fingerprint(file, options, model))
            scan.judge(judge, progress, count, model)
            outcomes = scan.write(progress, columns)
            progress.discard()
    except OSError as error:
        raise SetupError(f"{error.filename or output}: {error.strerror}.") from None
    if count and outcomes[FAILED] == count:
        raise SetupError(f"None of the {count:,} rows could be judged. The error column of {output} says why.")
    summary = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common())
    print(printable(f"Wrote {count:,} rows to {output}: {summary or 'the file holds no comments'}."))


@contextmanager
def _copy_of(name: str, folder: Path) -> Iterator[BinaryIO]:
    """The rows are read more than once, and must be the same each time, even if the file is saved again meanwhile."""
    with (
        tempfile.TemporaryFile(dir=folder) as copy,
        nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as source,
    ):
        shutil.copyfileobj(source, copy)
        yield copy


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


def _refuse_to_overwrite(options: argparse.Namespace) -> None:
    if options.output.exists() and options.output.stat().st_size and not options.force:
        raise SetupError(f"{options.output} exists. Choose another --output, or pass --force to replace it.")


def _fingerprint(file: Any, options: argparse.Namespace, model: str) -> str:
    """Of what a result depends on. A server does not tell us its policies or its LLM, so those are not among it."""
    file.seek(0)
    digest, settings = hashlib.file_digest(file, "sha256"), settings_from(options)
    choices = ("detoxify", "column", "encoding", "format", "url", "policy", "language", "strategy")
    policies = settings.policies and settings.policies.read_bytes()
    rewriters = [settings.llm_for(language) for language in LANGUAGES], settings.model_dump(include=_SHAPING_SETTINGS)
    digest.update(
        repr(
            ([vars(options)[name] for name in choices], version("aegis-moderation"), model, rewriters, policies)
        ).encode()
    )
    return digest.hexdigest()


def _on_a_server(options: argparse.Namespace, stack: ExitStack) -> "Judge":
    from aegis.client import Client

    if options.policies or options.model or options.rewriter_model or options.profile:
        raise SetupError(
            "With --url, the server's own models and policies apply. "
            "Leave out --model, --rewriter-model, --profile and --policies."
        )
    client = stack.enter_context(Client(options.url, options.key, connect_timeout=_RESTART_SECONDS))
    chosen = request_options(options)
    many = client.detoxify_many if options.detoxify else client.detect_many
    return lambda texts: many(texts, **chosen.model_dump(exclude_unset=True))


def _in_process(options: argparse.Namespace, stack: ExitStack) -> "Judge":
    from aegis.wiring import build_moderator
    from aegis_gateway.text_length import each_or_failure

    chosen, runner = request_options(options), stack.enter_context(asyncio.Runner())
    moderator = build_moderator(on_every_cpu(settings_from(options)))
    stack.callback(lambda: runner.run(moderator.aclose()))
    moderator.policies.chosen(chosen.policy, "")
    work: Any = moderator.detoxify if options.detoxify else moderator.detect
    return lambda texts: runner.run(each_or_failure(texts, lambda fitting: work(fitting, chosen)))
