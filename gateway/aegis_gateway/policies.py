"""The policy file: named policies, and which of them each key may use."""

import hashlib
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from aegis_shared.errors import SetupError, UnknownPolicyError
from aegis_shared.keys import digest_of
from aegis_shared.policy import Policy
from aegis_shared.settings import Settings


class NamedPolicy(Policy):
    @cached_property
    def digest(self) -> str:
        """For cache keys, so that an edited policy never meets its forerunner's results."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


class _Binding(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sha256: str = Field(pattern="^[0-9a-fA-F]{64}$")
    policies: list[str] = Field(min_length=1)


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1] = 1
    policies: dict[str, NamedPolicy] = {}
    keys: list[_Binding] = []


class Policies:
    def __init__(self, policies: dict[str, NamedPolicy], bindings: dict[str, list[str]]) -> None:
        self._policies = {"default": NamedPolicy()} | policies
        self._bindings = bindings

    @classmethod
    def load(cls, settings: Settings) -> Self:
        if not (path := settings.policies):
            return cls({}, {})
        file = _read(path)
        bindings = {binding.sha256.lower(): binding.policies for binding in file.keys}
        if len(bindings) < len(file.keys):
            raise SetupError(f"AEGIS_POLICIES: {path} binds one key twice.")
        if unknown := {name for names in bindings.values() for name in names} - {"default", *file.policies}:
            raise SetupError(f"AEGIS_POLICIES: {path} binds a key to {min(unknown)}, which it does not define.")
        # A mistyped digest would leave its key under the default policy, and nobody would notice.
        if settings.api_keys and (stray := set(bindings) - set(map(digest_of, settings.api_keys))):
            raise SetupError(f"AEGIS_POLICIES: in {path}, sha256 {min(stray)[:8]}… is of no key in AEGIS_API_KEYS.")
        return cls(file.policies, bindings)

    def names(self, caller: str) -> list[str]:
        """Those open to the caller, the one that it gets unasked first. Without keys, that is all of them."""
        return self._bindings.get(caller, ["default"]) if caller else list(self._policies)

    def chosen(self, name: str | None, caller: str) -> NamedPolicy:
        return self._policies[self.chosen_name(name, caller)]

    def chosen_name(self, name: str | None, caller: str) -> str:
        names = self.names(caller)
        if name is not None and name not in names:
            raise UnknownPolicyError(f"policy: no policy of that name is open to you. Choose from {', '.join(names)}.")
        return name or names[0]


def _read(path: Path) -> _File:
    try:
        return _File.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        fault = error.errors()[0]
        raise SetupError(f"AEGIS_POLICIES: in {path}, {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    except (OSError, ValueError) as error:
        raise SetupError(f"AEGIS_POLICIES: {path} is not readable TOML in UTF-8: {error}") from None
