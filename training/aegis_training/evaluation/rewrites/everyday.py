"""Rewriting and the critic on our own everyday rude comments, which training leaves out."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import get_args

from aegis_gateway.services import Detector
from aegis_gateway.wire import Rewrite, Status
from aegis_shared.service_messages import Candidates, Generation, Passage
from aegis_training.data.rewrites import Comment

_DRAFT_KINDS = {
    "good": "good free rewrites",
    "changed": "drafts that change the meaning",
    "lost": "drafts that lose a point",
}


def status_shares(comments: Sequence[Comment], rewrites: Sequence[Rewrite]) -> dict[str, float]:
    statuses = [(comment.harm_lingers, rewrite.status) for comment, rewrite in zip(comments, rewrites, strict=True)]
    rude = [status for lingers, status in statuses if not lingers]
    return {
        **{status: _share(each == status for each in rude) for status in get_args(Status)},
        "rewritten, of those rewritten or redacted": _share(
            each == "rewritten" for each in rude if each in ("rewritten", "redacted")
        ),
        "withheld, of those flagged whose harm lingers": _share(
            status == "withheld" for lingers, status in statuses if lingers and status != "clean"
        ),
    }


async def critic_shares(comments: Sequence[Comment], detector: Detector) -> dict[str, float]:
    """Each whole comment stands as one passage. One that the detector misses would never reach the critic."""
    detections = await detector.detect([comment.text for comment in comments])
    flagged = [(comment, found) for comment, found in zip(comments, detections, strict=True) if found.spans]
    groups = [
        Candidates(
            passage=Passage(text=comment.text, spans=found.spans, language=comment.language),
            generations=[Generation(text=draft) for draft in comment.drafts],
        )
        for comment, found in flagged
    ]
    passed = [
        (comment.drafts[critique.text], not critique.faults)
        for (comment, _), critiques in zip(flagged, await detector.critique(groups), strict=True)
        for critique in critiques
    ]
    return {
        f"the critic passes {name}": _share(passes for verdicts, passes in passed if verdicts == (kind,))
        for kind, name in _DRAFT_KINDS.items()
    }


def _share(facts: Iterable[bool]) -> float:
    return fmean(list(facts) or [float("nan")])
