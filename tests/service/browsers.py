"""Real browsers on the service's pages."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM_FLAGS = "--disable-gpu --disable-quic --no-first-run"
CHROMIUM_FLAGS += " --disable-background-networking --disable-component-update --disable-sync"
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=30_000)


@contextmanager
def launched_chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium", "google-chrome"), args=CHROMIUM_FLAGS.split()
        )


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


def press(page, name, role="button"):
    """It leads to a page that fits the window and has no student's markup in it."""
    page.evaluate("window.isOld = true")
    page.get_by_role(role, name=name, exact=role == "button").first.click()
    page.wait_for_function("() => !window.isOld && document.readyState == 'complete'")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    assert page.locator("img").count() == 0


def refused(page, name, field):
    """Gives the refusal, which must be beside its field."""
    page.get_by_role("button", name=name, exact=True).first.click()
    expect(page.locator(f'[name="{field}"][aria-invalid]')).to_be_visible()
    return page.locator(f'.field:has([name="{field}"]) > .refusal').inner_text()


def saved(page, name, role="button"):
    with page.expect_download() as download:
        page.get_by_role(role, name=name).click()
    return Path(download.value.path()).read_bytes()


def choose(page, name, content):
    """In the page's first field for a file."""
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)
