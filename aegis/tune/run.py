"""One run of `aegis tune`."""

import argparse
import tomllib
from collections.abc import Sequence
from contextlib import aclosing

from pydantic import ValidationError
from tqdm import tqdm

from aegis.commands.flags import settings_from
from aegis.requests import batches
from aegis.tables.reading import format_of, read_rows
from aegis.terminal import printable, tell
from aegis.tune import report
from aegis.tune.curve import Curve, Outcome, curve_of, threshold_for_load, threshold_for_precision
from aegis.tune.labels import Labelled, labelled_comments
from aegis.tune.policy_file import with_threshold
from aegis.wiring import build_pipeline
from aegis_gateway.pipeline import Pipeline
from aegis_gateway.policies import NamedPolicy, Policies
from aegis_gateway.wire import MAX_BATCH_TEXTS, DetectOptions
from aegis_shared.detection import Detection
from aegis_shared.errors import SetupError

POLICY_FILE, PLOT_FILE = "policies.toml", "thresholds.png"


async def tune(options: argparse.Namespace) -> None:
    settings = settings_from(options)
    policies = Policies.load(settings)
    policy = policies.chosen(options.policy, "") if options.policy in policies.names("") else NamedPolicy()
    if any(rule.review for rule in (*policy.languages.values(), *policy.categories.values())):
        tell(f"{options.policy} has thresholds for languages or categories. They apply, but not in the table.")
    comments = _comments(options)
    options.output.mkdir(parents=True, exist_ok=True)
    async with aclosing(build_pipeline(settings)) as pipeline:
        before = await _detections(pipeline, comments, policy)
        # What cannot be judged is flagged at every threshold, or at none.
        scores = [float(_is_flagged(found)) if found.score is None else found.score for found in before]
        scored = list(zip(scores, comments, strict=True))
        if unjudged := sum(found.score is None for found in before):
            tell(f"{unjudged:,} comments are in other languages. They count, but no threshold moves them.")
        curve, chosen = curve_of(scores, [comment.is_toxic for comment in comments]), None
        try:
            chosen = _chosen(curve, options)
        finally:  # The figures are most needed when the wanted one is out of reach.
            print(f"{len(scored):,} comments, of which {sum(c.is_toxic for _, c in scored):,} are labelled toxic.\n")
            for line in (*report.table(curve, chosen), *report.worst_errors(scored, chosen or policy.review)):
                print(printable(line))
            report.plot(curve, chosen, options.output / PLOT_FILE)
            print(printable(f"\nWrote {options.output / PLOT_FILE}."))
        if chosen:
            written = with_threshold(settings.policies, options.policy, chosen)
            after = await _detections(pipeline, comments, _policy_in(written, options.policy))
            (options.output / POLICY_FILE).write_text(written, encoding="utf-8")
            print(
                printable(f"Wrote {options.output / POLICY_FILE}, in which {options.policy} has review = {chosen:g}.")
            )
            for name, detections in (("Before", before), ("After", after)):
                print(f"{name}, on every row: {report.summary(_outcome(detections, comments))}.")


def _comments(options: argparse.Namespace) -> list[Labelled]:
    kind = format_of(f"_.{options.format}" if options.format else options.file.name)
    with options.file.open("rb") as file:
        rows = read_rows(file, kind, tell, options.column, options.encoding)
        return labelled_comments(rows, options.label_column, options.toxic_labels, tell)


async def _detections(pipeline: Pipeline, comments: Sequence[Labelled], policy: NamedPolicy) -> list[Detection]:
    found: list[Detection] = []
    with tqdm(desc="Judging", total=len(comments), unit="row", leave=False, disable=None) as progress:
        for batch in batches((comment.text for comment in comments), MAX_BATCH_TEXTS):
            found += await pipeline.detect(batch, DetectOptions(), policy)
            progress.update(len(batch))
    return found


def _chosen(curve: Curve, options: argparse.Namespace) -> float | None:
    if options.precision:
        return threshold_for_precision(curve, options.precision)
    return threshold_for_load(curve, options.review_load) if options.review_load else None


def _policy_in(written: str, name: str) -> NamedPolicy:
    try:
        return NamedPolicy.model_validate(tomllib.loads(written)["policies"][name])
    except ValidationError as error:
        raise SetupError(f"That threshold does not fit the rest of {name}: {error.errors()[0]['msg']}.") from None


def _outcome(detections: Sequence[Detection], comments: Sequence[Labelled]) -> Outcome:
    return Outcome.of(list(map(_is_flagged, detections)), [comment.is_toxic for comment in comments])


def _is_flagged(found: Detection) -> bool:
    """For abuse or for its language. No threshold of toxicity moves a concern."""
    return found.action != "allow" if found.toxic is None else found.toxic
