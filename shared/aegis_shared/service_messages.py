"""What the gateway exchanges with the detector and the generator. These routes are private."""

from typing import Literal, NamedTuple, Self

from pydantic import BaseModel

from aegis_shared.detection import Detection, Span
from aegis_shared.edits import Edit, Range, apply_edits
from aegis_shared.policy import DEFAULT_POLICY, Policy
from aegis_shared.taxonomy import Category, Fault, Language


class DetectRequest(BaseModel):
    texts: list[str]
    language: Language | None = None
    policy: Policy = DEFAULT_POLICY


class Rating(BaseModel):
    detection: Detection
    categories: dict[Category, float]
    """The probability that the comment has each kind of abuse."""
    severe: float
    """The probability that it is hateful or threatens."""
    sexual: float | None
    """The score of that concern, however low. None from a model that does not know it."""


class Anchor(NamedTuple):
    """A stretch of a passage that markup hangs on: a link's label, or the stand-in of a tag."""

    start: int
    end: int
    may_be_reworded: bool


class Passage(BaseModel):
    """A toxic sentence, or a stretch of a very long one, without markup and with offsets of its own."""

    text: str
    spans: list[Span]
    language: Language
    anchors: list[Anchor] = []

    @property
    def rest(self) -> str:
        """What it says outside its spans."""
        return apply_edits(self.text, [Edit(span.start, span.end, " ") for span in self.spans])


class Appraisal(BaseModel):
    """What is known of a passage before anything is written."""

    point: float
    """The probability that a point is left once the abuse is gone."""
    lingering_harm: float
    """The probability that what is left is harmful too."""
    harmless: list[Range] = []
    """The parts of its spans that a mask should spare."""


class Generation(BaseModel):
    text: str
    finished: bool = True
    """False if the reply was cut off or had no content."""


class Candidates(BaseModel):
    passage: Passage
    generations: list[Generation]


class CriticRequest(BaseModel):
    groups: list[Candidates]
    policy: Policy = DEFAULT_POLICY


class Critique(BaseModel):
    text: str
    detection: Detection
    """Of the candidate, exactly as `/detect` would answer."""
    fidelity: float
    """BERTScore F1 against the original, rescaled so that unrelated text scores about 0."""
    fluency: float | None
    """How likely the text is well-formed where it differs from the original. None where the judge cannot read."""
    soundness: float | None
    """How likely it is well-formed and civil, and says what the original said: no more and no less."""
    faults: list[Fault] = []
    """Empty if it may be published."""


class EditRequest(BaseModel):
    passages: list[Passage]
    policy: Policy = DEFAULT_POLICY


class Message(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


class GenerateRequest(BaseModel):
    messages: list[Message]
    original: str
    """The text being rewritten, so that clean-up never takes its own words for a wrapper."""
    language: Language
    max_tokens: int
    seed: int
    count: int = 1

    @classmethod
    def probe(cls, language: Language) -> Self:
        """Asks for one token."""
        return cls(
            messages=[Message(role="user", content="Hello")], original="", language=language, max_tokens=1, seed=0
        )


class ServiceInfo(BaseModel):
    version: str
    """Changes whenever the service could answer differently. The detector's starts with its `model` and a dash."""
