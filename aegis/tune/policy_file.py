"""A policy file with one policy's threshold changed."""

from pathlib import Path

import tomlkit


def with_threshold(existing: Path | None, name: str, threshold: float) -> str:
    """The other policies, the keys and the comments of an existing file stay as they are."""
    document = tomlkit.parse(existing.read_text(encoding="utf-8-sig") if existing else "")
    policy = document.setdefault("policies", tomlkit.table(is_super_table=True)).setdefault(name, {})
    policy["review"] = threshold
    if policy.get("block", 1) < threshold:
        policy["block"] = threshold
    return tomlkit.dumps(document)
