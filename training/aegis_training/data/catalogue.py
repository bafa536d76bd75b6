"""Every public set that we can read, by name."""

import hashlib
import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from aegis_shared.errors import SetupError
from aegis_shared.taxonomy import Language
from aegis_training.data import chinese, english, english_harms, korean, multilingual, paper_sets, paradetox, research
from aegis_training.data.example import Example, Split
from aegis_training.data.files import Rows
from aegis_training.data.hatexplain import hatexplain
from aegis_training.data.toxic_spans import semeval

_MANIFEST = tomllib.loads(Path(__file__).with_name("manifest.toml").read_text(encoding="utf-8"))

Splits = dict[Split, list[Example]]


def by_split(rows: Rows) -> Splits:
    splits: Splits = {"train": [], "dev": [], "test": []}
    for split, example in rows:
        splits[split].append(example)
    return splits


@dataclass(frozen=True)
class PublicSet:
    reader: Callable[[Path], Rows]
    folder: str
    licence: str
    upstream: str
    # These three are keyed by file name. The manifest's heading says what they mean.
    sha256: dict[str, str] = field(default_factory=dict)
    url: dict[str, str] = field(default_factory=dict)
    made: dict[str, str] = field(default_factory=dict)

    @property
    def is_open(self) -> bool:
        return self.folder.startswith("open/")

    def is_in(self, root: Path) -> bool:
        return (root / self.folder).is_dir()

    def path(self, root: Path, name: str) -> Path:
        # A name may lead to a neighbouring folder with "..", even before this set's own folder exists.
        return root / os.path.normpath(f"{self.folder}/{name}")

    def read(self, root: Path) -> Splits:
        try:
            return by_split(self.reader(root / self.folder))
        except (FileNotFoundError, NotADirectoryError) as error:
            raise SetupError(f"{error.filename} is missing. It comes from {self.upstream}") from error
        except OSError as error:
            raise SetupError(f"{error.filename}: {error.strerror}.") from error
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise SetupError(f"{root / self.folder} is not as {self.upstream} publishes it: {error!r}") from error

    def changed_files(self, root: Path) -> list[Path]:
        """The files that differ from those behind the bundled model."""
        paths = {self.path(root, name): digest for name, digest in self.sha256.items()}
        return [p for p, digest in paths.items() if p.exists() and hashlib.sha256(p.read_bytes()).hexdigest() != digest]


_READERS: tuple[Callable[[Path], Rows], ...] = (
    hatexplain, semeval, paradetox.paradetox, paradetox.paradetox_rewrites, paradetox.paradetox_unrewritable,
    english.civil_comments, english.wikipedia_talk, english.wikipedia_identity, english.davidson, english.goemotions,
    korean.beep, korean.kodoli, korean.hatescore, korean.curse_detection, korean.chatbot_data,
    english_harms.edos, english_harms.convabuse, english_harms.toxichat, english_harms.hatemoji, english_harms.sbic,
    chinese.cold, chinese.swsr, chinese.kdconv,
    multilingual.jigsaw, multilingual.germeval, multilingual.gahd, multilingual.mlma, multilingual.told_br,
    multilingual.tupy, multilingual.offenseval, multilingual.persona_chat, multilingual.tatoeba,
    research.dynahate, research.appdia, research.kmhas, research.kold, research.happy,
    research.state_toxicn, research.toxirewritecn, research.offendes, research.distorted_toxicity,
)  # fmt: skip

PUBLIC_SETS = {
    reader.__name__: PublicSet(reader, **next(v for k, v in _MANIFEST.items() if reader.__name__.startswith(k)))
    for reader in _READERS
} | {
    name: PublicSet(multilingual.common_voice, **entry)
    for name, entry in _MANIFEST.items()
    if name.startswith("common_voice")
}
PAPER_SETS: dict[Language, PublicSet] = {
    "en": PublicSet(paper_sets.hatexplain_majorities, **_MANIFEST["hatexplain"]),
    "ko": PublicSet(paper_sets.khaters, **_MANIFEST["khaters"]),
    "zh": PublicSet(paper_sets.state_toxicn_classes, **_MANIFEST["state_toxicn_classes"]),
}
ALL_SETS = PUBLIC_SETS | {"khaters": PAPER_SETS["ko"], "state_toxicn_classes": PAPER_SETS["zh"]}


def public_set(name: str, among: dict[str, PublicSet] = PUBLIC_SETS) -> PublicSet:
    if name not in among:
        raise SetupError(f"There is no set named {name}. Choose from {', '.join(among)}.")
    return among[name]


def paper_languages(root: Path) -> list[Language]:
    """Those whose set is in the folder."""
    if languages := [language for language, entry in PAPER_SETS.items() if entry.is_in(root)]:
        return languages
    raise SetupError(f"{root} holds none of {', '.join(entry.folder for entry in PAPER_SETS.values())}.")
