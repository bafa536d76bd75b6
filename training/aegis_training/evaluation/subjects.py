"""What `aegis evaluate` can measure on labelled comments. Each subject gives tables of figures."""

import argparse
import random
from collections.abc import Mapping
from contextlib import aclosing
from functools import partial
from pathlib import Path

from aegis.commands.flags import settings_from
from aegis.wiring import build_detector, build_generator, build_moderator
from aegis_gateway.admission.moderator import Moderator
from aegis_gateway.pipeline import Pipeline
from aegis_gateway.wire import DetoxifyOptions
from aegis_shared.encoding import to_json
from aegis_shared.errors import SetupError
from aegis_training.data.catalogue import PAPER_SETS, PUBLIC_SETS, PublicSet, by_split
from aegis_training.data.model_labels import judged_harmless
from aegis_training.data.rewrites import written_comments
from aegis_training.data.written import written
from aegis_training.evaluation import reports
from aegis_training.evaluation.attributes import measure_attributes
from aegis_training.evaluation.detection import detect_all, measure_set
from aegis_training.evaluation.reports import REPORTS
from aegis_training.evaluation.rewrites.everyday import critic_shares, status_shares
from aegis_training.evaluation.steadiness import measure_steadiness
from aegis_training.evaluation.tagging import paper_measures

_STEADINESS_SETS = ("hatexplain", "civil_comments", "beep", "cold")
_STEADINESS_ROWS = 800
_ON_CONCERNS = ("concerns", "distress")

Tables = dict[str, dict[str, float]]


def _chosen_sets(options: argparse.Namespace, known: Mapping[str, PublicSet]) -> list[str]:
    names = options.sets or [name for name, entry in known.items() if entry.is_in(options.data)]
    if unknown := set(names) - set(known):
        raise SetupError(f"There is no such report for {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    if not names:
        raise SetupError(f"{options.data} holds no public set. It should have folders such as open/en/hatexplain.")
    return names


def _uncached_moderator(options: argparse.Namespace) -> aclosing[Moderator]:
    return aclosing(build_moderator(settings_from(options, cache_ttl=0)))


async def detector(options: argparse.Namespace) -> Tables:
    names, tables = _chosen_sets(options, {name: PUBLIC_SETS[name] for name in REPORTS}), {}
    async with _uncached_moderator(options) as moderator:
        for name in names:
            if examples := PUBLIC_SETS[name].read(options.data)[options.split]:
                tables[f"{name}, {options.split}, {len(examples):,} rows"] = await measure_set(
                    moderator, name, examples
                )
                if name == "goemotions" and options.labels:
                    harmless = judged_harmless(examples, options.labels)
                    title = f"{name}, {options.split}, {len(harmless):,} rows model-labelled harmless"
                    tables[title] = await measure_set(moderator, name, harmless)
            elif options.sets:
                raise SetupError(f"{name} has no {options.split} split.")
    return tables


async def concerns(options: argparse.Namespace) -> Tables:
    """On the dev rows of our written files on those harms, half of which are look-alikes."""
    if not (options.labels and (folders := sorted(options.labels.glob("written/*/")))):
        raise SetupError("Name the repository's labels folder with --labels.")
    rows = (row for folder in folders for row in by_split(written(folder))["dev"] if row.slice.startswith(_ON_CONCERNS))
    examples = list({row.text: row for row in rows}.values())
    async with _uncached_moderator(options) as moderator:
        detections = await detect_all(moderator, "concerns", [example.text for example in examples])
    return {f"written, dev, {len(examples):,} rows": reports.concerns(list(zip(examples, detections, strict=True)))}


async def steadiness(options: argparse.Namespace) -> Tables:
    names, tables = _chosen_sets(options, {name: PUBLIC_SETS[name] for name in _STEADINESS_SETS}), {}
    async with _uncached_moderator(options) as moderator:
        for name in names:
            examples = PUBLIC_SETS[name].read(options.data)["dev"]
            sample = random.Random(0).sample(examples, min(len(examples), options.limit or _STEADINESS_ROWS))
            tables[f"{name}, dev, {len(sample):,} rows"] = await measure_steadiness(
                partial(detect_all, moderator, name), [example.text for example in sample], sample[0].language
            )
    return tables


async def paper(options: argparse.Namespace) -> Tables:
    sets = {Path(entry.folder).name: entry for entry in PAPER_SETS.values()}
    names, tables = _chosen_sets(options, sets), {}
    async with _uncached_moderator(options) as moderator:
        for name in names:
            if not (examples := sets[name].read(options.data)[options.split]):
                raise SetupError(f"{name} has no {options.split} split.")
            detections = await detect_all(moderator, name, [example.text for example in examples])
            judged = list(zip(examples, detections, strict=True))
            tables[f"{name}, {options.split}, {len(examples):,} rows"] = paper_measures(judged)
    return tables


async def attributes(options: argparse.Namespace) -> Tables:
    async with aclosing(build_moderator(settings_from(options))) as moderator:
        return {f"AUROC, {options.split}": await measure_attributes(moderator, options.data, options.split)}


async def everyday(options: argparse.Namespace) -> Tables:
    """With an output folder, the rewrites are written there for a judge to read."""
    if not (options.labels and (files := sorted(options.labels.glob(f"rewrites/*/{options.split}.txt")))):
        raise SetupError("Name the repository's labels folder with --labels.")
    tables, rows = {}, []
    settings = settings_from(options, cache_ttl=0)
    generator, critic = build_generator(settings), build_detector(settings)
    async with aclosing(Moderator(settings, Pipeline(settings, critic, generator))) as moderator:
        for comments in (written_comments(path)[: options.limit] for path in files):
            results = await moderator.detoxify([comment.text for comment in comments], DetoxifyOptions())
            title = f"{comments[0].language}, {options.split}, {len(comments):,} comments"
            tables[title] = status_shares(comments, results) | await critic_shares(comments, critic)
            rows += [
                {"text": comment.text, "language": comment.language, "status": result.status, "rewrite": result.text}
                for comment, result in zip(comments, results, strict=True)
            ]
    if options.output:
        options.output.mkdir(parents=True, exist_ok=True)
        (options.output / "everyday-rewrites.jsonl").write_bytes(b"".join(to_json(row) + b"\n" for row in rows))
    return tables


async def rewrites(options: argparse.Namespace) -> Tables:
    try:
        from aegis_training.evaluation.rewrites.pairs import READERS
        from aegis_training.evaluation.rewrites.run import figures
    except ImportError as error:
        raise SetupError(f"This needs {error.name}: install the package with its `evaluate` extra.") from error
    # Only ParaDetox has a dev split.
    offered = READERS if options.split == "test" or options.sets else ["paradetox"]
    return await figures(options, _chosen_sets(options, {name: PUBLIC_SETS[name] for name in offered}))
