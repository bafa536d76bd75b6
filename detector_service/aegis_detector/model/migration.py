"""Reading the `config.json` of checkpoints in earlier formats."""

from typing import Any

# Format 1 named neither its languages nor its heads' labels. They were always these, whatever the code has now.
_LANGUAGES = ["en", "ko", "zh"]
_CATEGORIES = ["insult", "profanity", "identity_attack", "threat", "other"]
_LABELS = {
    "target": ["race", "religion", "gender", "sexuality", "origin", "disability", "age", "politics"],
    "kind": _CATEGORIES,
    "category": _CATEGORIES,
    "tag": ["O", "B-SOFT", "I-SOFT", "B-HARD", "I-HARD"],
    "concern": [],
}

Fields = dict[str, Any]


def upgraded(fields: Fields) -> Fields:
    return fields | _implied_in_format_1(fields) if fields["format_version"] == 1 else fields


def in_oldest_format(fields: Fields) -> Fields:
    """A model's name holds a digest of its configuration, and an upgrade must not change that name."""
    implied = _implied_in_format_1(fields)
    if any(fields[name] != value for name, value in implied.items()):
        return fields
    return {"format_version": 1} | {name: value for name, value in fields.items() if name not in implied}


def _implied_in_format_1(fields: Fields) -> Fields:
    languages = [fields["language"]] if fields.get("language") else _LANGUAGES
    return {"format_version": 2, "languages": languages, "labels": _LABELS}
