"""Opening a file, and having it checked."""

import gzip

from playwright.sync_api import expect

from tests.files.test_exports import DISQUS, TEXTS
from tests.files.test_reading import delimited
from tests.page.steps import (
    TOXIC,
    answer_dialog,
    button,
    cards,
    choose_file,
    current,
    open_file,
    press,
    refuse_for_rate,
)


def column(page):
    return page.get_by_label("Column of comments")


def test_the_column_is_named_and_changed_from_a_list_even_after_a_reload(page):
    open_file(page, delimited([["Content", "remark"], ["My first post", TOXIC]]))
    expect(column(page)).to_have_value("Content")
    page.reload()
    column(page).select_option("remark")
    expect(cards(page)).to_contain_text([TOXIC])
    expect(column(page)).to_have_value("remark")
    page.get_by_label("Policy").select_option("strict")
    button(cards(page), "Reject").click()
    button(page, "Check again under strict").click()
    expect(cards(page)).to_contain_text(["rejected"])
    expect(cards(page)).to_contain_text(["blocked word"], ignore_case=True)


def test_an_unclear_encoding_and_column_are_asked_for(page):
    choose_file(page, "1,謝謝你的幫忙，現在這個軟體可以用了\n2,Thanks\n".encode("big5"))
    expect(page.get_by_role("alert")).to_have_text("The file's text encoding is unclear.")
    page.get_by_label("Encoding").select_option(label="Traditional Chinese (Big5)")
    expect(page.get_by_role("alert")).to_have_text("No column seems to hold the comments.")
    column(page).select_option(label="Column 2")
    expect(cards(page)).to_have_count(2)
    expect(cards(page).filter(has_text="謝謝你的幫忙")).to_be_visible()


def test_a_second_file_replaces_one_that_is_being_read_and_filters_go_with_their_file(page):
    held = []
    page.route("**/page/rows?name=large*", lambda route: held.append(route))
    choose_file(page, b"text\nfrom the large file\n", "large.csv")
    expect(page.get_by_role("status")).to_have_text("Reading large.csv…")
    expect(page.get_by_role("progressbar")).to_be_visible()
    open_file(page, gzip.compress(DISQUS), "disqus.xml.gz")
    for route in held:
        route.continue_()
    expect(cards(page)).to_have_count(2)
    expect(cards(page).filter(has_text=TEXTS[0])).to_contain_text("annid 7")

    page.get_by_label("Search").fill("ann")
    button(page, "Close file").click()
    open_file(page, b"text\nThanks!\n")
    expect(page.get_by_label("Search")).to_have_value("")


def test_an_unfinished_check_says_why_is_mentioned_before_a_download_and_moves_no_card(page):
    page.route(
        "**/detect/batch",
        lambda route: refuse_for_rate(route, 1) if TOXIC in route.request.post_data else route.continue_(),
    )
    choose_file(page, delimited([["text"], *[["Thanks!"]] * 64, [TOXIC]]))
    expect(page.get_by_role("alert")).to_contain_text("allowance")
    expect(page.get_by_text("64 of 65 checked")).to_be_visible()
    asked = answer_dialog(page, accept=False)
    button(page, "Download CSV").click()
    assert asked == ["Comments not checked yet: 1. Download anyway?"]

    button(cards(page).first, "Approve").click()
    page.unroute("**/detect/batch")
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect(current(page)).to_contain_text("line 3")
    button(page, "Sort worst first").click()
    expect(current(page)).to_contain_text(TOXIC)


def test_decisions_outlast_a_refused_close_and_go_to_the_newest_tab(page):
    open_file(page, b"text\nThanks!\n")
    current(page).click()
    press(page, "r")
    answer_dialog(page, accept=False)
    button(page, "Close file").click()
    other = page.context.new_page()
    other.goto("/#queue")
    expect(other.get_by_role("status")).to_have_text("All done · 1 decided")
    expect(page.get_by_text("open in another tab")).to_be_visible()
