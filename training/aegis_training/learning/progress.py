"""A training run's folder, and the file in it from which an interrupted run resumes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from aegis_shared.errors import SetupError


def make_folder(output: Path) -> None:
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"{output} cannot be made a folder: {error.strerror}.") from None


class Progress:
    def __init__(self, file: Path, run: dict[str, Any], parts: Mapping[str, Any]) -> None:
        """`run` holds the data and settings, with the starting model under `base`. Each part has a state dict."""
        self._file = file
        self._run = run
        self._parts = parts

    def save(self, step: int) -> None:
        state = {name: part.state_dict() for name, part in self._parts.items()}
        unfinished = self._file.with_suffix(".partial")
        torch.save(state | {"run": self._run, "step": step, "random": torch.get_rng_state()}, unfinished)
        unfinished.replace(self._file)

    def resume(self) -> int:
        """Restore the parts, and return how many steps are done."""
        if not self._file.exists():
            return 0
        state = torch.load(self._file, map_location="cpu", weights_only=True)
        if state["run"] | {"base": ""} == self._run | {"base": ""} and state["run"] != self._run:
            raise SetupError(
                f"{self._file} is from a run that began from {state['run']['base']}, not {self._run['base']}. "
                "Name that model to resume it, or choose another --output."
            )
        if state["run"] != self._run:
            raise SetupError(
                f"{self._file} is from a run with other data or settings. "
                "Repeat that command to resume it, or choose another --output."
            )
        for name, part in self._parts.items():
            part.load_state_dict(state[name])
        torch.set_rng_state(state["random"])
        return int(state["step"])
