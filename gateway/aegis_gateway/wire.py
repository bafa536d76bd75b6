"""The public requests and replies."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from aegis_shared.detection import Detection
from aegis_shared.failure import Failure
from aegis_shared.languages import LANGUAGES
from aegis_shared.taxonomy import Fault, Language

MAX_TEXT_CHARACTERS = 50_000
MAX_BATCH_TEXTS = 256
MAX_BODY_BYTES = 4 * 1024 * 1024
_MAX_FIELDS = 64

Strategy = Literal["reflect", "guided", "unguided", "edit", "cascade"]
Status = Literal["clean", "rewritten", "redacted", "withheld"]
RewriterName = Literal["editor", "llm"]
Reason = Literal["threat", "hate", "doxxing", "sexual", "only_abuse", "still_toxic", "unsupported_language"]


def few_fields(value: object) -> object:
    """Each of a million unknown fields would get an error of its own."""
    if isinstance(value, dict) and len(value) > _MAX_FIELDS:
        raise ValueError(f"over {_MAX_FIELDS} fields")
    return value


class DetectOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    language: str | None = Field(None, max_length=35, description="Only a hint, such as `ko` or `zh-TW`.")
    policy: str | None = Field(None, max_length=64, description="A policy that is open to your key.")
    offsets: Literal["codepoints", "utf16"] = Field(
        "codepoints", description="`codepoints`, or `utf16`, which suits JavaScript and Java."
    )

    _few_fields = model_validator(mode="before")(few_fields)

    @property
    def hint(self) -> Language | None:
        code = (self.language or "").lower().replace("_", "-").partition("-")[0]
        return code if code in LANGUAGES else None


class DetoxifyOptions(DetectOptions):
    strategy: Strategy | None = Field(
        None, description="`reflect` (the default with an LLM), `guided`, `unguided`, `edit` or `cascade`."
    )
    max_rounds: int = Field(3, ge=0, le=3, description="Reflections after the first draft.")
    timeout_ms: int | None = Field(None, ge=1, le=600_000, description="Then the best checked result is returned.")
    trace: bool = Field(False, description="Also return each candidate. For moderators, not for posting.")


class _Text(BaseModel):
    text: str = Field(description=f"At most {MAX_TEXT_CHARACTERS:,} characters.")


class _Texts(BaseModel):
    texts: list[str] = Field(max_length=MAX_BATCH_TEXTS, fail_fast=True)


class DetectBody(DetectOptions, _Text):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Only an idiot would ship this."}]})


class DetectBatchBody(DetectOptions, _Texts):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["Thanks!", "존나 느리네", "太他妈慢了"]}]})


class DetoxifyBody(DetoxifyOptions, _Text):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "The fucking printer jammed again."}]})


class DetoxifyBatchBody(DetoxifyOptions, _Texts):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"texts": ["배송이 존나 느리네요", "这个软件太他妈慢了"]}]}
    )


class TraceEntry(BaseModel):
    passage: str = Field(description="The part of the comment that was being rewritten.")
    rewriter: RewriterName
    round: int
    text: str
    toxicity: float | None
    fidelity: float
    fluency: float | None = Field(description="Null, like `soundness`, in a language that the judge cannot read.")
    soundness: float | None = Field(
        description="The probability that it is well-formed, civil and true to the passage."
    )
    faults: list[Fault] = Field(description="Empty if the candidate passed.")


class Rewrite(BaseModel):
    status: Status
    text: str | None = Field(description="Null when withheld.")
    reason: Reason | None = Field(None, description="Why it was withheld.")
    detection: Detection = Field(description="Of the input.")
    toxicity: float | None = Field(None, description="Of the output.")
    fidelity: float | None = Field(None, description="Of the least faithful rewritten passage. 1 for a clean comment.")
    rewriter: RewriterName | None = None
    rounds: int = Field(0, description="Reflections after the first draft.")
    degraded: bool = Field(False, description="A configured part failed, or time ran out.")
    trace: list[TraceEntry] | None = None


class Detections(BaseModel):
    results: list[Detection | Failure]


class Rewrites(BaseModel):
    results: list[Rewrite | Failure]
