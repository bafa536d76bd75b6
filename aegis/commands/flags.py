"""Settings and request options, from flags."""

import argparse
import sys
from collections.abc import Iterable
from typing import Any, TypeAlias, get_args

from aegis.requests import parsed
from aegis_gateway.wire import DetoxifyOptions
from aegis_shared.settings import Settings

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_MOST_PROCESSES = 32
"""More would only wait for the serving process."""


def add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings", "Each is also an environment variable: --llm-url is AEGIS_LLM_URL.")
    for name, field in Settings.model_fields.items():
        form: dict[str, Any] = {"action": "store_true"} if field.annotation is bool else {"metavar": "VALUE"}
        default = f" ({field.default})" if field.default else ""
        group.add_argument(f"--{name.replace('_', '-')}", default=None, help=f"{field.description}{default}", **form)


def settings_from(options: argparse.Namespace, **overrides: Any) -> Settings:
    given = {name: value for name in Settings.model_fields if (value := getattr(options, name)) is not None}
    return Settings.load(**given | overrides)


def add_request_options(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        field = DetoxifyOptions.model_fields[name]
        kind = field.annotation
        form: dict[str, Any] = (
            {"action": "store_true"} if kind is bool else {"type": int if int in (kind, *get_args(kind)) else str}
        )
        parser.add_argument(f"--{name.replace('_', '-')}", default=None, help=field.description, **form)


def request_options(options: argparse.Namespace) -> DetoxifyOptions:
    given = {name: value for name in DetoxifyOptions.model_fields if (value := vars(options).get(name)) is not None}
    return parsed(DetoxifyOptions, given, "--")


def on_every_cpu(settings: Settings) -> Settings:
    """For a command that detects at length. Threads would wait for each other's Python, even on two cores."""
    if settings.processes or settings.threads or sys.platform != "linux":
        return settings
    from aegis_detector.workers import usable_cpus

    return settings.model_copy(update={"processes": min(usable_cpus(), _MOST_PROCESSES)})
