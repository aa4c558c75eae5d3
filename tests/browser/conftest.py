"""One server and one Chromium for all browser tests. Each test is a new visitor."""

import os

import pytest

from benchmarks.browser_driver import App, chromium, chromium_path, serve


@pytest.fixture(scope="session")
def browser():
    if not chromium_path():
        reason = "Browser tests need Chromium or Chrome on the PATH."
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser, home):
    """It shares the tests' own storage, so a run made in a test is cached for the app."""
    with serve(home) as running:
        yield running


@pytest.fixture
def new_app(browser, server):
    """Makes visitors. The test fails if any of them met a traceback or a script error."""
    apps = []

    def make(server=server, browser=browser, **options):
        apps.append(App(browser, server, **options))
        return apps[-1]

    yield make
    try:
        for app in apps:
            app.check()
    finally:
        for app in apps:
            app.close()


@pytest.fixture
def app(new_app):
    return new_app()
