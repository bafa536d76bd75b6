"""Downloading the public sets, and comparing them with the manifest."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import httpx

from aegis_shared.errors import SetupError
from aegis_training.data.catalogue import ALL_SETS, PUBLIC_SETS, PublicSet, public_set

_TIMEOUT_SECONDS = 30


def chosen_sets(names: Sequence[str] | None) -> list[PublicSet]:
    """A research set has terms that its user must know of, so it is chosen only by name."""
    if not names:
        return [entry for entry in PUBLIC_SETS.values() if entry.is_open]
    for name in names:
        if not (entry := public_set(name, ALL_SETS)).sha256:
            raise SetupError(f"The manifest lists no files of {name}. Get them from {entry.upstream}")
    return [ALL_SETS[name] for name in names]


def missing_downloads(sets: Sequence[PublicSet], root: Path) -> dict[Path, str]:
    """The address of each file that is not there. A broken link is there: it is the user's, and is left alone."""
    urls = {entry.path(root, name): url for entry in sets for name, url in entry.url.items()}
    return {path: url for path, url in urls.items() if not os.path.lexists(path)}


def download(url: str, path: Path) -> None:
    """The file appears whole or not at all. It is kept whatever its SHA-256, because another revision still reads."""
    try:
        # Held in memory, as the largest is about 12 MB. No folder is made before it has all come,
        # since the other commands take a set's folder to mean that the set is there.
        response = httpx.get(url, follow_redirects=True, timeout=_TIMEOUT_SECONDS)
    except httpx.HTTPError as error:
        raise SetupError(f"{url} could not be fetched: {str(error) or type(error).__name__}") from error
    if response.status_code != httpx.codes.OK:
        raise SetupError(f"{url} answered {response.status_code} {response.reason_phrase}")
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        unfinished.write_bytes(response.content)
        if not os.path.lexists(path):  # It may have been put there while we waited.
            unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def faults(sets: Sequence[PublicSet], root: Path) -> dict[Path, str]:
    """What is wrong with each file that is not as the manifest says. Several sets may share a file."""
    return {path: fault for entry in sets for path, fault in _faults(entry, root)}


def _faults(entry: PublicSet, root: Path) -> Iterator[tuple[Path, str]]:
    changed = entry.changed_files(root)
    for name in entry.sha256:
        path, made = entry.path(root, name), entry.made.get(name, "")
        if path in changed:
            yield path, f"differs from the manifest. {made}".strip()
        elif not path.exists():
            yield path, "is missing." if name in entry.url else f"has to be made by hand. {made}"
