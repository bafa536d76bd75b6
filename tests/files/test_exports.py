"""Files as platforms export them."""

import gzip
import io
import json
import zipfile

import pytest

from aegis.tables.reading import format_of
from aegis.tables.upload import rows_of_upload
from aegis_shared.errors import UnreadableFileError
from tests.files.test_reading import FORMS, delimited, read, workbook

TEXTS = ["Fine, <b>thanks</b> & bye", "배송이 너무 느리네요"]

WORDPRESS = f"""<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><title>A blog</title>
  <item><title>No comments</title><content:encoded>A post</content:encoded></item>
  <item><title>Hello</title><link>https://blog.example/hello</link><content:encoded>A post</content:encoded>
    <wp:comment><wp:comment_id>7</wp:comment_id><wp:comment_author><![CDATA[ann]]></wp:comment_author>
      <wp:comment_content><![CDATA[{TEXTS[0]}]]></wp:comment_content><wp:comment_type>comment</wp:comment_type>
      <wp:commentmeta><wp:meta_key>a</wp:meta_key></wp:commentmeta>
      <wp:commentmeta><wp:meta_key>b</wp:meta_key></wp:commentmeta></wp:comment>
    <wp:comment><wp:comment_id>8</wp:comment_id><wp:comment_content>{TEXTS[1]}</wp:comment_content></wp:comment>
  </item>
</channel></rss>""".encode()

DISQUS = f"""<?xml version="1.0" encoding="utf-8"?>
<disqus xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals">
  <category dsq:id="1"><title>General</title></category>
  <thread dsq:id="2"><id/><link>https://blog.example/hello</link><title>Hello</title><message>A post</message></thread>
  <post dsq:id="7"><id/><message>Fine, &lt;b>thanks&lt;/b> &amp; bye</message>
    <author><name>ann</name><isAnonymous>false</isAnonymous></author><thread dsq:id="2"/></post>
  <post dsq:id="8"><message><![CDATA[{TEXTS[1]}]]></message><thread dsq:id="2"/><parent dsq:id="7"/></post>
</disqus>""".encode()

FRAGMENTS = [{"type": "plain", "text": "Fine, "}, {"type": "bold", "text": "<b>thanks</b>"}]
MESSAGES = [
    {
        "id": 7,
        "from": "ann",
        "text": ["Fine, ", FRAGMENTS[1], " & bye"],
        "text_entities": [*FRAGMENTS, {"type": "plain", "text": " & bye"}],
    },
    {"id": 8, "from": "bo", "text": TEXTS[1], "text_entities": [{"type": "plain", "text": TEXTS[1]}]},
]
TELEGRAM = json.dumps({"name": "A group", "id": 1, "messages": MESSAGES}).encode()

VIDEO_COMMENTS = [{"id": "7", "snippet": {"authorDisplayName": "ann", "textOriginal": text}} for text in TEXTS]
YOUTUBE = json.dumps({"pageInfo": {"totalResults": 2}, "items": VIDEO_COMMENTS}).encode()

EXPORTS = {
    "blog.WordPress.xml": (WORDPRESS, ""),
    "disqus.XML.gz": (gzip.compress(DISQUS), ""),
    "piped": (gzip.compress(WORDPRESS), ""),
    "result.json": (TELEGRAM, ""),
    "youtube.json": (YOUTUBE, "snippet.textOriginal"),
    "youtube.jsonl": ("\n".join(map(json.dumps, VIDEO_COMMENTS)).encode(), "snippet.textOriginal"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_comments_with_their_ids_and_authors(name):
    content, column = EXPORTS[name]
    reply = rows_of_upload(content, name, column, "")
    assert [(row["text"], row["problem"]) for row in reply["rows"]] == [(text, None) for text in TEXTS]
    assert (reply["rows"][0]["reference"], reply["rows"][0]["author"], reply["notes"]) == ("7", "ann", [])


def test_rows_keep_their_fields_and_name_their_post():
    assert [row.cells for row in read(TELEGRAM, "json")] == MESSAGES
    wordpress, disqus = read(WORDPRESS, "xml")[0].cells, read(DISQUS, "xml")[1].cells
    assert (wordpress["post.title"], wordpress["commentmeta"]) == ("Hello", [{"meta_key": "a"}, {"meta_key": "b"}])
    assert (disqus["thread.link"], disqus["parent.dsq:id"]) == ("https://blog.example/hello", "7")


def test_nested_fields_are_offered_and_replies_inside_a_row_are_announced():
    with pytest.raises(UnreadableFileError, match=r"'snippet\.textOriginal'"):
        read(YOUTUBE, "json")
    notes, threads = [], [comment | {"replies": {"comments": VIDEO_COMMENTS}} for comment in VIDEO_COMMENTS]
    read(json.dumps(threads).encode(), "json", notes.append, column="snippet.textOriginal")
    assert ["'replies.comments'" in note for note in notes] == [True]


@pytest.mark.parametrize("form", FORMS)
def test_gzip_changes_nothing(form):
    content, kind = FORMS[form]
    assert read(gzip.compress(content), format_of(f"a.{kind}.gz")) == read(content, kind)


HEADLESS = [["3", "comment", "well, no"], ["2", "ann", "yes, please"], ["1", "bo", "3"]]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        *((delimited(HEADLESS, separator), "csv") for separator in ",;\t"),
        (b"sep=;\n" + delimited(HEADLESS, ";"), "csv"),
        (delimited(HEADLESS, "\t", "utf-16"), "txt"),
        (workbook(HEADLESS), "xlsx"),
    ],
    ids=range(6),
)
def test_a_number_picks_a_column_and_takes_no_row_for_a_header(content, kind):
    rows = read(content, kind, column="3")
    assert [list(row.cells.values()) for row in rows] == HEADLESS
    assert [(row.text, row.column, row.problem) for row in rows] == [(row[2], "column_3", None) for row in HEADLESS]


