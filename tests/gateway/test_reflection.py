"""The loop of generating, criticising and reflecting, around a detector that follows simple rules."""

import asyncio
import json
import re

import pytest

from aegis_gateway.pipeline import Pipeline
from aegis_gateway.policies import NamedPolicy
from aegis_gateway.wire import DetoxifyOptions
from aegis_shared.detection import Detection
from aegis_shared.errors import GeneratorUnavailableError
from aegis_shared.service_messages import Appraisal, Critique, Generation
from aegis_shared.settings import Settings
from tests.gateway.test_passages import span_on

RUDE, CIVIL, EDITED = "The rude bus is late.", "The slow bus is late.", "The bus is late."
DOUBTFUL = "The odd bus is late."


def detection(text):
    spans = [span_on(text, word) for word in ("rude", "sly") if word in text][:1]
    verdict = {"action": "review" if spans else "allow", "toxic": bool(spans), "score": float(bool(spans))}
    return Detection(**verdict, label=None, native_label=None, language="en", targets=[], model="rules", spans=spans)


def critique(text):
    found = detection(text)
    soundness = 0.6 if "odd" in text else 0.95
    return Critique(
        text=text, detection=found, fidelity=1, fluency=1, soundness=soundness, faults=["toxic"] * found.toxic
    )


class RuleDetector:
    def __init__(self, edits, **appraisal):
        self._edits, self.searches = edits, 0
        self._appraisal = Appraisal(**{"point": 1, "lingering_harm": 0} | appraisal)

    async def detect(self, texts, *_):
        return list(map(detection, texts))

    async def appraise(self, passages):
        return [self._appraisal] * len(passages)

    async def critique(self, groups, _):
        return [[critique(generation.text) for generation in group.generations] for group in groups]

    async def edit(self, passages, _):
        self.searches += 1
        if self._edits is None:
            await asyncio.Future()
        return [list(map(critique, self._edits))]


class ListGenerator:
    def __init__(self, answers):
        self._answers, self.requests = answers, []

    async def generate(self, request):
        self.requests.append(request)
        if not self._answers:
            raise GeneratorUnavailableError("Down.")
        return [Generation(text=self._answers[min(len(self.requests), len(self._answers)) - 1])]


def detoxify(detector, generator, text=RUDE, **options):
    async def run():
        pipeline = Pipeline(Settings(), detector, generator)
        return await pipeline.detoxify(text, pipeline.plan(DetoxifyOptions(**options), NamedPolicy()))

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("strategy", "answers", "edits", "text", "rounds", "calls", "searches"),
    [
        ("reflect", [CIVIL], [EDITED], CIVIL, 0, 1, 0),
        ("reflect", [RUDE, RUDE, CIVIL], [EDITED], CIVIL, 2, 3, 0),
        ("reflect", [RUDE], [EDITED], EDITED, 3, 4, 1),
        ("reflect", [RUDE], [RUDE], "The *** bus is late.", 3, 4, 1),
        ("reflect", [DOUBTFUL], [EDITED], EDITED, 0, 1, 1),
        ("reflect", [DOUBTFUL], ["An odd bus is late."], DOUBTFUL, 0, 1, 1),
        ("cascade", [CIVIL], [DOUBTFUL], DOUBTFUL, 0, 0, 1),
        ("guided", [RUDE, CIVIL], [RUDE, EDITED], EDITED, 0, 1, 1),
        ("cascade", [CIVIL], [EDITED], EDITED, 0, 0, 1),
        ("cascade", [RUDE, CIVIL], [], CIVIL, 1, 2, 1),
        ("edit", [CIVIL], [], "The *** bus is late.", 0, 0, 1),
    ],
)
def test_each_rewriter_is_the_fallback_of_the_one_before(strategy, answers, edits, text, rounds, calls, searches):
    detector, generator = RuleDetector(edits), ListGenerator(answers)
    rewrite = detoxify(detector, generator, strategy=strategy)
    assert (rewrite.text, rewrite.rounds, rewrite.degraded) == (text, rounds, False)
    assert (len(generator.requests), detector.searches) == (calls, searches)


def test_a_reflection_stands_alone_with_the_passage_the_draft_and_what_to_change():
    generator = ListGenerator(["That sly bus is late.", RUDE, CIVIL])
    detoxify(RuleDetector([]), generator)
    first, second = (json.loads(request.messages[-1].content) for request in generator.requests[1:])
    assert second == {"problems": ["It is still abusive."], "text": "The ___ bus is late."}
    assert first == second | {"rejected": "That ___ bus is late."}


def test_a_mask_spares_the_harmless_part_of_a_span():
    assert detoxify(RuleDetector([], harmless=[(6, 8)]), None).text == "The ***de bus is late."
    assert detoxify(RuleDetector([], harmless=[(3, 8)]), None).text == "The *** bus is late."


def test_a_comment_whose_harm_lingers_reaches_no_rewriter():
    detector, generator = RuleDetector([EDITED], lingering_harm=1), ListGenerator([CIVIL])
    rewrite = detoxify(detector, generator)
    assert (rewrite.status, rewrite.reason, generator.requests, detector.searches) == ("withheld", "still_toxic", [], 0)


def test_passages_beyond_the_hundredth_are_masked():
    class Everywhere(RuleDetector):
        async def detect(self, texts, *_):
            found = detection(texts[0])
            places = [word.span() for word in re.finditer("rude", texts[0])]
            found.spans = [found.spans[0].model_copy(update={"start": start, "end": end}) for start, end in places]
            return [found]

    rewrite = detoxify(Everywhere([EDITED]), None, " ".join([RUDE] * 101))
    assert (rewrite.status, rewrite.text) == ("redacted", f"{EDITED} " * 100 + "The *** bus is late.")


def test_an_llm_that_is_down_leaves_a_degraded_answer():
    rewrite = detoxify(RuleDetector([EDITED]), ListGenerator([]))
    assert (rewrite.text, rewrite.rewriter, rewrite.degraded) == (EDITED, "editor", True)


def test_when_time_runs_out_the_answer_is_a_checked_mask():
    rewrite = detoxify(RuleDetector(edits=None), None, timeout_ms=20)
    assert (rewrite.status, rewrite.text, rewrite.degraded) == ("redacted", "The *** bus is late.", True)


def test_what_only_the_last_check_finds_is_masked():
    rewrite = detoxify(RuleDetector([EDITED]), None, f"{RUDE} A sly driver.")
    assert (rewrite.status, rewrite.text) == ("redacted", f"{EDITED} A *** driver.")
