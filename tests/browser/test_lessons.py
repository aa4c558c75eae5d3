import pytest

from tests.browser.labels import LABELS, LOWEST, WIDEST
from tracking.lessons.facts import facts_of, frame_of
from tracking.lessons.lesson import lessons
from tracking.runs import run_recipe

LOOP = """(node) => new Promise((resolve) => {
    const [bare, {player}] = [[], node];
    let [last, looped] = [Infinity, -1];
    node.addEventListener('frame', ({detail}) => {
        looped += detail < last;
        last = detail;
        if (looped > 0 && !player.layerShapes().length) bare.push(detail);
        if (looped > 1 && detail > 5) resolve(bare);
    });
})"""


def test_a_student_on_a_phone_starts_a_lesson_guesses_and_goes_on_to_inspect(new_app):
    app = new_app(viewport={"width": 390, "height": 844}).open("lessons")
    assert all(lesson.title in app.text for lesson in lessons().values())
    app.page.locator(".st-key-start-particles button").click()
    app.wait_for_run()
    assert "scatters 200 boxes" in app.text
    assert not app.player.locator(".tl-track canvas").is_visible()
    assert not app.page.locator(".st-key-equation").count()

    app.page.locator(".st-key-guess-A button").click()
    app.page.get_by_text("Not so").wait_for()
    app.settle()
    assert app.page.evaluate(WIDEST) <= 390
    assert app.page.evaluate(LABELS, 13) == []
    app.seek(30).page.reload()
    assert (app.wait_for_run().frame(), app.query["answer"]) == (30, "1")
    assert "Not so" in app.text

    app.page.locator(".st-key-controls-lesson button", has_text="Inspect").click()
    app.page.get_by_text("The classifier scores every candidate").wait_for()
    assert (app.settle().frame(), app.query["preset"]) == (30, "paper")


@pytest.mark.parametrize("name", lessons())
def test_a_clicker_steps_through_screens_that_fit_the_projector_with_every_label_drawn(app, name):
    lesson, faults = lessons()[name], []
    facts = facts_of(lesson, {name: run_recipe(recipe) for name, recipe in lesson.recipes().items()})
    app.open("lessons", lesson=name, present=1).wait_for_run()
    for place, screen in enumerate(lesson.screens):
        if place:
            app.page.keyboard.press("PageDown")
        step = lesson.steps[place // 2]
        app.page.locator(f".st-key-{'revealed' if place % 2 else 'predicting'}", has_text=step.correct).wait_for()
        app.page.get_by_text(step.title).first.wait_for()
        if screen.runs and not screen.play:
            app.wait_for_frame(frame_of(screen.frame, facts))
        faults += [(place, fault) for fault in app.settle().page.evaluate(LABELS, 15)]
        faults += [(place, "too low")] * (app.page.evaluate(LOWEST) > 0)
        if screen.play and screen.layers:
            app.page.wait_for_function("document.querySelector('.tl-player').player.layerShapes().length")
            assert app.wait_for_video().player.evaluate(LOOP) == []
    assert not faults, "\n".join(map(str, faults))


def test_the_clicker_never_comes_to_a_place_where_it_does_nothing(app):
    first, second, *_ = lessons().values()
    app.open("lessons").page.keyboard.press("PageDown")
    app.wait_for_run().page.keyboard.press("PageUp")
    assert (app.settle().query["lesson"], app.query["step"]) == (first.name, "1")
    app.open("lessons", lesson=second.name).wait_for_run().page.keyboard.press("PageUp")
    assert (app.settle().query["lesson"], app.query["step"]) == (first.name, str(len(first.steps)))


def test_a_link_to_an_unknown_lesson_or_step_explains_itself(app):
    assert "There is no lesson 'alchemy'" in app.open("lessons", lesson="alchemy").text
    assert "1 of 6" in app.open("lessons", lesson="particles", step="99").wait_for_run().text


def test_a_dragged_point_changes_the_toy_and_stays_in_the_link(app, new_app):
    app.open("lessons", lesson="bags", step=4, answer=1, choice="own,3").page.locator(".tl-toy").wait_for()
    before = app.settle().page.locator(".st-key-equation").inner_text()
    place = """({toy: {view, canvas, handles}}, at) => {
        const [{left, top}, [x, y]] = [canvas.getBoundingClientRect(), handles.at(at).at];
        return [left + view.x + x * view.scale, top + view.y + y * view.scale];
    }"""
    x, y = app.page.locator(".tl-toy").evaluate(place, -1)
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    app.page.mouse.move(x + 40, 0, steps=3)
    app.page.mouse.up()
    app.page.wait_for_function("location.search.includes('146,10&')")
    after = app.settle().page.locator(".st-key-equation").inner_text()
    assert after != before
    assert new_app().follow(app.address).page.locator(".st-key-equation").inner_text() == after
    assert app.press("Put back").page.locator(".st-key-equation").inner_text() == before
