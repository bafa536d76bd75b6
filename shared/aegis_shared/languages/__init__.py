"""All that is particular to a language, in one folder each, named by its code.

| File | Holds |
|---|---|
| `language.toml` | Its script, thresholds and patterns |
| `prompts.toml` | What the LLM is told |
| `words.tsv` | Model-written words that are abusive in nearly every context, with their categories |
| `common_words.txt`, in the Latin and Cyrillic scripts | Everyday words that tell it from others in its script |

`others.toml` holds words that give away some of the languages that we do not judge.
"""

import csv
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, cast

from pydantic import AfterValidator, BaseModel, ConfigDict

from aegis_shared.taxonomy import Category, Language

FOLDER = Path(__file__).parent
LANGUAGES: tuple[Language, ...] = tuple(sorted(path.parent.name for path in FOLDER.glob("*/language.toml")))
DEFAULT_LANGUAGE: Language = "en"

Pattern = Annotated[str, AfterValidator(lambda written: written.replace("\n", ""))]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Thresholds(_Table):
    """For rewriting. Only the first two apply to a language that the built-in rewriter has not learned."""

    min_fidelity: float
    growth_per_span: int
    """The characters by which a rewrite may grow for each span."""
    min_soundness: float = 0.75
    """The judge's least probability that a close edit is good."""
    min_free_soundness: float = 0.9
    """The same for a free rewrite, which is judged by its meaning alone and not by its words."""
    min_editor_score: float = 0.5
    """Too many of the editor's drafts that score less are wrong, and a mask is better than those."""
    max_lingering_harm: float = 0.5
    """A passage that is likelier than this to stay harmful without its rude words is withheld."""


class Patterns(_Table):
    """Regular expressions that ignore case. Line breaks in them are for the eye. One left out matches nothing."""

    negation: Pattern = ""
    softener: Pattern = ""
    """A negation that changes no claim, such as `not good` for `shit`."""
    chatter: Pattern = ""
    """An LLM refusing, or talking about its task."""
    assent: Pattern = ""
    lead_in: Pattern = ""
    """With `assent`, what an LLM puts before its answer: `Sure, here is the rewrite`."""
    aimed_swearing: Pattern = ""
    software_talk: Pattern = ""
    """Words that show a word in backticks to be a name."""
    reported_speech: Pattern = ""
    """Its group `said` holds words that are reported without quotation marks."""
    before_own_words: Pattern = ""
    """What comes before quotation marks that only sneer, or that hold the writer's own words."""
    endorsement: Pattern = ""
    complaint: Pattern = ""
    """A call for help, or a sign that it was done to the writer."""
    filler: Pattern = ""


class Rules(_Table):
    script: str
    borrowed_script: str | None = None
    """Another language's, in which much of this one is written."""
    word: Pattern
    """A piece of text in that script that says about as much as a short English word."""
    words_are_sought: bool = False
    """Whether its listed words count in text of any language. Without its accent, Turkish `piç` is harmless English."""
    insults_may_be_negations: bool = False
    """Whether a negation inside a span may go with it."""
    phone_regions: list[str] = []
    """Where its writers' phone numbers are from, if they have no country code."""
    unrelated_sentences: list[str]
    """The critic measures on these what unrelated text scores."""
    thresholds: Thresholds
    patterns: Patterns


@cache
def rules(language: Language) -> Rules:
    return Rules.model_validate(tomllib.loads(read(language, "language.toml")))


def read(language: Language, name: str) -> str:
    return (FOLDER / language / name).read_text(encoding="utf-8")


SOUGHT_LANGUAGES = tuple(language for language in LANGUAGES if rules(language).words_are_sought)


def in_any_language(pattern: str) -> str:
    """One pattern for all languages, because comments mix them."""
    found = filter(None, (getattr(rules(language).patterns, pattern) for language in LANGUAGES))
    return f"(?im:{'|'.join(found) or '(?!)'})"


@cache
def lexicon(language: Language) -> dict[str, Category]:
    """It undoes disguises and widens the training data. It gives no verdict."""
    rows = csv.DictReader(read(language, "words.tsv").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    return {row["word"]: cast(Category, row["category"]) for row in rows}
