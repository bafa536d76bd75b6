"""Checking a comment."""

import signal

from playwright.sync_api import expect

from tests.page.steps import THREAT, TOXIC, button, press, refuse_for_rate
from tests.servers import Api


def field(page):
    return page.get_by_role("textbox", name="Comment")


def verdict(page):
    return page.get_by_role("region", name="Verdict")


def check(page, text):
    field(page).fill(text)
    press(page, "Control+Enter")


def test_a_comment_is_marked_after_emoji_and_its_markup_and_long_link_stay_text(page):
    text = f"😀👨‍👩‍👧 <img src=x onerror=alert(1)> Hello. {TOXIC} https://example.com/{'a1' * 100}"
    check(page, text)
    expect(verdict(page).locator("mark")).to_have_text(["fucking"])
    expect(verdict(page)).to_contain_text(text)
    page.get_by_text("Details").click()
    expect(page.locator("del").first).to_contain_text("fucking")
    expect(page.locator("main img")).to_have_count(0)


def test_only_the_clean_text_is_copied_by_selection_keyboard_and_touch(page, server):
    clean = Api(server.url, "secret").detoxify(TOXIC)["text"]
    assert not page.evaluate("isSecureContext")

    def by_selection():
        page.get_by_role("region", name="Rewrite").get_by_text(clean).click(click_count=3)
        press(page, "Control+c")

    for copy in (by_selection, lambda: button(page, "Copy").press("Enter"), button(page, "Copy").tap):
        check(page, TOXIC)
        press(page, "Control+a", "Control+c")
        copy()
        field(page).fill("")
        press(page, "Control+v")
        assert field(page).input_value().strip() == clean


def test_a_verdict_is_never_stale_and_the_policy_is_kept(page):
    check(page, "The printer works.")
    expect(verdict(page)).to_contain_text("allowNothing harmful foundPolicy: default")
    page.get_by_label("Policy").select_option("strict")
    expect(verdict(page)).to_contain_text("blockBlocked wordPolicy: strict")
    field(page).fill("Something else")
    expect(verdict(page)).to_be_hidden()
    page.reload()
    expect(page.get_by_label("Policy")).to_have_value("strict")


def test_verdicts_and_refusals_are_in_a_moderators_words(page):
    check(page, THREAT)
    expect(verdict(page).get_by_role("heading")).to_contain_text("Threat")
    expect(verdict(page)).to_contain_text("Do not publish it.")
    check(page, "word " * 12_000)
    expect(page.get_by_role("alert")).to_contain_text("too long to check")
    check(page, "Hartelijk bedankt voor de hulp, nu werkt alles weer op mijn computer.")
    expect(verdict(page)).to_contain_text("Ask someone who reads Dutch.")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_marks_of_a_long_comment_are_in_view(page):
    check(page, "The manual explains each setting well. " * 130 + TOXIC)
    expect(verdict(page).locator("mark")).to_be_in_viewport()
    verdict(page).get_by_role("button", name="more characters").click()
    expect(verdict(page)).to_contain_text("The manual explains each setting well. " * 130)


def test_a_frozen_server_and_a_rate_limit_are_named(page, server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        check(page, TOXIC)
        expect(page.get_by_role("alert")).to_contain_text("The server is not answering")
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(page.get_by_text("Checking…")).to_be_hidden()
    page.route("**/detoxify", lambda route: refuse_for_rate(route, 50))
    button(page, "Check").click()
    expect(page.get_by_role("alert")).to_contain_text("renewed in 50 seconds")


def test_a_key_is_changed_and_forgotten(page):
    button(page, "Change key").click()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_have_text("That key is not valid.")
    page.get_by_label("API key").fill("other")
    press(page, "Enter")
    check(page, "Thanks!")
    expect(verdict(page)).to_be_visible()
    expect(page.get_by_role("alert").or_(page.get_by_label("Policy"))).to_have_count(0)
    button(page, "Change key").click()
    button(page, "Forget my key").click()
    expect(verdict(page)).to_be_hidden()
    page.reload()
    expect(page.get_by_role("alert")).to_have_text("Enter your API key first.")
