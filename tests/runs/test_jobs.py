import os
import subprocess
import sys

import pytest

import tracking
from tests.runs import chores
from tests.runs.waiting import gone, until
from tracking import InputError
from tracking.runs import History, Recipe, cache, cached_run, forget_clip, jobs, run_job, start_run
from tracking.runs.batch import Batch
from tracking.runs.job import Job
from tracking.runs.pool import Pool
from tracking.runs.warmup import COMPILED
from tracking.storage import clip_cache


@pytest.fixture(scope="module")
def pool():
    """Two workers."""
    pool = Pool(cores=1)
    yield pool
    pool.stop()


@pytest.fixture
def held(pool, tmp_path):
    """Submits a job that runs until its gate, a file, exists."""
    submitted = []

    def submit(owner, gate, **options):
        submitted.append((owner, job := pool.submit(owner, Job(chores.wait_for, (tmp_path / gate,), **options))))
        return job

    yield submit
    for owner, job in submitted:
        job.cancel(owner)
    until(lambda: not any(worker.job for worker in pool.workers))


def test_a_background_run_equals_one_in_this_process(clip):
    recipe = Recipe.of(clip, "pf", seed=31)
    job = start_run(recipe, "me")
    run = job.result(60)
    assert (job.state, job.done, job.total, job.preview) == ("done", 50, 50, run.step(49))
    assert run_job(recipe) is start_run(recipe, "you") is job
    assert cached_run(recipe).divergence(run) is None
    cache.clear()
    assert tracking.track(clip, "pf", seed=31).divergence(run) is None


def test_one_person_is_never_given_the_truth_of_another(clip):
    mine, yours = (Recipe.of(each, "pf", clip.truth[0]) for each in (clip, clip.with_truth(None)))
    assert start_run(mine, "me").result(60).metrics
    assert start_run(yours, "you").result(60).sequence.truth is None


def test_owners_take_turns_and_see_their_place(held, tmp_path):
    greedy = [held("greedy", f"g{n}") for n in range(4)]
    others = [held("ann", "a0"), held("ann", "a1"), held("bo", "b")]
    assert [job.place for job in greedy + others] == [0, 0, 4, 5, 1, 3, 2]
    (tmp_path / "g0").touch()
    until(lambda: others[0].preview == "halfway")
    assert [job.state for job in greedy] == ["done", "running", "queued", "queued"]


def test_a_sweep_leaves_a_worker_for_other_jobs(held):
    assert [held("me", "gate", bulk=True).state for _ in range(2)] == ["running", "queued"]
    assert held("me", "gate").state == "running"


def test_a_job_stops_only_when_all_its_owners_cancel(held, pool):
    job = held("ann", "gate", key="shared")
    assert held("bo", "gate", key="shared") is job
    job.cancel("stranger")
    job.cancel("ann")
    assert (job.state, pool.active("ann"), pool.active("bo")) == ("running", [], [job])
    job.cancel("bo")
    assert job.state == "cancelled"
    assert held("ann", "gate", key="shared") is not job


def test_a_job_that_ignores_cancelling_is_killed(pool):
    job = pool.submit("me", Job(chores.hang))
    pid = until(lambda: job.preview)
    job.cancel("me")
    until(lambda: gone(pid))


def test_a_refusal_reaches_the_owner(pool):
    job = pool.submit("me", Job(chores.refuse))
    with pytest.raises(InputError, match="too small"):
        job.result(60)
    assert (job.state, job.error) == ("failed", "That box is too small.")


def test_a_job_whose_worker_dies_is_tried_once_more(pool, tmp_path):
    assert pool.submit("me", Job(chores.die_once, (tmp_path / "died",))).result(60) == "second try"
    with pytest.raises(InputError, match="died twice"):
        pool.submit("me", Job(os._exit, (1,))).result(60)


def test_idle_workers_load_the_trackers_before_anyone_asks(pool):
    pool.warm_up()
    until(lambda: not any(len(worker.warmed) < len(COMPILED) or worker.job for worker in pool.workers), 300)
    assert pool.submit("me", Job(chores.has_imported, ("tracking.trackers.wmil.tracker",))).result(60)


def test_no_worker_outlives_a_killed_server():
    script = """
import time
from tests.runs import chores
from tracking.runs import jobs
job = jobs.submit("me", chores.hang)
while not job.preview:
    time.sleep(0.01)
print(job.preview, flush=True)
time.sleep(600)"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as server:
        worker = int(server.stdout.readline())
        server.kill()
    until(lambda: gone(worker))


def test_a_sweep_is_one_job_and_cancelling_it_kills_a_tracker_that_hangs(clip, plugin):
    folder = plugin("(HERE / f'{os.getpid()}.pid').touch(); time.sleep(600)")
    batch = Batch("me", [Recipe.of(clip, "mine", seed=seed) for seed in range(9)], repr, "sweep", "My sweep")
    pid = int(until(lambda: next(folder.glob("*.pid"), None)).stem)
    assert jobs.active("me") == [jobs.find("sweep")] == [batch]
    batch.cancel("me")
    until(lambda: gone(pid))
    assert (batch.state, batch.results, jobs.active("me")) == ("cancelled", {}, [])


def test_ctrl_c_is_left_to_the_parent(pool):
    assert pool.submit("me", Job(chores.interrupt)).result(60) == "unmoved"


def test_forgetting_a_clip_stops_its_jobs_and_leaves_nothing_of_it(clip, folder, plugin, empty_home):
    plugin("time.sleep(1)")
    other = tracking.track("scene:frames=3,resolution=180", "pf")
    for owner in ("ann", "bo"):
        History(owner).add(tracking.track(clip, "pf").recipe)
        History(owner).add(other.recipe)
    cache.put("unfiled", "key", clip[0])
    job = start_run(Recipe.of(clip, "mine"), "bo")
    until(lambda: job.done)
    forget_clip(str(folder), [clip.reader.digest])
    assert (job.state, jobs.find(job.key), cache.peek("unfiled", "key")) == ("cancelled", None, None)
    assert [item.recipe for item in History("bo").list()] == [other.recipe]
    assert list(empty_home.glob("cache/clip-*")) == [clip_cache(other.sequence.reader.digest)]
    assert cached_run(other.recipe)
