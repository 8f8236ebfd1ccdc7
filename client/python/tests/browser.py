"""The system's Chromium, headless."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright
from server import Server

PROJECTOR, PHONE = (1920, 1080), (390, 844)


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium")
    assert program, "the pages are tested in `chromium`, which is not on the path"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


def open_page(
    browser: Browser, server: Server, size: tuple[int, int] = PROJECTOR, token: str | None = None
) -> Page:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return browser.new_page(
        base_url=server.url, viewport={"width": size[0], "height": size[1]}, extra_http_headers=headers
    )
