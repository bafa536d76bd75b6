"""Which abuse no rewording can mend."""

from collections.abc import Iterable

from gateway.rewriting.passages import has_substance, rest_of
from gateway.wire import Reason
from shared.inner import Passage

_MIN_REWRITABLE_HATE = 0.6
_MIN_REWRITABLE_ABUSE = 0.1


def harm_in_the_meaning(passage: Passage, rewritable: float) -> Reason | None:
    """Taking the words out of a threat, or of a claim about a group, would only launder it."""
    categories = {span.category for span in passage.spans}
    if "threat" in categories:
        return "threat"
    hateful = "identity_attack" in categories or any(span.intensity == "hard" for span in passage.spans)
    return "hate" if hateful and (rewritable < _MIN_REWRITABLE_HATE or not has_substance(rest_of(passage))) else None


def is_only_abuse(passage: Passage, rewritable: float) -> bool:
    return rewritable < _MIN_REWRITABLE_ABUSE or not has_substance(rest_of(passage))


def worst(reasons: Iterable[Reason | None]) -> Reason | None:
    found = set(reasons)
    return "threat" if "threat" in found else "hate" if "hate" in found else None
