"""Tweets without what marks them as tweets, so that no format is learned as toxic."""

import html
import re

_FURNITURE = re.compile(r"^(?:rt\b|[\s:]|@\w+)+|@(?:user|url)\b|https?://\S+|\|LBR\||\[(?:USER|URL)\]", re.IGNORECASE)


def plain_tweet(text: str) -> str:
    return " ".join(_FURNITURE.sub(" ", html.unescape(text)).split()) or text