def test_a_number_is_a_name_where_a_header_has_it():
    assert [row.text for row in read(b",0,1\n0,ann,hi\n1,bo,yo\n", column="1")] == ["hi", "yo"]
    assert [row.text for row in read(b"Title,Monday\nid,2023\n1,hi\n", column="2023")] == ["hi"]


@pytest.mark.parametrize("column", ["0", "9"])
def test_a_number_that_is_no_column_is_not_mistaken_for_an_id(column):
    with pytest.raises(UnreadableFileError, match=f"No column named {column}"):
        read(b"0,hi\n9,yo\n10,hey\n", column=column)


def test_commas_in_prose_are_not_taken_for_separators():
    assert [row.text for row in read(b"1;well, no\n2;yes, please\n", column="2")] == ["well, no", "yes, please"]
    assert [row.text for row in read(b"hi\nwell, no\nyo\n", column="1")] == ["hi", "well, no", "yo"]


def test_a_misread_row_keeps_the_best_guess_at_its_text():
    assert [row.text for row in read(b"id,text,by\n1,hi,a\n2,well, no,b\nand more\n")] == ["hi", "well, no", "and more"]


def changed_workbook(change):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["text"], ["a"]]))) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet2.xml") else old.read(name))
    return file.getvalue()


ENTITIES = b'<!DOCTYPE rss [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]>'
REFUSED = {
    "entities": (lambda: ENTITIES + b"<rss>&b;</rss>", "xml", "entities"),
    "a file as an entity": (lambda: b'<!DOCTYPE rss [<!ENTITY a SYSTEM "a.txt">]><rss>&a;</rss>', "xml", "entities"),
    "entities in a workbook": (lambda: changed_workbook(lambda sheet: ENTITIES + sheet), "xlsx", "entities"),
    "huge gzip": (lambda: gzip.compress(bytes(1 << 20)) * 10_000, "csv", "unpacks to over 40 MB"),
    "huge workbook": (lambda: changed_workbook(lambda sheet: sheet + b" " * 41_000_000), "xlsx", "unpacks"),
    "cut gzip": (lambda: gzip.compress(WORDPRESS)[:-20], "xml", "cut short"),
    "cut xml": (lambda: WORDPRESS[:-20], "xml", "not valid XML.*line 11"),
    "other xml": (lambda: b"<html><p>hi</p></html>", "xml", "WordPress or Disqus"),
    "deep xml": (lambda: b"<rss>" * 5000, "xml", "nested"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_harmful_or_damaged_file_is_refused_with_its_cause(case):
    content, kind, cause = REFUSED[case]
    with pytest.raises(UnreadableFileError, match=cause):
        read(content(), kind)


@pytest.mark.parametrize(
    ("content", "question"),
    [
        (b"id,remark\n1,hi\n", "column"),
        (b"id,caption,comments\n1,hi,2\n", "column"),
        (b"you idiot\ncomment\nbye\n", "column"),
        ("text\n안녕하세요 여러분 반갑습니다\n".encode() * 9 + b"caf\xe9\n", "encoding"),
    ],
    ids=range(4),
)
def test_the_page_is_asked_what_is_unclear_without_a_flag(content, question):
    reply = rows_of_upload(content, "a.csv", "", "")
    assert (reply["question"], "--" in reply["cause"]) == (question, False)


def test_a_wide_file_of_short_rows_gives_the_page_a_reply_of_its_own_size():
    content = delimited([["Exported on Monday"], ["text", *range(999)], *[["a"]] * 2000])
    reply = rows_of_upload(content, "a.csv", "", "")
    assert (len(reply["rows"]), len(reply["notes"])) == (2000, 1)
    assert len(json.dumps(reply)) < 30 * len(content)
