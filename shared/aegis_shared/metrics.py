"""Prometheus metrics. Every label takes its values from a fixed set."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics

from aegis_shared.process_metrics import ProcessFamilyCollector

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
REGISTRY.register(ProcessFamilyCollector())

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"aegis_{name}", meaning, labels, registry=REGISTRY)


def _seconds(name: str, meaning: str, label: str) -> Histogram:
    return Histogram(f"aegis_{name}_seconds", meaning, [label], buckets=_SECONDS, registry=REGISTRY)


REQUESTS = _counter("requests", "HTTP requests answered.", "route", "status")
REQUEST_SECONDS = _seconds("request", "Time to answer an HTTP request.", "route")
_STAGE_ERRORS = _counter("stage_errors", "Calls to the detector or the generator that failed.", "stage")
_STAGE_SECONDS = _seconds("stage", "Time in the detector or the generator, with any wait.", "stage")
CACHE_LOOKUPS = _counter("cache_lookups", "Results looked for in the cache.", "result")
CACHE_ERRORS = _counter("cache_errors", "Redis calls that failed.")
DETECTIONS = _counter("detections", "Verdicts returned.", "label", "action", "policy", "language")
CONCERNS = _counter("concerns", "Comments returned with a concern.", "name", "policy", "language")
REWRITES = _counter("rewrites", "Rewrites returned.", "status", "rewriter", "rounds", "degraded", "policy", "language")
REJECTIONS = _counter("critic_rejections", "Faults that the critic found in candidates.", "rewriter", "reason")
LLM_CALLS = _counter("llm_calls", "Chat completions asked for.", "outcome")
LLM_TOKENS = _counter("llm_tokens", "Tokens that the LLM reported.", "kind")
LLM_IN_FLIGHT = Gauge("aegis_llm_passages", "Passages that wait for the LLM.", registry=REGISTRY)
QUEUED = Gauge("aegis_queue_characters", "Work taken on and not yet answered.", ["lane"], registry=REGISTRY)
BATCH_TEXTS = Histogram("aegis_batch_texts", "Texts in a request.", buckets=(1, 4, 16, 64, 256), registry=REGISTRY)
POLICIES_STALE = Gauge("aegis_policies_stale", "1 while the policy file is faulty and not in force.", registry=REGISTRY)
MODEL = Gauge("aegis_model_info", "The detector's model.", ["version", "device"], registry=REGISTRY)


@contextmanager
def timed_stage(stage: str) -> Iterator[None]:
    with _STAGE_SECONDS.labels(stage).time(), _STAGE_ERRORS.labels(stage).count_exceptions():
        yield
