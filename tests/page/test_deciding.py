"""Working through a file's comments."""

import json

from playwright.sync_api import expect

from aegis_training.data.platform import read_platform_file
from tests.files.test_reading import delimited, read
from tests.page.steps import TOXIC, button, cards, current, downloaded, downloaded_rows, open_file, press
from tests.servers import Api


def thanks(rows):
    """The same text has the same score, so the rows stay in order."""
    return delimited([["id", "author", "text"], *([f"c{n}x", f"user{n}y", "Thanks!"] for n in range(rows))])


def editor(page):
    return page.get_by_label("Edited comment")


def test_the_next_comment_stays_in_view_and_no_key_decides_one_unseen(page):
    open_file(page, thanks(30))
    current(page).click()
    press(page, *"aarrara")
    expect(current(page)).to_contain_text("id c7x")
    expect(current(page)).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("status")).to_have_text("23 left · 7 decided")
    expect(page.get_by_role("status")).to_be_in_viewport()
    cards(page).last.scroll_into_view_if_needed()
    press(page, "r")
    expect(current(page)).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("status")).to_contain_text("7 decided")


def test_a_double_click_makes_one_decision_which_a_button_undoes(page):
    open_file(page, thanks(3))
    page.get_by_label("Decision").select_option("undecided")
    button(cards(page).first, "Approve").dblclick()
    expect(page.get_by_role("status")).to_have_text("2 left · 1 decided · 2 shown")
    button(page, "Undo").click()
    expect(page.get_by_role("status")).to_have_text("3 left · 0 decided")
    expect(current(page)).to_contain_text("id c0x")


def test_a_large_file_is_searched_by_id_and_author_and_drawn_a_page_at_a_time(page):
    open_file(page, thanks(1000))
    for sought in ("C998X", "user998y"):
        page.get_by_label("Search").fill(sought)
        expect(cards(page)).to_contain_text(["user998yid c998x"])
    press(page, "Enter", "r")
    page.get_by_label("Search").fill("")
    expect(cards(page)).to_have_count(50)
    page.get_by_role("button", name="Later comments").click()
    press(page, "k", "a")
    expect(current(page)).to_contain_text("id c50x")
    expect(page.get_by_role("status")).to_have_text("998 left · 2 decided")


def test_an_edit_stands_when_approved_and_every_download_holds_it(page, server):
    texts = [TOXIC, "@alice thanks", " =1+1\r\n_x0041_\x01 <b>&amp; 배송이 빠르네요 😀"]
    open_file(page, delimited([["id", "text"], *([f"00{n}", text] for n, text in enumerate(texts))]))
    button(cards(page).filter(has_text=TOXIC), "Edit").click()
    expect(editor(page)).to_have_value(Api(server.url, "secret").detoxify(TOXIC)["text"])
    editor(page).fill("It jammed.")
    press(page, "Control+Enter")
    button(cards(page).filter(has_text="It jammed."), "Approve").click()
    press(page, "a", "a")
    expect(page.get_by_role("status")).to_have_text("All done · 3 decided")

    finals = ["It jammed.", *texts[1:]]
    sheet = read(downloaded(page, "Download xlsx").read_bytes(), "xlsx")
    assert [(row.cells["id"], row.text, row.cells["final_text"]) for row in sheet] == [
        (f"00{n}", texts[n], finals[n]) for n in range(3)
    ]
    assert downloaded_rows(page, "decision", "final_text") == [
        ("edited", finals[0]),
        *(("approved", f"'{text}") for text in texts[1:]),
    ]
    examples = read_platform_file(downloaded(page, "Download for fine-tuning"))
    assert [(example.text, example.label) for example in examples] == [
        (TOXIC, "offensive"),
        *((text, "normal") for text in finals),
    ]


def test_a_reload_keeps_the_place_the_filter_the_undo_and_the_draft(page):
    open_file(page, thanks(30))
    page.get_by_label("Decision").select_option("undecided")
    current(page).click()
    press(page, *"arjjjjjje")
    editor(page).fill("Half a thou")
    page.reload()
    expect(editor(page)).to_have_value("Half a thou")
    expect(editor(page)).to_be_in_viewport()
    expect(current(page)).to_contain_text("id c8x")
    expect(page.get_by_label("Decision")).to_have_value("undecided")
    press(page, "Escape", "u")
    expect(current(page)).to_contain_text("id c1x")
    expect(page.get_by_role("status")).to_contain_text("1 decided")


