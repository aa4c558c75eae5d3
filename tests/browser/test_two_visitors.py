"""`tracklens --host 0.0.0.0` under a base path, with storage of its own, visited through the loopback address."""

import os
import signal
import socket
import subprocess
import sys
import time
import zipfile
from urllib.parse import urlsplit

import pytest

from benchmarks.browser_driver import TIMEOUT_SECONDS, Server
from tests.clips import mirror, moving_square, write_images, write_video, write_zip
from tracking import open_sequence
from tracking.sequences import format_boxes
from tracking.sequences.thumbnails import thumbnail
from tracking.ui.internals import LARGE_BYTES

FRAMES, BOXES = moving_square(20, (128, 96))
QUOTA_MEGABYTES = 48


@pytest.fixture(scope="module")
def samples_source(tmp_path_factory):
    (tmp_path_factory.getbasetemp() / "mirror/david").mkdir(parents=True)
    (tmp_path_factory.getbasetemp() / "mirror/david/gt.txt").write_text("1,2,3,4")
    with mirror(tmp_path_factory.getbasetemp() / "mirror") as running:
        yield running


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory, samples_source):
    home = tmp_path_factory.mktemp("class")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "BROWSER"}
    environment |= {
        "TRACKLENS_HOME": str(home),
        "TRACKLENS_QUOTA_GB": str(QUOTA_MEGABYTES / 1024),
        "TRACKLENS_SAMPLES_URL": samples_source[0],
        "STREAMLIT_SERVER_BASE_URL_PATH": "vision",
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-m", "tracking.cli", "--host", "0.0.0.0", "--port", str(port)]
    with (home / "server.log").open("wb") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=subprocess.STDOUT, cwd=home)
    running, deadline = Server(f"http://127.0.0.1:{port}/vision", home, process), time.monotonic() + TIMEOUT_SECONDS
    try:
        while "is running" not in running.log:
            assert process.poll() is None and time.monotonic() < deadline, running.log
            time.sleep(0.1)
        yield running
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT_SECONDS) == 0
    finally:
        process.kill()


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "mine.csv").write_text(format_boxes(BOXES))
    return write_video(tmp_path / "mine.mp4", FRAMES), tmp_path / "mine.csv"


def uploaded(app, *files):
    app.open("sequences").page.locator("input[type=file]").first.set_input_files(files)
    app.player.wait_for()
    return app.settle()


def tracked(app, clip):
    """Uploads and tracks the clip, and gives its id."""
    source = uploaded(app, *clip).query["sequence"]
    app.open(sequence=source, tracker="pf").wait_for_run().wait_for_video()
    return source


def share(app):
    """The link names the machine's address in the network, and the test keeps to loopback."""
    return f"{app.server.url}/?{urlsplit(app.share()).query}"


def watch(app):
    """Collects the addresses at which a visitor is given anything about a clip."""
    addresses = set()
    kinds = ("/tracklens/clip/", "/tracklens/layer/", "/tracklens/document/", "/vision/media/")
    app.page.on("request", lambda asked: any(kind in asked.url for kind in kinds) and addresses.add(asked.url))
    return addresses


def exported(app, kind="MP4", noun="MP4"):
    link = app.press(kind).press(f"Make the {noun}").page.get_by_role("link", name=f"Download the {noun}")
    return link.evaluate("(link) => link.href")


def answering(app, addresses):
    return {address for address in addresses if app.context.request.get(address).ok}


def test_stop_sharing_refuses_the_next_request(new_app, clip):
    owner, guest = new_app(), new_app()
    source = tracked(owner, clip)
    addresses, link = watch(guest), share(owner)
    guest.page.goto(link)
    addresses.add(exported(guest.wait_for_run().wait_for_video().press("Export")))
    assert any(address.endswith("/video") for address in answering(guest, addresses))

    assert "Delete" in owner.open("sequences", sequence=source).press("Stop sharing").text
    assert answering(guest, addresses) == set()
    assert "no longer shared" in guest.press("GIF").text
    guest.page.keyboard.press("Escape")
    guest.settle().page.goto(link)
    assert "no longer shared" in guest.settle().text
    assert owner.open(sequence=source, tracker="pf").wait_for_video().seek(9).frame() == 9
    owner.open("sequences", sequence=source).press("Delete").press("Delete for good")


def test_nothing_of_a_deleted_upload_remains_and_anothers_copy_still_works(new_app, server, clip):
    owner, guest, other = new_app(), new_app(), new_app()
    copy = tracked(other, clip)
    other.page.goto("about:blank")
    addresses, guests = watch(owner), watch(guest)
    source = tracked(owner, clip)
    guest.page.goto(share(owner))
    guest.wait_for_run().press("Export")
    addresses |= {exported(owner.press("Export")), exported(owner, "Report", "report")}
    owner.open("sequences").press("mine").press("Delete").press("Delete for good")

    assert answering(owner, addresses | guests) == set()
    files = [path for path in server.home.rglob("*") if path.is_file()]
    sequence = open_sequence(clip[0])
    cover, upload = thumbnail(sequence[0]), source.removeprefix("upload:").encode()
    assert [path for path in files if sequence.reader.digest in str(path) or path.suffix == ".html"] == []
    assert len([path for path in files if path.name == clip[0].name]) == 1, "The other visitor's."
    assert [path for path in files if cover in path.read_bytes() or upload in path.read_bytes()] == []
    assert "was deleted" in guest.press("GIF").text and str(server.home) not in guest.text
    for app in (owner, guest):
        app.open(sequence="scene:frames=5,resolution=90", tracker="pf").wait_for_run()
        assert "mine" not in app.press("Runs").text
    assert other.open(sequence=copy, tracker="pf").wait_for_run().wait_for_video().seek(9).frame() == 9


def test_a_visitor_has_a_quota_and_the_hosts_link_lifts_it_without_leaving_the_app(app, server, tmp_path):
    path = write_zip(tmp_path / "large.zip", write_images(tmp_path / "Walk", FRAMES[:2]))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("padding.bin", os.urandom(LARGE_BYTES + 2**20))
    assert f"You use 34 of your {QUOTA_MEGABYTES} MB" in uploaded(app, path).press("Gallery").text
    app.page.locator("input[type=file]").first.set_input_files(path)
    app.page.get_by_text("MB or smaller").wait_for(state="attached")

    app.page.goto(server.host_link.replace("/?", "?"))
    assert urlsplit(app.settle().page.url).path.startswith("/vision")
    assert "You use" not in uploaded(app, path).press("Gallery").text
    assert [stored.read_bytes() == path.read_bytes() for stored in server.home.rglob("large.zip")] == [True, True]


def test_real_footage_is_fetched_only_on_request_and_a_changed_file_is_refused(app, samples_source):
    app.open("sequences", kind="sample")
    assert samples_source[1] == []
    assert "another file than the expected one" in app.press("Fetch David").text
    assert samples_source[1] == ["/david/gt.txt"]
