from tracking.lessons.facts import facts_of, frame_of
from tracking.lessons.lesson import lessons
from tracking.runs import run_recipe

LOWEST = """() => Math.max(...[...document.querySelectorAll('.tl-player, .tl-chart, .st-key-equation')]
    .map((node) => node.getBoundingClientRect().bottom)) - innerHeight"""


def test_a_student_starts_a_lesson_guesses_and_goes_on_to_inspect(app):
    app.open("lessons")
    assert all(lesson.title in app.text for lesson in lessons().values())
    app.page.locator(".st-key-start-particles button").click()
    app.wait_for_run()
    assert "scatters 200 boxes" in app.text
    assert not app.player.locator(".tl-track canvas").is_visible()

    app.page.locator(".st-key-guess-A button").click()
    assert "Not so" in app.settle().text
    assert "of 200 score above zero" in app.text
    app.seek(30).page.reload()
    assert (app.wait_for_run().frame(), app.query["answer"]) == (30, "1")

    app.page.locator(".st-key-controls-lesson button", has_text="Inspect").click()
    app.page.get_by_text("The classifier scores every candidate").wait_for()
    assert (app.settle().frame(), app.query["preset"]) == (30, "paper")


def test_a_clicker_steps_through_a_lesson_that_fits_the_projector(app):
    lesson = lessons()["drift"]
    facts = facts_of(lesson, {name: run_recipe(recipe) for name, recipe in lesson.recipes().items()})
    app.open("lessons", lesson="drift", present=1).wait_for_run()
    for place, screen in enumerate(lesson.screens):
        if place:
            app.page.keyboard.press("PageDown")
        step = lesson.steps[place // 2]
        app.page.locator(".st-key-card", has_text=f"{step.correct}." if place % 2 else step.choices[0]).wait_for()
        if not screen.play:
            app.wait_for_frame(frame_of(screen.frame, facts))
        assert app.settle().page.evaluate(LOWEST) <= 0, step.title
    app.page.keyboard.press("PageUp")
    assert "answer" not in app.settle().query


def test_a_link_to_an_unknown_lesson_or_step_explains_itself(app):
    assert "There is no lesson 'alchemy'" in app.open("lessons", lesson="alchemy").text
    assert "1 of 5" in app.open("lessons", lesson="particles", step="99").wait_for_run().text
