"""What the gateway asks of the other services. Each runs in this process or behind HTTP."""

from collections.abc import Sequence
from typing import Protocol

from shared.detection import Detection
from shared.inner import Candidates, Critique, GenerateRequest, Generation, Passage, Rating, Suggestions
from shared.policy import DEFAULT_POLICY, Policy
from shared.taxonomy import Language


class Detector(Protocol):
    """Raises `DetectorUnavailableError`."""

    async def version(self) -> str: ...
    async def detect(
        self, texts: Sequence[str], language: Language | None = None, policy: Policy = DEFAULT_POLICY
    ) -> list[Detection]: ...
    async def rate(self, texts: Sequence[str]) -> list[Rating]: ...
    async def critique(self, groups: Sequence[Candidates], policy: Policy = DEFAULT_POLICY) -> list[list[Critique]]: ...
    async def edit(self, passages: Sequence[Passage], policy: Policy = DEFAULT_POLICY) -> list[Suggestions]: ...
    async def aclose(self) -> None: ...


class Generator(Protocol):
    """Raises `GeneratorUnavailableError`."""

    async def version(self) -> str: ...
    async def generate(self, request: GenerateRequest) -> list[Generation]: ...
    async def aclose(self) -> None: ...
