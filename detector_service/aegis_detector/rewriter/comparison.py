"""A draft beside its original, as the judge reads them: with what differs marked, and little of what does not."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from aegis_detector.rewriter.layout import Layout, Role
from aegis_detector.rewriter.pieces import Pieces
from aegis_detector.text.tokenizer import CLOSING, OPENING
from aegis_shared.edits import Range, merge_ranges

_DRAFT_CONTEXT = 10
_ORIGINAL_CONTEXT = 2


def comparison_layout(original: Pieces, flagged: Sequence[Range], draft: Pieces) -> Layout:
    opcodes = SequenceMatcher(None, original.words, draft.words, autojunk=False).get_opcodes()
    changes = [((a, b), (c, d)) for kind, a, b, c, d in opcodes if kind != "equal"] or [((0, 0), (0, 0))]
    old_roles, new_roles = [Role.ORIGINAL_KEPT] * len(original.ids), [Role.DRAFT_KEPT] * len(draft.ids)
    for old, new in changes:
        for index in range(*old):
            old_roles[index] = Role.ORIGINAL_MOVED if _is_in(original.words[index], draft) else Role.ORIGINAL_GONE
        for index in range(*new):
            new_roles[index] = Role.DRAFT_MOVED if _is_in(draft.words[index], original) else Role.DRAFT_NEW
        if new[0] == new[1]:
            for index in range(max(0, new[0] - 1), min(len(new_roles), new[0] + 1)):
                new_roles[index] = Role.DRAFT_BESIDE_GAP
    for start, end in flagged:
        old_roles[start:end] = [Role.ORIGINAL_FLAGGED] * (end - start)

    shown = slice(max(0, changes[0][1][0] - _DRAFT_CONTEXT), changes[-1][1][1] + _DRAFT_CONTEXT)
    pieces = [OPENING, *draft.ids[shown], CLOSING, CLOSING]
    roles = [Role.DRAFT_KEPT, *new_roles[shown], Role.DRAFT_KEPT, Role.ORIGINAL_KEPT]
    for start, end in merge_ranges((max(0, a - _ORIGINAL_CONTEXT), b + _ORIGINAL_CONTEXT) for (a, b), _ in changes):
        pieces += [*original.ids[start:end], CLOSING]
        roles += [*old_roles[start:end], Role.ORIGINAL_KEPT]
    layout = Layout()
    layout.add(pieces, roles)
    return layout


def _is_in(word: str, other: Pieces) -> bool:
    """Korean and Chinese fall into other pieces when their neighbours change."""
    return word in other.words if word.isascii() else word.strip() in "".join(other.words)
