"""The check of a whole comment as it will be published. What is found only now is masked."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from aegis_gateway.rewriting.passages import divide, masks
from aegis_gateway.rewriting.put_back import MarkedUp
from aegis_gateway.rewriting.withholding import WithheldError, forbidding_concern, gravest_harm, may_be_published
from aegis_shared.detection import Detection, Span
from aegis_shared.edits import holding
from aegis_shared.markup.visible import Visible
from aegis_shared.masks import MaskStyle
from aegis_shared.policy import Policy
from aegis_shared.quotations import quotations
from aegis_shared.sentences import has_substance


class Checked(NamedTuple):
    text: str
    verdict: Detection
    was_masked: bool


async def checked(
    write: Callable[[MaskStyle], str],
    policy: Policy,
    original: Detection,
    detect: Callable[[str], Awaitable[Detection]],
    masking_passes: int,
) -> Checked:
    """`write` gives the comment with masks in a style. First letters go if they give it away or are all there is."""
    style = policy.mask
    text = await asyncio.to_thread(write, style)
    if style.keep_first_letter:
        bare_style = style.model_copy(update={"keep_first_letter": False})
        bare = await asyncio.to_thread(lambda: Visible.of(write(bare_style)))
        if not has_substance(bare.shown.text) or not may_be_published(await detect(text), policy):
            style, text = bare_style, bare.as_sent
    is_a_report = all(span.quoted for span in original.spans)
    for passes_made in range(1 + masking_passes):
        verdict, visible = await detect(text), await asyncio.to_thread(Visible.of, text)
        if not has_substance(visible.shown.text):
            raise WithheldError("only_abuse")
        if may_be_published(verdict, policy):
            return Checked(text, verdict, was_masked=passes_made > 0)
        if verdict.toxic is None:
            raise WithheldError("unsupported_language")
        if forbidding_concern(verdict, policy):  # The original had none, so the reply shows none.
            raise WithheldError("still_toxic")
        if (harm := gravest_harm(verdict.spans)) and not is_a_report:
            # A reason names a kind of span only if the reply shows one.
            raise WithheldError(harm if harm == gravest_harm(original.spans) else "still_toxic")
        text = await asyncio.to_thread(masked, visible, verdict.spans, style)
    raise WithheldError("still_toxic")


def masked(visible: Visible, spans: list[Span], style: MaskStyle) -> str:
    """A quotation that masking a part of has not mended is masked whole."""
    quoted, widened = quotations(visible), []
    for span in spans:
        whole = span.quoted and holding(quoted, visible.shown.own_range(span.start, span.end)[0])
        start, end = visible.shown.original_range(*whole) if whole else (span.start, span.end)
        widened.append(span.model_copy(update={"start": start, "end": end}))
    marked_up = MarkedUp(visible)
    division = divide(marked_up, widened)
    ranges = [*division.masks, *(span for placed in division.passages for span in placed.spans)]
    return marked_up.edited(masks(ranges), division.masks_in_markup, style, ranges)
