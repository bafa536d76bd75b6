"""The serving values in which our defaults depart from the paper's. docs/paper.md says why they do."""

from typing import NamedTuple


class Profile(NamedTuple):
    min_span_units: int = 1
    llm_candidates: int = 3
    budget_follows_length: bool = True
    """Whether a long passage may be given more than 150 new tokens."""
    checks_form: bool = True
    """Whether the critic checks more than toxicity and fidelity."""


DEFAULT_PROFILE = Profile()
PROFILES = {
    "default": DEFAULT_PROFILE,
    "paper": Profile(min_span_units=2, llm_candidates=1, budget_follows_length=False, checks_form=False),
}
