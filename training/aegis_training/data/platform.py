"""A platform's own JSON Lines of text, label and optional spans."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError, model_validator

from aegis_detector.text.language import Languages
from aegis_shared.errors import SetupError
from aegis_shared.languages import LANGUAGES
from aegis_shared.taxonomy import Category, Intensity, Label, Language, TargetName, intensity_of
from aegis_training.data.example import Example, MarkedSpan, only_targets


class _Span(BaseModel):
    start: int
    end: int
    intensity: Intensity | None = None
    category: Category | None = None


class _Row(BaseModel):
    text: str
    label: Label
    language: Language | None = None
    spans: list[_Span] = []
    targets: list[TargetName] | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.text.strip():
            raise ValueError("text is empty")
        if self.label == "normal" and self.spans:
            raise ValueError("a normal comment has no spans")
        for span in self.spans:
            if not 0 <= span.start < span.end <= len(self.text):
                raise ValueError(f"span {span.start}-{span.end} is not inside the {len(self.text)} characters of text")
        return self

    def example(self) -> Example:
        toxic = self.label != "normal"
        usual: Category = "identity_attack" if self.label == "hate" else "other"
        spans = tuple(
            MarkedSpan(span.start, span.end, span.intensity or intensity_of(span.category or usual), span.category)
            for span in self.spans
        )
        return Example(
            self.text,
            self.language or Languages(LANGUAGES).judged_as(self.text),
            float(toxic),
            {self.label: 1.0} if toxic else None,
            {} if toxic and self.targets is None else only_targets(self.targets or ()),
            spans=spans or None,
        )


def read_platform_file(path: Path) -> list[Example]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise SetupError(f"Cannot read {path} as UTF-8 text: {error}") from error
    examples = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                examples.append(_Row.model_validate_json(line).example())
            except ValidationError as error:
                fault = error.errors()[0]
                place = ".".join(map(str, fault["loc"])) or "row"
                raise SetupError(f"{path}, line {number}: {place}: {fault['msg']}") from error
    if not examples:
        raise SetupError(f"{path} has no rows")
    return examples
