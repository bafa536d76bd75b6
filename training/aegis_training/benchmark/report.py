"""Running the scenarios, and printing each figure beside the peers'."""

from collections.abc import Mapping

from aegis_shared.errors import SetupError
from aegis_training.benchmark import arithmetic, scenarios
from aegis_training.benchmark.scenarios import EVERYDAY_RATES, LATENCY, RATES, Figures
from aegis_training.benchmark.traffic import Traffic

Peers = Mapping[str, Figures]


def time_peers(traffic: Traffic, device: str, *, downloads: bool) -> Peers:
    try:
        from aegis_training.benchmark.baseline import Baseline
    except ImportError as error:
        raise SetupError(
            f"The baseline needs {error.name}: install the `torch` extra, or pass --no-baseline."
        ) from error
    baseline, traffics = Baseline(device, downloads=downloads), list(filter(None, traffic))
    speeds = {
        "transformers": [baseline.in_transformers(texts, times_latency=texts is traffic.mixed) for texts in traffics]
    }
    if device == "cpu":
        speeds["int8"] = baseline.in_int8(*traffics)
    peers = {}
    for name, (mixed, *everyday) in speeds.items():
        own = {"one comment, median ms": 1000 * mixed.latency, "batches, comments a second": mixed.rate}
        show(f"XLM-R base in {name}", own | ({EVERYDAY_RATES[0]: everyday[0].rate} if everyday else {}))
        peers[name] = {LATENCY: 1000 * mixed.latency} | dict.fromkeys(RATES, mixed.rate)
        peers[name] |= {figure: each.rate for each in everyday for figure in EVERYDAY_RATES}
    return peers


def time_aegis(traffic: Traffic, device: str, peers: Peers) -> None:
    figures = scenarios.embedded(traffic.mixed, traffic.everyday)
    if device == "cpu":
        peak, used = arithmetic.peak_operations(), arithmetic.operations_a_comment(traffic.mixed) * figures[RATES[0]]
        figures |= {"int8 peak, GOP/s": peak / 1e9, "share of it in batches, %": 100 * used / peak}
        figures["Python outside the encoder, ms a comment"] = 1000 * arithmetic.seconds_in_python(traffic.mixed)
    show("embedded", figures, peers)
    for scenario in (scenarios.split, scenarios.two_processes, scenarios.library, scenarios.command_line):
        show(scenario.__name__, scenario(traffic.mixed), peers)


def show(title: str, figures: Figures, peers: Peers | None = None) -> None:
    print(title.replace("_", " "))
    for name, value in figures.items():
        gains = [
            f"{own[name] / value if name == LATENCY else value / own[name]:.3g} times {peer}"
            for peer, own in (peers or {}).items()
            if name in own
        ]
        print(f"  {value:8.2f}  {name}" + (f" ({', '.join(gains)})" if gains else ""), flush=True)
