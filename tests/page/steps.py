"""What a moderator does and sees."""

import csv

from playwright.sync_api import expect

TOXIC = "The fucking printer jammed again."
THREAT = "I will find you and kill you."


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def choose_file(page, content, name="forum.csv"):
    page.get_by_role("link", name="Review a file").click()
    page.get_by_label("Drop a file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def cards(page):
    return page.get_by_role("listitem")


def current(page):
    return page.locator("li[aria-current=true]")


def open_file(page, content, name="forum.csv"):
    choose_file(page, content, name)
    expect(current(page)).to_be_visible()


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path()


def downloaded_rows(page, *columns):
    with downloaded(page, "Download CSV").open(encoding="utf-8-sig", newline="") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def answer_dialog(page, *, accept):
    """Gives a list that will hold the next dialog's message."""
    messages = []

    def answer(dialog):
        messages.append(dialog.message)
        dialog.accept() if accept else dialog.dismiss()

    page.once("dialog", answer)
    return messages


def refuse_for_rate(route, seconds):
    error = {"code": "rate_limited", "message": "This key has used its 1,000 characters for this minute."}
    route.fulfill(status=429, headers={"Retry-After": str(seconds)}, json={"error": error})
