"""`aegis data`."""

import argparse
from pathlib import Path

from aegis.commands.flags import Commands
from aegis.terminal import printable
from aegis_shared.errors import SetupError


def register(commands: Commands) -> None:
    parser = commands.add_parser("data", help="download the public sets, and check them against the manifest")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the folder of public sets")
    parser.add_argument("--sets", nargs="+", metavar="SET", help="by their manifest names; by default, the open sets")
    parser.add_argument("--check", action="store_true", help="download nothing, and fail if a file is not as listed")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from aegis_training.data.download import chosen_sets, faults, missing_downloads

    sets = chosen_sets(options.sets)
    try:
        wanted = {} if options.check else missing_downloads(sets, options.folder)
        failures = _download_all(wanted)
        found = faults(sets, options.folder) | {path: f"is missing: {cause}" for path, cause in failures.items()}
    except OSError as error:
        raise SetupError(f"{error.filename or options.folder}: {error.strerror}.") from error
    for path, fault in found.items():
        print(printable(f"{path} {fault}"))
    files = len({entry.path(options.folder, name) for entry in sets for name in entry.sha256})
    if failures:
        raise SetupError(f"{len(failures)} of {len(wanted)} downloads failed. First, {next(iter(failures.values()))}")
    if options.check and found:
        raise SetupError(f"Missing or different from the manifest: {len(found)} of {files} files.")
    print(f"{files - len(found)} of {files} files match the manifest.")


def _download_all(urls: dict[Path, str]) -> dict[Path, str]:
    """The cause of each failure. One dead address must not keep the other files away."""
    from tqdm import tqdm

    from aegis_training.data.download import download

    failures = {}
    for path, url in tqdm(urls.items(), unit="file", leave=False, disable=None):
        try:
            download(url, path)
        except SetupError as error:
            failures[path] = str(error)
    return failures
