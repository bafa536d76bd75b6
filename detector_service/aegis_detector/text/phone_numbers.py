"""Phone numbers that could be dialled."""

import phonenumbers

from aegis_shared.edits import Range
from aegis_shared.languages import rules
from aegis_shared.taxonomy import Language


def phone_numbers(text: str, place: Range, language: Language) -> list[Range]:
    """Those in this stretch of the text."""
    start, stretch = place[0], text[slice(*place)]
    regions: list[str | None] = [*rules(language).phone_regions] or [None]
    matches = (match for region in regions for match in phonenumbers.PhoneNumberMatcher(stretch, region))
    return [(start + match.start, start + match.end) for match in matches]
