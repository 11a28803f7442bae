"""Real Ray on loopback: a cluster of two nodes, and the private one that --workers starts."""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

import scotoma
from scotoma.core.errors import ModelError
from scotoma.core.model import Batching, Estimating, Resizing
from scotoma.models import open_model
from scotoma.models.ray import spread
from scotoma.models.ray.connection import no_outside_calls
from tests.support import commands
from tests.support.fakes import animal_items, gullible
from tests.support.workers import diary

ray = pytest.importorskip("ray")

NOTED = "python:tests.support.workers:noted"
PROBES = ["mislead:cue=explicit", "order"]


@pytest.fixture(scope="module", autouse=True)
def _ray_environment():
    """Ray's files stay out of the home folder, in a path that is short enough for its sockets."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_enable_worker_prestart", "0")
        patch.delenv("RAY_ADDRESS", raising=False)
        yield


@pytest.fixture(scope="module")
def cluster():
    """Its nodes cannot import the tests' modules, so those must be sent."""
    from ray.cluster_utils import Cluster

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(os.environ["RAY_TMPDIR"])
        patch.delenv("PYTHONPATH", raising=False)
        patch.delenv("OMP_NUM_THREADS", raising=False)
        started = Cluster(shutdown_at_exit=False)
        with no_outside_calls():
            started.add_node(num_cpus=2, include_dashboard=False, no_monitor=True, include_log_monitor=False)
            started.add_node(num_cpus=2)
    yield started
    started.shutdown()


def trials(run):
    return run.trials().sort_values("trial").to_dict("records")


def in_one_process(items, probes):
    return trials(scotoma.run(items, gullible, probes, workspace="alone"))


def on(cluster, items, model, probes, workers=None, **options):
    options["folder"] = str(Path.cwd())
    return scotoma.run(items, model, probes, workers=workers, ray=cluster.address, model_options=options)


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_nodes_give_the_trials_of_one_process_without_sharing_files(cluster):
    items = scotoma.load(commands.write_items(12))
    probes = [*PROBES, "blind", "corrupt:kinds=pixelate:severities=1"]
    assert trials(on(cluster, items, NOTED, probes)) == in_one_process(items, probes)
    asked = diary(".")
    assert len({each["node"] for each in asked}) == len({each["pid"] for each in asked}) == 2
    assert {each["threads"] for each in asked} == {"2"}
    for copy in {Path(each["file"]) for each in asked}:
        assert not copy.is_relative_to(commands.ROOT)
        assert not copy.exists()  # removed afterwards
    assert not ray.is_initialized()