def test_escape_never_drops_a_draft(page):
    open_file(page, thanks(1))
    button(page, "Edit").click()
    editor(page).fill("고마워")
    page.context.new_cdp_session(page).send(
        "Input.imeSetComposition", {"text": "요", "selectionStart": 1, "selectionEnd": 1}
    )
    press(page, "Escape")
    expect(editor(page)).to_have_value("고마워요")
    editor(page).blur()
    editor(page).press("Escape")
    expect(current(page)).to_contain_text("unsaved draft")
    press(page, "e")
    expect(editor(page)).to_have_value("고마워요")


def test_an_approved_row_with_a_read_error_keeps_its_text(page):
    open_file(page, b"id,text,by\n1,fine,ann\n2,well, thanks,bo\n")
    button(cards(page).filter(has_text="The row has 4 cells"), "Approve").click()
    assert downloaded_rows(page, "final_text") == [("",), ("well, thanks",)]


def released_item(number, text, action="allow", spans=(), **fields):
    """As the first release saved it."""
    toxic = action != "allow"
    detection = {"action": action, "toxic": toxic, "score": 0.99 * toxic, "label": "offensive" if toxic else "normal"}
    detection |= {"language": "en", "targets": [], "spans": list(spans)}
    row = {"line": number + 2, "cells": [["n", str(number)], ["text", text]], "text": text, "problem": None}
    return row | {"id": number, "file": "old.csv", "policy": "default", "detection": detection} | fields


def flagged(number, text, action, category, intensity):
    span = {"start": 0, "end": 4, "category": category, "intensity": intensity, "targets": [], "confidence": 0.9}
    return released_item(number, text, action, [span])


def save_as_released(page, items):
    page.goto("/healthz")
    page.evaluate(
        """(items) => new Promise((resolve) => {
            sessionStorage.setItem("key", "secret");
            const request = indexedDB.open("aegis", 1);
            request.onupgradeneeded = () => {
                const store = request.result.createObjectStore("items", { keyPath: "id" });
                JSON.parse(items).forEach((item) => store.put(item));
            };
            request.onsuccess = () => resolve(request.result.close());
        })""",
        json.dumps(items),
    )
    page.goto("/#queue")


def test_decisions_saved_by_the_first_release_open_whole(blank_page):
    items = [
        released_item(0, "one", decision="approved"),
        released_item(1, "two", decision="rejected"),
        released_item(2, "three", decision="edited", edited="3"),
        released_item(3, "four", decision="approved", edited="overruled"),
        released_item(4, "five", decision=None),
        released_item(5, "Thanks!", detection=None),
    ]
    save_as_released(blank_page, items)
    expect(cards(blank_page)).to_have_count(6)
    expect(blank_page.get_by_role("status")).to_have_text("2 left · 4 decided")
    expect(current(blank_page)).to_contain_text("Thanks!")
    assert downloaded_rows(blank_page, "decision", "final_text") == [
        ("approved", "one"),
        ("rejected", ""),
        ("edited", "3"),
        ("approved", "four"),
        ("", ""),
        ("", ""),
    ]


def test_threats_and_then_hate_come_before_swearing_whatever_the_verdict(blank_page):
    items = [
        flagged(0, "some swearing", "block", "profanity", "soft"),
        flagged(1, "some hate", "block", "identity_attack", "hard"),
        flagged(2, "some threat", "review", "threat", "hard"),
    ]
    save_as_released(blank_page, items)
    expect(cards(blank_page)).to_contain_text(["Threat", "Attack on a group", "Swearing"])


def test_someone_in_danger_comes_first_with_their_words_marked(page):
    despair = "I have decided to kill myself this weekend."
    open_file(page, delimited([["text"], [TOXIC], ["I will find you and kill you."], [despair]]))
    expect(current(page)).to_contain_text("Possible self-harm")
    expect(current(page).locator("mark.concern")).to_contain_text("kill myself")
    assert downloaded_rows(page, "concerns") == [("",), ("",), ("self_harm",)]
