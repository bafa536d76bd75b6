"""`aegis serve`."""

import argparse
import gc
import ipaddress
import logging
import signal
from importlib import import_module

from aegis.commands.flags import Commands, add_settings, on_every_cpu, settings_from
from aegis_shared.errors import SetupError
from aegis_shared.logs import configure_logging
from aegis_shared.settings import Settings

_PORTS = {"gateway": 8000, "detector": 8001, "generator": 8002}


def register(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="serve the API")
    parser.add_argument("service", nargs="?", choices=_PORTS, help="one service; by default, all of them")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (127.0.0.1)")
    parser.add_argument("--port", type=int, help="8000; for the detector 8001, and for the generator 8002")
    add_settings(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    import uvicorn

    settings, service = settings_from(options), options.service or "gateway"
    port = _PORTS[service] if options.port is None else options.port
    if not 0 <= port < 2**16:
        raise SetupError(f"--port {port} is not between 0 and 65535.")
    if options.service == "gateway" and not settings.detector_url:
        raise SetupError("A gateway alone needs AEGIS_DETECTOR_URL. Plain `aegis serve` runs all the services.")
    _refuse_open_door(settings, service, options.host)
    detects = service == "detector" or (service == "gateway" and not settings.detector_url)
    if detects:
        settings = on_every_cpu(settings)
    configure_logging(settings.log_level)
    if hasattr(signal, "SIGHUP"):  # Operators send it to have files read again, which happens unasked.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    if service == "gateway":
        app = import_module("aegis.wiring").gateway_app(settings)
    else:
        app = import_module(f"aegis_{service}.app").create_app(settings)
    gc.freeze()  # What is loaded by now stays for good, so no collection needs to walk it.
    logging.getLogger("aegis").info("Serving the %s on http://%s:%d", service, options.host, port)
    # An access log would hold query strings, where callers may put keys or text.
    uvicorn.run(app, host=options.host, port=port, log_config=None, log_level="warning", access_log=False)


def _refuse_open_door(settings: Settings, service: str, host: str) -> None:
    name, keys = ("API_KEYS", settings.api_keys) if service == "gateway" else ("SERVICE_KEY", settings.service_keys)
    if not (keys or settings.allow_anonymous or _is_loopback(host)):
        raise SetupError(
            f"Anyone who reaches {host} could use the {service}. Set AEGIS_{name}, or pass --allow-anonymous."
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
