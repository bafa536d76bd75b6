"""Concern labels for the rows that were not labelled for concerns."""

import re
from dataclasses import replace

from aegis_shared.taxonomy import CONCERNS, ConcernName
from aegis_training.data.example import Example

_HINTS: dict[ConcernName, re.Pattern[str]] = {
    "self_harm": re.compile(
        r"(?i)suicidal|suicidarm|\bkms\b|(?:kill|hang|cut|hurt|harm)\w* myself|my (?:own )?life\b"
        r"|want(?:ed)? to die|wanna die|me (?:matar|tuer|suicid)|(?:quero|vontade de) morrer|ölmek ist"
        r"|죽고 ?싶|자살|자해|살기 ?싫|想死|不想活|死にたい"
    ),
    "sexual": re.compile(
        r"(?i)sex[oy]?\b|porn|nude|naked|horny|boob|\btit|pussy|dick|cock|\bcum|blow ?job|\banal\b|\bsuck"
        r"|\brap(?:e|ing)|\bf[u*]ck(?:ed|ing)? (?:her|me|my)\b|섹스|야동|가슴|따먹|做爱|强奸|上床"
    ),
}


def with_concerns_denied(example: Example, *, is_ours: bool) -> Example:
    """Nearly no row has a concern. One that might, and that nobody read for it, teaches nothing about it."""
    doubted = set() if is_ours else {name for name, hint in _HINTS.items() if hint.search(example.text)}
    is_unread_abuse = not is_ours and (example.toxic or 0) >= 0.5 and example.language != "en"
    if is_unread_abuse or any(span.category == "other" for span in example.spans or ()):
        doubted.add("sexual")
    return replace(example, concerns={name: 0.0 for name in CONCERNS if name not in doubted} | dict(example.concerns))
