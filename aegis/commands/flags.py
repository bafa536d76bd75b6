"""Every setting as a flag."""

import argparse
from typing import Any, TypeAlias

from shared.settings import Settings

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings", "Each is also an environment variable: --llm-url is AEGIS_LLM_URL.")
    for name, field in Settings.model_fields.items():
        form: dict[str, Any] = {"action": "store_true"} if field.annotation is bool else {"metavar": "VALUE"}
        default = f" ({field.default})" if field.default else ""
        group.add_argument(f"--{name.replace('_', '-')}", default=None, help=f"{field.description}{default}", **form)


def settings_from(options: argparse.Namespace, **overrides: Any) -> Settings:
    given = {name: value for name in Settings.model_fields if (value := getattr(options, name)) is not None}
    return Settings.load(**given | overrides)
