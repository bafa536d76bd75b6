"""Taking up a changed policy file while the server runs."""

import asyncio
import logging
from pathlib import Path

from aegis_gateway.policies import Policies
from aegis_shared.errors import SetupError
from aegis_shared.metrics import POLICIES_STALE
from aegis_shared.settings import Settings

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 0.5


class PolicyWatch:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tried = self._seen = _content(settings.policies)
        self.current = Policies.load(settings)

    async def run(self) -> None:
        while self._settings.policies:
            await asyncio.sleep(_LOOK_SECONDS)
            await asyncio.to_thread(self.look)

    def look(self) -> None:
        """A change counts once it has been seen twice. Half a file, while it is being written, can be valid TOML."""
        earlier, self._seen = self._seen, _content(self._settings.policies)
        if self._seen != earlier or self._seen == self._tried:
            return
        try:
            loaded = Policies.load(self._settings)
        except SetupError as error:
            self._tried = self._seen
            POLICIES_STALE.set(1)
            logger.error("%s The policies that were read before stay in force.", error)
            return
        if _content(self._settings.policies) == self._seen:  # Otherwise it was saved again while being loaded.
            self.current, self._tried = loaded, self._seen
            POLICIES_STALE.set(0)
            logger.info("The policies in %s are now in force.", self._settings.policies)


def _content(path: Path | None) -> bytes | None:
    try:
        return path.read_bytes() if path else None
    except OSError:  # Loading names the cause.
        return None
