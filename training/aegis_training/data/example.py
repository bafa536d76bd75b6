"""One labelled comment. What its set does not say is None, and supervises nothing."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from aegis_shared.edits import Edit, apply_edits
from aegis_shared.taxonomy import TARGETS, Category, ConcernName, Intensity, Language, TargetName

Split = Literal["train", "dev", "test"]


@dataclass(frozen=True, slots=True)
class MarkedSpan:
    start: int
    end: int
    intensity: Intensity
    category: Category | None = None


class ConcernSpan(NamedTuple):
    start: int
    end: int
    name: ConcernName


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    language: Language
    toxic: float | None = None
    """From 0 to 1: the share of votes, where a set gives them."""
    classes: Mapping[str, float] | None = None
    """How the toxic votes divide among the toxic classes."""
    targets: Mapping[TargetName, float] = field(default_factory=dict)
    categories: Mapping[Category, float] = field(default_factory=dict)
    """The kinds of abuse in a toxic comment."""
    spans: tuple[MarkedSpan, ...] | None = None
    doubtful: tuple[tuple[int, int], ...] = ()
    """Stretches outside the spans that are not known to be harmless either."""
    edits: tuple[Edit, ...] | None = None
    """What turns the comment into a civil one."""
    rewritable: float | None = None
    concerns: Mapping[ConcernName, float] = field(default_factory=dict)
    concern_spans: tuple[ConcernSpan, ...] = ()
    slice: str = ""
    """A name under which evaluation groups rows."""

    @property
    def label(self) -> str | None:
        """The majority's class, if there is one."""
        if self.toxic is not None and self.toxic < 0.5:
            return "normal"
        shares = {name: share * (self.toxic or 0) for name, share in (self.classes or {}).items()}
        return next((name for name, share in shares.items() if share > 0.5), None)

    def edited(self, changes: Iterable[Edit]) -> "Example":
        """The same labels on changed text. A span takes in the changes inside it, but no text added at its edge."""
        changes = sorted(changes)

        def moved(start: int, end: int) -> tuple[int, int]:
            growth = [(change, len(change.replacement) - (change.end - change.start)) for change in changes]
            return (
                start + sum(grown for change, grown in growth if change.end <= start),
                end + sum(grown for change, grown in growth if change.start < end),
            )

        return replace(
            self,
            text=apply_edits(self.text, changes),
            spans=self.spans and tuple(MarkedSpan(*moved(s.start, s.end), s.intensity, s.category) for s in self.spans),
            doubtful=tuple(moved(*stretch) for stretch in self.doubtful),
            concern_spans=tuple(ConcernSpan(*moved(s.start, s.end), s.name) for s in self.concern_spans),
            edits=self.edits and tuple(Edit(*moved(e.start, e.end), e.replacement) for e in self.edits),
        )


def labelled(text: str, language: Language, label: str) -> Example:
    if label == "normal":
        return Example(text, language, toxic=0.0, targets=only_targets(()))
    return Example(text, language, toxic=1.0, classes={label: 1.0})


def only_targets(names: Iterable[str]) -> dict[TargetName, float]:
    present = set(names)
    return {target: float(target in present) for target in TARGETS}


def text_hash(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="surrogatepass")).hexdigest()[:20]


def hashed_split(text: str, dev: float = 0.05, test: float = 0.0) -> Split:
    """A stable split for the sets that publish none."""
    place = int(text_hash(text)[:8], 16) / 16**8
    return "dev" if place < dev else "test" if place < dev + test else "train"


def rated(text: str, language: Language, toxic: float, label: str | None = None) -> Example:
    """A row that is toxic with this probability, and then of this class, if its set names one."""
    if not toxic:
        return labelled(text, language, "normal")
    return Example(text, language, toxic, {label: 1.0} if label else None)
