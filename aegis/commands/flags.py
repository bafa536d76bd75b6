"""Settings and request options, from flags."""

import argparse
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import ValidationError

from shared.errors import InvalidRequestError
from shared.settings import Settings

if TYPE_CHECKING:
    from gateway.wire import DetoxifyOptions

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


def request_options(options: argparse.Namespace) -> "DetoxifyOptions":
    from gateway.wire import DetoxifyOptions

    given = {name: value for name in DetoxifyOptions.model_fields if (value := vars(options).get(name)) is not None}
    try:
        return DetoxifyOptions(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidRequestError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}") from None
