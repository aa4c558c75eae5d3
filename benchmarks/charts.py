"""The first chart that a tab draws, straight after a playing video, and what loading Plotly costs that video."""

import statistics
from collections.abc import Iterator

from benchmarks.browser import PLAYING_A_RUN
from benchmarks.browser_driver import App, chromium, serve
from benchmarks.common import Context, Figure

WATCHED_MS = 3000
DRAWN = "document.querySelector('.tl-chart[data-drawn]')"
_LONGEST_PAUSE = f"""() => new Promise((resolve) => {{
    const start = performance.now();
    let [last, longest] = [start, 0];
    const tick = (now) => {{
        [last, longest] = [now, Math.max(longest, now - last)];
        if (now - start < {WATCHED_MS}) requestAnimationFrame(tick);
        else resolve(longest);
    }};
    requestAnimationFrame(tick);
}})"""


def measure(context: Context) -> Iterator[Figure]:
    firsts, seconds, pauses = [], [], []
    with chromium() as browser, serve(context.scratch / "charts") as server:
        warm = App(browser, server).open().wait_for_run().goto("Compare")
        warm.page.wait_for_function(DRAWN)
        warm.close()
        for _ in range(1 if context.quick else 3):
            app = App(browser, server)  # Its cache is empty.
            app.page.goto(server.url)
            app.page.wait_for_function(PLAYING_A_RUN)
            pauses.append(app.page.evaluate(_LONGEST_PAUSE))
            firsts.append(_to_chart(app))
            seconds.append(_to_chart(app.settle().goto("Track")))
            app.check()
            app.close()
    first, second = (1000 * statistics.median(times) for times in (firsts, seconds))
    peer = f"{first / second:.2f} × the second visit"
    yield Figure("First chart after a playing video", "browser", "Track to Compare, demo", first, "ms", 400, peer=peer)
    yield Figure("Longest pause while Plotly loads", "browser", "demo, playing", statistics.median(pauses), "ms")


def _to_chart(app: App) -> float:
    link = app.page.get_by_test_id("stTopNavLink").filter(has_text="Compare", visible=True).first
    return app.seconds_until(link.click, f"document.title.startsWith('Compare') && {DRAWN}", idle=False)
