"""A class on one server. Every visitor here comes from the loopback address, as they do behind a proxy."""

import socket
import tomllib
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.clips import moving_square, write_video
from tracking.figures.player import APP_FOLDER
from tracking.runs import cache

SCENE = "scene:frames=30,resolution=180"


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "my_*own*_[clip].mp4", moving_square()[0])


def sequences(app):
    app.page.get_by_role("combobox", name="Sequence").click()
    app.page.get_by_role("option").first.wait_for()
    names = app.page.get_by_role("option").all_inner_texts()
    app.page.keyboard.press("Escape")
    return names


def test_the_app_keeps_to_this_machine_by_default():
    settings = tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text())
    assert (settings["server"]["address"], settings["browser"]["gatherUsageStats"]) == ("127.0.0.1", False)


def test_a_loopback_server_answers_only_to_its_own_names(server):
    def enter(name):
        port = urlsplit(server.url).port
        with (
            socket.create_connection(("127.0.0.1", port)) as local,
            connect(f"ws://{name}:{port}/_stcore/stream", sock=local, open_timeout=120) as stream,
        ):
            return stream.response.status_code

    assert enter("localhost") == 101
    with pytest.raises(InvalidStatus):
        enter("elsewhere.invalid")


def test_an_upload_is_its_owners_until_they_share_it(new_app, clip):
    owner, other = new_app().upload(clip), new_app()
    owner.page.reload()
    assert clip.stem in owner.settle().page.locator(".st-key-headline").inner_text()
    assert not any(cookie["value"] in owner.page.url for cookie in owner.context.cookies())

    other.page.goto(owner.page.url)
    assert "someone else's" in other.settle().text
    assert clip.stem not in sequences(other)

    other.page.goto(owner.share())
    assert clip.stem in other.settle().page.locator(".st-key-headline").inner_text()
    other.drag(10, 10, 40, 40)
    assert "box" not in owner.open(sequence=owner.query["sequence"]).query


def test_only_the_hosts_link_gives_the_clear_button(app, server, clip):
    app.upload(clip).page.goto(f"{server.url}/?host=guess")
    assert "Cache:" in app.settle().press("Help").text
    assert app.page.get_by_role("button", name="Clear", exact=False).filter(has_text="Clear").count() == 0

    app.page.goto(server.host_link)
    assert "host" not in urlsplit(app.page.url).query
    assert clip.stem in sequences(app.open(sequence=SCENE, tracker="pf").wait_for_run()), (
        "What the host uploaded before opening their link stays theirs."
    )
    cache.put("test", "key", "value")
    app.press("Help").press("Clear")
    assert cache.peek("test", "key") is None
    assert app.wait_for_run().seek(20).frame() == 20, "The run and its video come back by themselves."


def test_a_visitor_cannot_pass_for_the_host_by_naming_themselves_so(app, server):
    cookies = [{"name": name, "value": "local", "url": server.url} for name in ("tracklens_visitor", "tracklens_host")]
    app.context.add_cookies(cookies)
    assert "open the host's link" in app.open(sequence=SCENE).press("Help").text


def test_cancelling_leaves_the_same_run_going_for_another_visitor(new_app, server):
    first, second = new_app(), new_app()
    for app in (first, second):
        app.page.goto(f"{server.url}/?sequence=scene:frames=3000,resolution=180&tracker=pf&set.particles=1999")
        app.page.get_by_role("button", name="Cancel").wait_for()
    first.press("Cancel")
    second.wait_past_frame(second.frame() + 100).press("Cancel")
    assert "Cancel" not in first.text + second.text
