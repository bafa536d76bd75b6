"""Running the scenarios, and printing each figure beside the peers'."""

from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType

from aegis_shared.errors import SetupError
from aegis_training.benchmark import arithmetic, scenarios
from aegis_training.benchmark.measures import LATENCY, RATE, Figures
from aegis_training.benchmark.traffic import EVERYDAY, MIXED, Traffic

_OTHER_SCENARIOS = (
    scenarios.split_services,
    scenarios.one_process,
    scenarios.serial_share,
    scenarios.python_client,
    scenarios.async_client,
    scenarios.library,
    scenarios.command_line,
)

Timings = dict[tuple[str, str], Callable[[], float]]
"""By the peer, and the name of the figure."""


def peer_timings(traffic: Traffic, device: str, *, downloads: bool) -> Timings:
    try:
        from aegis_training.benchmark.baseline import InInt8, InTransformers, Peer
    except ImportError as error:
        raise SetupError(
            f"The baseline needs {error.name}: install the `torch` extra, or pass --no-baseline."
        ) from error
    peers: dict[str, Peer] = {"transformers": InTransformers(device, downloads=downloads)}
    if device == "cpu":
        peers["int8"] = InInt8(downloads=downloads)
    return {
        (name, figure): timing
        for name, peer in peers.items()
        for figure, timing in {
            f"{MIXED}, {LATENCY}": partial(peer.milliseconds, traffic.mixed),
            f"{MIXED}, {RATE}": partial(peer.rate, traffic.mixed),
            f"{EVERYDAY}, {RATE}": partial(peer.rate, traffic.everyday),
        }.items()
    }


def time_all(traffic: Traffic, device: str, timings: Timings) -> None:
    peers: dict[str, Figures] = {}

    def time_peer(name: str, figure: str) -> None:
        peers.setdefault(name, {})[figure] = timings[name, figure]()

    figures = scenarios.embedded(traffic, [partial(time_peer, *each) for each in timings])
    if device == "cpu":
        figures |= arithmetic.use_of_the_cpu(traffic.mixed, figures[f"{MIXED}, {RATE} in batches"])
    for name, own in peers.items():
        show(f"XLM-R base in {name}", own)
    show("embedded", figures, peers)
    for scenario in _OTHER_SCENARIOS:
        show(scenario.__name__, scenario(traffic), peers)


def show(title: str, figures: Figures, peers: Mapping[str, Figures] = MappingProxyType({})) -> None:
    """The peers read no markup, so comments in markup are set against the same ones without it."""
    print(title.replace("_", " "))
    for name, value in figures.items():
        gains = [
            f"{theirs / value if LATENCY in name else value / theirs:.3g} times {peer}"
            for peer, own in peers.items()
            for like, theirs in own.items()
            if name.replace(" in markup", "").startswith(like)
        ]
        print(f"  {value:8.2f}  {name}" + (f" ({', '.join(gains)})" if gains else ""), flush=True)
