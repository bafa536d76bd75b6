from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
import regex
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torchcrf import CRF

from aegis_detector.detector import Detector
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import BUNDLED
from aegis_detector.model.crf import OUTSIDE, CrfDecoder, constrain
from aegis_detector.model.onnx_graph import largest_product_graph
from aegis_detector.model.onnx_runtime import OnnxRuntime, open_session, products_saturate
from aegis_detector.model.torch_runtime import TorchRuntime
from aegis_shared.policy import Policy
from aegis_shared.taxonomy import TAGS
from aegis_training.evaluation.measures import character_f1

TEXTS = [
    "Thanks, that fixed it!",
    "You are a fucking idiot.",
    "배송이 존나 느리네요",
    "这个软件太他妈慢了",
    "Hello. " * 90,
]


@pytest.fixture(scope="module")
def runtime(checkpoint):
    return OnnxRuntime(checkpoint)


@given(st.integers(0, 2**32 - 1), st.integers(1, 30))
def test_the_decoder_matches_pytorch_crf_and_gives_only_valid_tags(seed, length):
    chance = np.random.default_rng(seed)
    start, transitions, end, emissions = (
        chance.normal(size=shape).astype(np.float32) for shape in (5, (5, 5), 5, (length, 5))
    )
    reference = CRF(len(TAGS), batch_first=True)
    reference.start_transitions.data, reference.transitions.data = map(torch.from_numpy, constrain(start, transitions))
    reference.end_transitions.data = torch.from_numpy(end)
    tags = CrfDecoder(start, transitions, end).decode(emissions)
    assert tags == reference.decode(torch.from_numpy(emissions)[None], torch.ones(1, length, dtype=torch.bool))[0]
    for previous, tag in pairwise(TAGS[index] for index in [OUTSIDE, *tags]):
        assert not tag.startswith("I") or previous[1:] == tag[1:]


def test_torch_agrees_with_the_int8_runtime_from_many_threads(checkpoint, encoder):
    in_torch = Detector(
        TextEncoder(checkpoint, TorchRuntime(checkpoint, "cuda" if torch.cuda.is_available() else "cpu"))
    )
    with ThreadPoolExecutor(5) as pool:
        found = list(pool.map(lambda text: in_torch.detect([text])[0], TEXTS))
    for ours, theirs in zip(Detector(encoder).detect(TEXTS), found, strict=True):
        assert ours.score == pytest.approx(theirs.score, abs=0.05)
        assert character_f1(ours.spans, theirs.spans) >= 0.8


def test_a_comment_gets_the_same_verdict_on_two_cores_as_on_one_and_in_a_crowd(checkpoint, encoder):
    expected, wide = (
        Detector(encoder).detect(TEXTS),
        Detector(TextEncoder(checkpoint, OnnxRuntime(checkpoint, cores=2))),
    )
    assert [wide.detect([text])[0] for text in TEXTS] == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(wide.detect, [TEXTS] * 4)) == [expected] * 4


@settings(max_examples=10)
@given(st.lists(st.lists(st.integers(4, 9999), min_size=1, max_size=20), min_size=1, max_size=40), st.data())
def test_a_windows_states_do_not_depend_on_those_beside_it(runtime, windows, data):
    place = data.draw(st.integers(0, len(windows) - 1))
    [alone] = runtime.encode([windows[place]])
    assert all(map(np.array_equal, alone, list(runtime.encode(windows))[place]))


def test_plain_text_stops_early_and_a_low_threshold_still_gets_its_spans(encoder):
    plain, rude = encoder.encode(["The meeting has moved to Tuesday morning.", "You are a fucking idiot."])
    assert (plain.windows[0].depth, bool(rude.windows[0].depth)) == (None, True)
    [flagged] = Detector(encoder).detect([plain.text], policy=Policy(review=0.0001))
    assert flagged.spans


def test_the_largest_int8_product_is_exact_on_this_cpu():
    session = open_session(*largest_product_graph(), unsigned_weights=products_saturate())
    assert session.run(None, {"ones": np.ones((1, 64), np.float32)})[0] == pytest.approx(64, rel=1e-3)


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(["idiot", "병신", "傻逼", "🖕🏽", " ", "e\u0301", "thanks"]) | st.text(max_size=5)).map(
        "".join
    )
)
def test_spans_are_ordered_whole_graphemes_of_toxic_text(encoder, text):
    [detection] = Detector(encoder).detect([text])
    assert bool(detection.spans) == bool(detection.toxic)
    edges = [edge for span in detection.spans for edge in (span.start, span.end)]
    assert edges == sorted(set(edges))
    assert set(edges) <= {match.start() for match in regex.finditer(r"\X", text)} | {len(text)}
    assert all(text[span.start : span.end] == span.text for span in detection.spans)


def test_the_bundled_model_is_small_and_from_open_data(checkpoint):
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 65_000_000
    assert checkpoint.config.trained_on
    assert all(regex.match("MIT|CC0|CC BY|Apache", terms) for terms in checkpoint.config.trained_on.values())
