"""Wherever a user wanders, the address and Share's link show what the page shows."""

import random

from tests.clips import moving_square, write_video

PAGES = ("Track", "Sequences", "Inspect", "Drift", "Compare", "Sweep", "Lessons")
MOVES = ("seek", "seek", "reload", "back", "back", "share", "share")
BUTTONS = "Run|Look inside|Why did it drift\\?|Change settings|Track it|Sweep it|Next update|Reveal|Next|Inspect"
PLAYERS = """() => [...document.querySelectorAll('.tl-player')].filter((node) => node.offsetWidth).map(
    ({player: {spec, runs, truth, overlays}, dataset}) => ({
        frame: dataset.frame, clip: [spec.clip.width, spec.clip.count], box: spec.box, truth,
        overlays: Object.keys(overlays).filter((name) => overlays[name]).sort(),
        runs: runs.map((run) => [run.label, run.boxes]), layers: spec.layers.map((layer) => layer.label),
    }))"""
CHOICES = """(main) => [
    ...[...main.querySelectorAll('[aria-selected=true], [aria-checked=true], h1, h2, h3, h4')].map(
        (node) => node.innerText),
    ...[...main.querySelectorAll('input:not([type=file])')].map((node) => node.value),
]"""


def at_rest(app):
    app.settle().page.locator("[class*=st-key-][class*=-cancel]").first.wait_for(state="detached")
    if app.settle().page.locator(".tl-player[data-playing=true]").count():
        app.player.evaluate("({player}) => player.pause()")
    return app.settle()


def subject(app):
    return {"title": app.page.title(), "players": app.page.evaluate(PLAYERS)}


def screen(app):
    return subject(app) | {"choices": app.page.get_by_test_id("stMain").evaluate(CHOICES), "address": app.address}


def step(app, stranger, dice, kind):
    """Do one thing, if this page allows it, and say what it was."""
    main = app.page.get_by_test_id("stMain")
    buttons = main.locator("button:enabled").filter(has=app.page.locator(f"text=/^({BUTTONS})$/"))
    choices = buttons.or_(main.locator("[role=tab], button[role=radio]:enabled")).filter(visible=True).all()
    if kind == "press" and choices:
        choice = dice.choice(choices)
        kind = f"press {choice.inner_text()}"
        choice.click()
    elif kind == "seek" and app.player.count():
        app.seek(dice.randrange(app.player.evaluate("({player}) => player.spec.clip.count")))
    elif kind == "reload":
        before = screen(app)
        assert screen(at_rest(app.reload())) == before
    elif kind == "back" and app.page.evaluate("navigation.canGoBack"):
        earlier = app.page.evaluate("navigation.entries()[navigation.currentEntry.index - 1].url")
        assert at_rest(app.back()).address == earlier
    elif kind == "share":
        assert subject(at_rest(stranger.follow(app.share()))) == subject(app)
    elif kind in PAGES:
        app.goto(kind)
    return kind


def walk(app, stranger, seed):
    """Every page in a random order, each with a random press and then one of the moves."""
    dice, fresh, trail = random.Random(seed), app.new_tab(), []
    visits = zip(dice.sample(PAGES, len(PAGES)), dice.sample(MOVES, len(MOVES)), strict=True)
    for kind in (kind for page, move in visits for kind in (page, "press", move)):
        trail.append(step(at_rest(app), stranger, dice, kind))
        shown = screen(at_rest(app))
        assert screen(at_rest(fresh.follow(app.address))) == shown, trail


def test_at_every_step_of_a_random_walk_a_fresh_tab_shows_the_same(app, new_app, tmp_path):
    app.upload(write_video(tmp_path / "walk.mp4", moving_square(20)[0]))
    app.open(sequence=app.query["sequence"] + "@start=3", box="10,20,30,30", tracker="pf", frame=8).wait_for_run()
    walk(app, new_app(), seed=1)