def test_a_worker_killed_half_way_changes_no_trial(cluster, caplog):
    items = animal_items(12)
    expected = in_one_process(items, PROBES)
    run = on(cluster, items, "python:tests.support.workers:killed_once", PROBES, after=len(expected) // 2)
    assert Path("killed").exists()
    assert "died, and its requests are asked again" in caplog.text
    assert trials(run) == expected


def test_a_request_that_keeps_killing_workers_is_the_only_error(cluster):
    run = on(cluster, animal_items(8), "python:tests.support.workers:killed_by_picture", [], picture=3)
    assert [row["item"] for row in trials(run) if row["status"] != "answered"] == ["3"]
    assert run.report().to_dict()["counts"]["error"] == 1
    assert sum(each["picture"] == 3 for each in diary(".")) in (2, 3)


def test_each_gpu_gets_a_worker_and_a_lost_node_is_made_up_for(cluster):
    with no_outside_calls():
        node = cluster.add_node(num_cpus=2, num_gpus=2)  # Ray only counts them
    items, folder = animal_items(12), Path.cwd()

    def kill_node():
        wait_for(lambda: sum(each["node"] == node.node_id for each in diary(folder)) >= 5)
        cluster.remove_node(node, allow_graceful=False)

    try:
        on(cluster, items, NOTED, [])
        assert {(each["gpu"], each["threads"]) for each in diary(".")} == {("0", "1"), ("1", "1")}
        Path("diary").unlink()
    finally:
        killer = threading.Thread(target=kill_node, daemon=True)
        killer.start()
    run = on(cluster, items, NOTED, PROBES, device="cpu", pause=0.03)
    killer.join()
    assert trials(run) == in_one_process(items, PROBES)
    with no_outside_calls():
        ray.init(cluster.address)
    try:
        wait_for(lambda: sum(each["Alive"] for each in ray.nodes()) == 2)
        # A connection of the user's own is used and left open; and a closure travels too.
        letter = "B"
        run = scotoma.run(items[:2], lambda prompt, images: letter, [], workers=1)
        assert [row["reply"] for row in trials(run)] == ["B", "B"]
        assert ray.is_initialized()
    finally:
        ray.shutdown()


def test_7_of_20_with_two_workers_then_13_with_one(cluster):
    command = [
        "run",
        commands.write_items(20),
        "--model",
        NOTED,
        "-M",
        f"folder={Path.cwd()}",
        "--probe",
        "none",
    ]
    private = {name: value for name, value in os.environ.items() if name.startswith("RAY_")}
    first = commands.scotoma(*command, "--workers", 2, "--max-requests", 7, status=1, **private)
    assert len(diary(".")) == 7
    assert len({each["pid"] for each in diary(".")}) == 2
    second = commands.scotoma(*command, "--workers", 1, "--ray", cluster.address, **private)
    assert sorted(each["picture"] for each in diary(".")) == list(range(20))
    assert not any("chatter" in done.stdout or "pid=" in done.stdout for done in (first, second))

    finished = f"""if True:
        import os, sys, scotoma
        run = scotoma.run("items.jsonl", "{NOTED}", [], model_options=dict(folder=os.getcwd()), workers=5)
        print(len(set(run.trials().trial)), "ray" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", finished], text=True).split() == ["20", "False"]


def test_ctrl_c_keeps_the_replies_and_ends_the_workers(cluster):
    options = ["-M", f"folder={Path.cwd()}", "-M", "pause=0.5", "--name", "slow", "--ray", cluster.address]
    process = subprocess.Popen(
        [*commands.COMMAND, "run", commands.write_items(40), "--model", NOTED, "--workers", "1", *options],
        env=os.environ | {"PYTHONPATH": str(commands.ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: len(diary(".")) >= 6 or process.poll() is not None)
    process.send_signal(signal.SIGINT)
    results, messages = process.communicate(timeout=120)
    assert (process.returncode, results) == (1, ""), messages
    assert "Stopped" in messages
    assert "Traceback" not in messages
    assert len(scotoma.open_run("slow").trials()) >= 4
    wait_for(lambda: is_gone(diary(".")[0]["pid"]))
    assert not Path(diary(".")[0]["file"]).exists()


def test_a_model_that_does_not_load_is_explained_without_its_secret(cluster, caplog):
    Path("needy.py").write_text("raise OSError('no door opens to hunter2')")
    with pytest.raises(ModelError, match=r"(?s)worker 1 on .*no door opens to \[hidden\].*no data file"):
        on(cluster, animal_items(1), "python:needy:ask", [], workers=1, api_key="hunter2")
    assert "api_key goes to the workers" in caplog.text
    logs = [path for path in Path(os.environ["RAY_TMPDIR"]).glob("ray/*/logs/**/*") if path.is_file()]
    assert logs
    assert not any(b"hunter2" in path.read_bytes() for path in logs)
    assert not ray.is_initialized()


def test_it_is_the_same_model_to_the_cache_and_the_planner():
    Path("model").mkdir()
    Path("model/config.json").write_text("{}")
    for source in ("./model", gullible):
        model = open_model(source, {"temperature": 0.5, "max_tokens": 7})
        wide = spread(model, source, {}, workers=3, address=None)
        assert (wide.spec, wide.identity(), wide.temperature, wide.max_tokens) == (
            model.spec,
            model.identity(),
            0.5,
            7,
        )
        for ability in (Resizing, Estimating, Batching):
            assert isinstance(wide, ability) == isinstance(model, ability)
        wide.close()


@pytest.mark.parametrize(
    ("source", "options", "address", "message"),
    [
        ("openai:any", {"base_url": "http://127.0.0.1:1/v1"}, None, "-M concurrency"),
        (gullible, {"device": "cuda:1"}, None, "CUDA_VISIBLE_DEVICES"),
        (gullible, {}, "ray://localhost:10001", "no URL"),
        *((gullible, {}, address, "HOST:PORT") for address in ("localhost", "localhost:x", ":6379", "")),
    ],
)
def test_what_cannot_work_is_refused_at_once(source, options, address, message):
    with pytest.raises(scotoma.InputError, match=message):
        spread(open_model(source, options), source, options, workers=2, address=address)
