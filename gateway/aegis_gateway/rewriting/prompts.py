"""What the LLM is told. All that is fixed comes first, so that the server can cache it as a prefix."""

import hashlib
import json
import tomllib
from collections.abc import Sequence
from typing import Any

from aegis_shared.detection import Span
from aegis_shared.edits import Edit, apply_edits
from aegis_shared.languages import LANGUAGES, read
from aegis_shared.service_messages import Critique, Message, Passage
from aegis_shared.taxonomy import Fault

_SOURCES = {language: read(language, "prompts.toml") for language in LANGUAGES}
_WORDING = {language: tomllib.loads(source) for language, source in _SOURCES.items()}
_GUIDANCE = {"start", "end", "text", "intensity", "category", "targets"}
_GAP = "___"
VERSION = hashlib.sha256("".join(_SOURCES.values()).encode()).hexdigest()[:16]


def first_draft(passage: Passage, before: str, after: str, *, guided: bool) -> list[Message]:
    wording = _WORDING[passage.language]
    messages = [Message(role="system", content=wording["task"] + (wording["guidance"] if guided else ""))]
    for example in wording["examples"]:
        start = example["text"].index(example["span"]["text"])
        span = {"start": start, "end": start + len(example["span"]["text"])} | example["span"]
        messages += [
            _as_data({"text": example["text"], "spans": guided and [span]}),
            Message(role="assistant", content=example["rewrite"]),
        ]
    spans = [span.model_dump(include=_GUIDANCE) for span in passage.spans]
    return [*messages, _as_data({"before": before, "after": after, "text": passage.text, "spans": guided and spans})]


def reflection(passage: Passage, failed: Critique, *, quotes_draft: bool) -> list[Message]:
    """It stands alone, and holds no harmful word. A small model copies whatever it is shown."""
    wording = _WORDING[passage.language]

    def feedback(text: str, draft: str, faults: Sequence[Fault]) -> Message:
        problems = [wording["faults"][fault] for fault in faults]
        return _as_data({"rejected": quotes_draft and draft, "problems": problems, "text": text})

    messages = [Message(role="system", content=wording["reflection"])]
    for example in wording["repairs"]:
        messages += [
            feedback(example["text"], example["rejected"], example["faults"]),
            Message(role="assistant", content=example["rewrite"]),
        ]
    draft = _with_gaps(failed.text, failed.detection.spans)
    return [*messages, feedback(_with_gaps(passage.text, passage.spans), draft, failed.faults)]


def _with_gaps(text: str, spans: Sequence[Span]) -> str:
    return apply_edits(text, [Edit(span.start, span.end, _GAP) for span in spans])


def _as_data(fields: dict[str, Any]) -> Message:
    return Message(role="user", content=_quoted({name: value for name, value in fields.items() if value}))


def _quoted(value: object) -> str:
    return _without_control_tokens(json.dumps(value, ensure_ascii=False))


def _without_control_tokens(text: str) -> str:
    """A server would read `<|im_end|>` in a comment as the end of the turn."""
    return text.replace("<|", "\\u003c|").replace("<think>", "\\u003cthink>").replace("</think>", "\\u003c/think>")
