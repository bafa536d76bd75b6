"""The critic's verdict on a candidate, from the model's scores and the texts themselves."""

from collections import Counter
from difflib import SequenceMatcher

import regex

from aegis_detector.critic.negation import negation_changed
from aegis_detector.rewriter.checkpoint import Verdict
from aegis_detector.rewriter.judge import Judgement
from aegis_shared.detection import Detection
from aegis_shared.differences import differences
from aegis_shared.languages import in_any_language, rules
from aegis_shared.markup.literals import LITERAL, literals
from aegis_shared.profiles import DEFAULT_PROFILE, Profile
from aegis_shared.scripts import script_language
from aegis_shared.sentences import has_substance
from aegis_shared.service_messages import Critique, Passage
from aegis_shared.taxonomy import Fault

_PAPERS_FAULTS: tuple[Fault, ...] = ("toxic", "unfaithful")
_JUDGES_FAULTS: dict[Verdict, Fault] = {
    "broken": "broken_grammar",
    "changed": "meaning_changed",
    "lost": "point_lost",
    "abusive": "toxic",
}
_MAX_GROWTH = 1.3
_MAX_LIKENESS_OF_FREE = 0.75
# Besides talk, the JSON that the LLM was sent.
_CHATTER = regex.compile(in_any_language("chatter") + r'|[{}]|"(?:text|spans|before|after)"')
_NUMBER = regex.compile(r"(?:(?<!\w)[-+.]|\p{Sc})?\d++(?:[.,:/]\d++)*+%?")
_MARKUP = regex.compile(
    r"\*++|__|~~|\|\||`|(?<!\w)_(?=\w)|(?<=\w)_(?!\w)|\][(\[]|\[/?\w*+[\]=]|(?<!\S)\||<[/!@#]?\w[^<>]*+>?|&#?\w++;"
)
_LINE_MARK = regex.compile(r"(?:(?:[-*+]|\#{1,6}|\d{1,3}[.)]|\[[ xX]\]) ++|> *+)*+")
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\W\p{Han}\p{Hiragana}\p{Katakana}]++")
_LINE_BREAK = regex.compile(r"[\r\n\u2028\u2029]")
_FREE_NUMBER = regex.compile(
    r"(?<![\p{L}\p{N}*@$!])\d+(?:[.,:/]\d+)*+(?![\p{Latin}\p{N}*@$놈년])|(?<=\p{Han})\d+(?=\p{Han})"
)


def faults(
    passage: Passage, critique: Critique, judgement: Judgement | None, profile: Profile = DEFAULT_PROFILE
) -> list[Fault]:
    """Empty if the candidate may be published. There is no judgement in a language that the judge cannot read."""
    text, thresholds = critique.text, rules(passage.language).thresholds
    if not has_substance(text):
        return ["lost_content"]
    found, is_free = _fixtures(text), _is_free(passage.text, text)
    room = _MAX_GROWTH * len(passage.text) + thresholds.growth_per_span * len(passage.spans)
    checks: dict[Fault, object] = {
        "unchanged": text.casefold().split() == passage.text.casefold().split(),
        "toxic": critique.detection.toxic,
        "chatter": Counter(_CHATTER.findall(text.lower())) - Counter(_CHATTER.findall(passage.text.lower())),
        "language_changed": _changes_language(passage, critique.detection),
        "negation_changed": negation_changed(passage, text),
        "lost_content": _required(passage) - found,
        "invented_content": found - _fixtures(passage.text) or len(text) > room or _adds_structure(passage.text, text),
        "unfaithful": critique.fidelity < thresholds.min_fidelity,
    }
    if not profile.checks_form:  # A draft in a language that cannot be judged has not passed on toxicity.
        checks = {fault: checks[fault] for fault in _PAPERS_FAULTS}
        checks["language_changed"] = critique.detection.toxic is None
    elif not judgement:
        checks["unfaithful"] = checks["unfaithful"] or not _keeps_the_rest(passage, text)
    elif judgement["good"] < (thresholds.min_free_soundness if is_free else thresholds.min_soundness):
        checks[_JUDGES_FAULTS[max(_JUDGES_FAULTS, key=judgement.__getitem__)]] = True
    elif is_free:
        # Counting negations and matching words suit a close edit. `Pointless` may well become `does not help`.
        checks |= {"negation_changed": False, "unfaithful": False}
    found_faults = [fault for fault, failed in checks.items() if failed]
    return found_faults or (["lost_content"] if _loses_an_anchor(passage, text) else [])


def _keeps_the_rest(passage: Passage, text: str) -> bool:
    """Whether the words outside the spans are all there, in order, with new words only where a span was."""

    def words(stretch: str) -> str:
        return "".join(f"{word} " for word in _WORD.findall(stretch.casefold()))

    edges = [0, *(edge for span in passage.spans for edge in (span.start, span.end)), len(passage.text)]
    first, *others = (words(passage.text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
    # Each stretch is taken where it first fits, which leaves the most room for the rest, and takes linear time.
    inner = "".join(rf"(?>(?:\S+ )*?{regex.escape(stretch)})" for stretch in others[:-1])
    last = rf"(?:\S+ )*{regex.escape(others[-1])}" if others else ""
    return bool(regex.fullmatch(regex.escape(first) + inner + last, words(text)))


def _is_free(original: str, text: str) -> bool:
    return SequenceMatcher(None, original.lower(), text.lower(), autojunk=False).ratio() < _MAX_LIKENESS_OF_FREE


def _loses_an_anchor(passage: Passage, text: str) -> bool:
    """Then the rewrite could not be put back into its markup. One edit can give new words to one label."""
    for start, end, replacement in differences(passage.text, text) if passage.anchors else ():
        taken = [anchor for anchor in passage.anchors if start <= anchor.start and anchor.end <= end]
        if len(taken) > bool(replacement.strip()) or not all(anchor.may_be_reworded for anchor in taken):
            return True
    return False


def _required(passage: Passage) -> Counter[str]:
    """The digits and stars of `1d10t` and `f**k` may go."""
    numbers = [number for span in passage.spans if len(span.text) > 4 for number in _FREE_NUMBER.findall(span.text)]
    outside = _fixtures(passage.rest)
    required = (outside + Counter(numbers)) & _fixtures(passage.text)
    required |= Counter(passage.text[start:end] for start, end in literals(passage.text))
    return required


def _fixtures(text: str) -> Counter[str]:
    """The literals and numbers that a rewrite must keep. It may add none of those, and no markup."""
    prose = LITERAL.sub(" ", text)
    return Counter([*(match[0] for match in LITERAL.finditer(text)), *_NUMBER.findall(prose), *_MARKUP.findall(prose)])


def _changes_language(passage: Passage, found: Detection) -> bool:
    """The spans of a mixed passage may outweigh its other words."""
    own = passage.language, script_language(passage.text, known=passage.language)
    return found.toxic is None or found.language not in own


def _adds_structure(original: str, text: str) -> bool:
    def opening(line: str) -> object:
        return (mark := _LINE_MARK.match(line)) and mark[0]

    return len(_LINE_BREAK.findall(text)) > len(_LINE_BREAK.findall(original)) or opening(text) != opening(original)
