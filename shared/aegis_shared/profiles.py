"""The serving values in which our defaults depart from the paper's. docs/paper.md says why they do."""

from typing import NamedTuple


class Profile(NamedTuple):
    name: str = "default"
    min_span_units: int = 1
    span_confidence: float | None = None
    """Otherwise the checkpoint's own."""
    tags_set_intensity: bool = False
    """Otherwise a span's category has a say in it too."""
    llm_candidates: int = 3
    budget_follows_length: bool = True
    """Whether a long passage may be given more than 150 new tokens."""
    checks_form: bool = True
    """Whether more than toxicity and fidelity counts, in passing a draft and in choosing among those that pass."""


DEFAULT_PROFILE = Profile()
PAPER_PROFILE = Profile(
    "paper",
    min_span_units=2,
    span_confidence=0.6,
    tags_set_intensity=True,
    llm_candidates=1,
    budget_follows_length=False,
    checks_form=False,
)
PROFILES = {profile.name: profile for profile in (DEFAULT_PROFILE, PAPER_PROFILE)}
