"""One server and one Chromium for all of the page's tests."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from aegis_shared.keys import digest_of
from tests.servers import aegis_server

# Browsers trust loopback as they do HTTPS. Under another name, the page is on plain HTTP.
HOST = "aegis.test"
PHONE = {"width": 375, "height": 700}
POLICIES = f"""
[policies.strict]
block_words = ["printer"]

[[keys]]
sha256 = "{digest_of("secret")}"
policies = ["default", "strict"]
"""


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    policies = tmp_path_factory.mktemp("page") / "policies.toml"
    policies.write_text(POLICIES)
    with aegis_server(api_keys="secret,other", policies=policies) as server:
        yield server


@pytest.fixture(scope="package")
def browser(program):
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = [f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server"]
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), chromium_sandbox=not as_root, args=flags)


@pytest.fixture
def blank_page(browser, server):
    """It must raise no error, ask no other host and never be wider than a phone."""
    address, faults = f"http://{HOST}:{server.port}", []
    with browser.new_context(base_url=address, viewport=PHONE, has_touch=True) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: address in request.url or faults.append(request.url))
        page = context.new_page()
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert faults == []


@pytest.fixture
def page(blank_page):
    blank_page.goto("/")
    expect(blank_page.get_by_label("API key")).to_be_focused()
    blank_page.keyboard.type("secret\n")
    expect(blank_page.get_by_label("Policy")).to_be_visible()
    return blank_page
