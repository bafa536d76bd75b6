import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aegis_detector.rewriter.layout import Layout, Role
from aegis_detector.rewriter.style import rewritten
from aegis_detector.rewriter.writing import Gap, extent_logits, extents_about, passage_layout
from aegis_shared.edits import Edit
from aegis_shared.scripts import script_language
from aegis_training.rewriter.alignment import aligned

PARTS = [
    "the",
    "F*CK",
    "don't",
    " ",
    "  ",
    ", ",
    "***",
    "존나",
    "ㅅㅂ",
    "他妈",
    "軟體",
    "👨‍👩‍👧",
    "\u200b",
    "㈜",
    "▁",
    "</s>",
]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=10).map("".join)


@given(TEXTS)
def test_cuts_part_the_original_without_overlap(rewriter, text):
    pieces = rewriter.runtime.vocabulary.read(text)
    assert not {0, 1, 2} & set(pieces.ids)
    edges = [
        edge
        for extent in zip(pieces.cuts, pieces.cuts[1:], strict=False)
        if pieces.ids
        for edge in pieces.stretch(extent)
    ]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


@settings(max_examples=30)
@given(st.integers(0, 2**32 - 1))
def test_an_extent_scores_the_sum_of_its_own_tokens(rewriter, seed):
    pieces = rewriter.runtime.vocabulary.read("well that damn printer jammed again")
    logits = np.random.default_rng(seed).normal(size=(len(pieces.ids) + 2, 3))
    extents = extents_about(pieces, pieces.extents([(10, 14)])[0])
    wanted = [logits[a + 1, 0] + logits[a + 1 : b + 1, 1].sum() + logits[b, 2] for a, b in extents[1:]]
    np.testing.assert_allclose(extent_logits(logits, extents), [0, *wanted])


def test_reading_step_by_step_gives_what_reading_at_once_gives(rewriter):
    runtime = rewriter.runtime
    pieces = runtime.vocabulary.read("This blender is shit.")
    [flagged] = pieces.extents([(16, 20)])
    layout = passage_layout(pieces, [flagged])
    passage = runtime.read(layout)
    blank = Gap.opened(layout, flagged).with_piece(layout, pieces.ids[0]).ask(layout)
    stepwise, at_once = (runtime.next_pieces(runtime.read(layout, each), [blank], "en") for each in (passage, None))
    np.testing.assert_allclose(np.exp(stepwise), np.exp(at_once), atol=0.1)  # Activations are rounded to 8 bits.


def test_a_group_sees_only_itself_and_what_it_is_given():
    layout = Layout()
    first = layout.add([5, 6], [Role.PLAIN] * 2)
    layout.add([7], [Role.PLAIN], 2, first[:1])
    assert layout.visibility().astype(int).tolist() == [[1, 1, 0], [1, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize(
    ("before", "old", "new", "after", "result"),
    [
        ("The ", "damn", "", " printer", "The printer"),
        ("", "Hey moron,", "", " the exit is left", "The exit is left"),
        ("", "Fuck", "I hate", " cancer", "I hate cancer"),
        ("", "Damn", "", " iPhone froze", "iPhone froze"),
        ("THIS IS ", "SHIT", "bad", "!", "THIS IS BAD!"),
        ("He is ", "an idiot", "a fool", ".", "He is a fool."),
        ("Send a ", "fucking", "", " email.", "Send an email."),
        ("What a ", "shitty", "awful", " day.", "What an awful day."),
        ("It is an ", "effing", "", " user error.", "It is a user error."),
        ("택배 ", "기사 새끼가", "기사가", " 또 던졌네", "택배 기사가 또 던졌네"),
        ("배송 ", "존나", "정말", " 느리네", "배송 정말 느리네"),
        ("", "妈的，", "唉，", "又闪退了", "唉，又闪退了"),
        ("這個軟體", "爛透了", "很難用", "", "這個軟體很難用"),
    ],
)
def test_a_labelled_edit_comes_back_from_the_writers_pieces(rewriter, before, old, new, after, result):
    vocabulary, text = rewriter.runtime.vocabulary, before + old + after
    pieces = vocabulary.read(text)
    extent, written = aligned(vocabulary, pieces, Edit(len(before), len(before + old), new))
    edit = Edit(*pieces.stretch(extent), vocabulary.spell(written))
    assert rewritten(text, [edit], script_language(text)) == result
