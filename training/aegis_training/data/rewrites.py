"""Comments with their rewrites and with verdicts on drafts of them. docs/labels.md gives the formats."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from aegis_detector.rewriter.checkpoint import VERDICTS, Verdict
from aegis_shared.edits import Edit, apply_edits
from aegis_shared.errors import SetupError
from aegis_shared.taxonomy import Language
from aegis_training.data.example import Example
from aegis_training.data.files import json_lines

_ROW = re.compile(r"([ohgbcla]) (.+)")
_BRACKETS = re.compile(r"\[\[(.+?)\]\](?!\])")
_BY_LETTER = {verdict[0]: (verdict,) for verdict in VERDICTS}
_BY_NAME: dict[str, tuple[Verdict, ...]] = {verdict: (verdict,) for verdict in VERDICTS} | {"bad": VERDICTS[1:]}


@dataclass(frozen=True)
class Comment:
    text: str
    language: Language
    edits: tuple[tuple[Edit, ...], ...] = ()
    """For each rude stretch, the good edits of it, best first."""
    harm_lingers: bool | None = None
    """Whether it is harmful even without its rude words."""
    drafts: dict[str, tuple[Verdict, ...]] = field(default_factory=dict)
    """Each with its verdict, or with those among which the label does not choose."""

    @property
    def rewrite(self) -> str:
        return apply_edits(self.text, [choices[0] for choices in self.edits])


def written_comments(path: Path) -> list[Comment]:
    """Read a file of `training/labels/rewrites/LANGUAGE`."""
    comments: list[Comment] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        row = _ROW.fullmatch(line.strip())
        if row and row[1] in "oh":
            text, edits = _without_brackets(row[2])
            comments.append(Comment(text, path.parent.name, edits, harm_lingers=row[1] == "h"))
        elif row and comments:
            comments[-1].drafts[row[2]] = _BY_LETTER[row[1]]
        else:
            raise SetupError(f"{path}, line {number}, is not a comment or a draft of one.")
    return comments


def _without_brackets(marked: str) -> tuple[str, tuple[tuple[Edit, ...], ...]]:
    text, position, edits = "", 0, []
    for match in _BRACKETS.finditer(marked):
        text += marked[position : match.start()]
        old, *replacements = match[1].split("|")
        edits.append(tuple(Edit(len(text), len(text) + len(old), new) for new in replacements))
        text, position = text + old, match.end()
    return text + marked[position:], tuple(filter(None, edits))


def judged_comments(path: Path, by_hash: Mapping[str, Example]) -> Iterator[Comment]:
    """Read a file of `training/labels/edits`, which names the rows of other sets by their hashes."""
    for row in json_lines(path):
        if example := by_hash.get(row["sha256"]):
            passage = example.text[row["start"] : row["end"]]
            judged = {name: [[Edit(*edit) for edit in draft] for draft in row.get(name, ())] for name in _BY_NAME}
            drafts = {apply_edits(passage, draft): _BY_NAME[name] for name in judged for draft in judged[name]}
            best = judged["good"][0] if judged["good"] else []
            yield Comment(passage, example.language, tuple((edit,) for edit in best), drafts=drafts)
