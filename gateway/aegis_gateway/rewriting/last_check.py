"""The check of a whole comment as it will be published. What is found only now is masked."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from aegis_gateway.rewriting.passages import divide, masks
from aegis_gateway.rewriting.put_back import MarkedUp
from aegis_gateway.rewriting.withholding import WithheldError, forbidden_concerns, gravest_reason, may_be_published
from aegis_shared.detection import Detection, places_of_despair
from aegis_shared.edits import Range, holding, merge_ranges, outside
from aegis_shared.languages import LANGUAGES
from aegis_shared.markup.visible import Visible
from aegis_shared.masks import MaskStyle
from aegis_shared.policy import Policy
from aegis_shared.quotations import quotations_as_sent
from aegis_shared.sentences import has_substance, sentences

Detect = Callable[[Sequence[str]], Awaitable[list[Detection]]]


class Checked(NamedTuple):
    text: str
    verdict: Detection
    was_masked: bool


async def checked(
    write: Callable[[MaskStyle], str],
    policy: Policy,
    original: Detection,
    detect: Detect,
    masking_passes: int,
    *,
    is_a_victims: bool = False,
) -> Checked:
    """`write` gives the comment with masks in a style. First letters go if they give it away or are all there is."""
    style = policy.mask
    text = await asyncio.to_thread(write, style)
    if style.keep_first_letter:
        bare_style = style.model_copy(update={"keep_first_letter": False})
        bare = await asyncio.to_thread(lambda: Visible.of(write(bare_style)))
        if not has_substance(bare.shown.text) or not may_be_published((await detect([text]))[0], policy):
            style, text = bare_style, bare.as_sent
    is_spared = is_a_victims or all(span.quoted for span in original.spans)
    for passes_made in range(1 + masking_passes):
        [verdict], visible = await detect([text]), await asyncio.to_thread(Visible.of, text)
        if not has_substance(visible.shown.text):
            raise WithheldError("only_abuse")
        if may_be_published(verdict, policy):
            return Checked(text, verdict, was_masked=passes_made > 0)
        if verdict.toxic is None and not is_a_victims:
            raise WithheldError("unsupported_language")
        if (reason := gravest_reason(verdict, policy)) and not is_spared:
            # A reason names a kind of harm only if the reply shows one.
            raise WithheldError(reason if reason == gravest_reason(original, policy) else "still_toxic")
        # A quotation that masking a part of has not mended is masked whole.
        places = harmful_places(verdict, policy, await asyncio.to_thread(quotations_as_sent, visible))
        if verdict.toxic is None:  # A call for help goes out without the sentences that we cannot judge.
            places += _sparing(verdict, await _unjudged_sentences(visible, detect))
        text = await asyncio.to_thread(masked, visible, places, style)
    raise WithheldError("unsupported_language" if verdict.toxic is None else "still_toxic")


async def _unjudged_sentences(visible: Visible, detect: Detect) -> list[Range]:
    shown, places = visible.shown, sentences(visible.shown.text)
    pairs = zip(places, await detect([shown.text[slice(*place)] for place in places]), strict=True)
    return [
        shown.original_range(*place)
        for place, verdict in pairs
        if verdict.toxic is None or verdict.language not in LANGUAGES
    ]


def harmful_places(detection: Detection, policy: Policy, quotations: Sequence[Range] = ()) -> list[Range]:
    """Its spans and forbidden concerns, and any of these quotations that holds a span, but no words of self-harm."""
    places = [(span.quoted and holding(quotations, span.start)) or (span.start, span.end) for span in detection.spans]
    places += [(concern.start, concern.end) for concern in forbidden_concerns(detection, policy)]
    return _sparing(detection, places)


def _sparing(detection: Detection, places: Sequence[Range]) -> list[Range]:
    despair = places_of_despair(detection.concerns)
    return [part for place in merge_ranges(places) for part in outside(despair, *place)]


def masked(visible: Visible, places: Sequence[Range], style: MaskStyle) -> str:
    marked_up = MarkedUp(visible)
    division = divide(marked_up, [], places)
    return marked_up.edited(masks(division.masks), division.masks_in_markup, style, division.masks)
