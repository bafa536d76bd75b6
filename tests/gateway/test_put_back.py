import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from aegis_gateway.rewriting.passages import masks
from aegis_gateway.rewriting.put_back import MarkedUp
from aegis_shared.differences import differences
from aegis_shared.markup.visible import Visible
from aegis_shared.masks import MaskStyle


def reworded(text, new):
    visible = Visible.of(text)
    return MarkedUp(visible).edited(differences(visible.shown.text, new))


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("卖家是<b>傻逼</b>，发错货了。", "卖家是外行，发错货了。", "卖家是<b>外行</b>，发错货了。"),
        ("The <b><i>damn</i></b> bus", "The bus", "The bus"),
        ("It is **damn slow** now", "It is slow now", "It is **slow** now"),
        ("<b>Damn</b>, that hurt", "That hurt", "That hurt"),
        ("Tom &amp; the d&#97;mn cat", "Tom & the cat", "Tom &amp; the cat"),
        ("It broke, **idiot!** Fix it.", "It broke! Fix it.", "It broke! Fix it."),
        ("You idiot <@123> broke it", "You broke it", "You <@123> broke it"),
        ("A **moron** wrote it", "A *** wrote it", "A *** wrote it"),
        ("A ***moron*** wrote it", "A *** wrote it", "A *** wrote it"),
        ("**You moron** again", "You *** again", "**You \\*\\*\\*** again"),
        ("See [crap](https://a.com/b) here", "See this here", "See [this](https://a.com/b) here"),
        ("<@U024BE7LH> a damn nice one :tada:", " a nice one ", "<@U024BE7LH> a nice one :tada:"),
        ("&lt;b&gt; is such a damn tag", "Such a tag is <b>", "Such a tag is &lt;b&gt;"),
    ],
)
def test_a_rewrite_goes_back_into_its_markup(text, new, expected):
    assert reworded(text, new) == expected


class Elements(HTMLParser):
    """Fails on a tag that is not closed in order, or that is empty."""

    def __init__(self, html):
        super().__init__()
        self.open, self.text = [], ""
        self.feed(html)
        self.close()
        assert not self.open

    def handle_starttag(self, tag, _):
        self.open.append((tag, len(self.text)))

    def handle_endtag(self, tag):
        opened, start = self.open.pop()
        assert opened == tag
        assert self.text[start:].strip()

    def handle_data(self, data):
        self.text += data


WORDS = st.sampled_from(["bus", "late", "again", "배송이", "느려요", "软件", "太慢", "caf&eacute;", "&#20667;"])
HTML = ["<b>{}</b>", "<em>{}</em>", '<span class="a">{}</span>']
MARKDOWN = ["**{}**", "*{}*", "~~{}~~", "[{}](https://example.com/a)", '<a href="/b">{}</a>']
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
NESTED = st.recursive(PHRASES, lambda inner: st.builds(str.format, st.sampled_from(HTML), inner), max_leaves=3)
COMMENTS = st.lists(NESTED | st.builds(str.format, st.sampled_from(MARKDOWN), PHRASES), min_size=1, max_size=5).map(
    lambda parts: f"Well {' '.join(parts)} then"
)


@given(COMMENTS, st.sampled_from(["", "fine", "***"]), st.data())
def test_valid_markup_stays_valid_and_shows_the_new_words(text, replacement, data):
    visible = Visible.of(text)
    words, marked_up = list(re.finditer(r"\S+", visible.shown.text))[1:-1], MarkedUp(visible)
    first = data.draw(st.integers(0, len(words) - 1))
    start, end = words[first].start(), data.draw(st.sampled_from(words[first:])).end()
    new = " ".join(f"{visible.shown.text[:start]}{replacement}{visible.shown.text[end:]}".split())
    edits = masks([(start, end)]) if replacement == "***" else list(differences(visible.shown.text, new))
    rendered = Elements(MarkdownIt("commonmark").enable("strikethrough").render(marked_up.edited(edits))).text
    if len(marked_up.anchors(start, end)) <= bool(replacement):  # The critic passes no rewrite that loses a label.
        assert rendered.split() == new.split()


@given(
    st.lists(st.sampled_from([*'<>[]()*_`|&;:#\\/\n\t-="a好', "<b>", "</b>", "&#10;", "```", "\ud83d"])).map("".join)
)
def test_any_text_maps_back_in_order_and_is_unchanged_without_edits(text):
    visible = Visible.of(text)
    assert list(visible.shown.starts) == sorted(visible.shown.starts)
    assert len(visible.shown.starts) == len(visible.shown.ends) == len(visible.shown.text)
    assert MarkedUp(visible).edited([]) == text


@pytest.mark.parametrize(
    ("style", "mask"), [({}, "***"), ({"character": "#"}, "###"), ({"length": 4, "keep_first_letter": True}, "傻****")]
)
def test_emphasis_around_nothing_but_a_mask_goes_in_any_style(style, mask):
    marked_up, hidden = MarkedUp(Visible.of("卖家是**傻逼**，发错货了")), [(3, 5)]
    assert marked_up.edited(masks(hidden), (), MaskStyle(**style), hidden) == f"卖家是{mask}，发错货了"
