import _thread
from functools import partial

import pytest

import scotoma
from scotoma.cli.options import assignments
from scotoma.core.errors import InputError, ModelError, StoppedError
from scotoma.features.run.names import label_models
from tests.support.fakes import Counting, always_a, animal_items, seeing
from tests.support.providers import Server

ITEMS = animal_items(4)


def test_fresh_with_a_bad_key_leaves_the_finished_run_as_it_was():
    with Server() as server:
        before = scotoma.run(ITEMS, "openai:m", [], "run", model_options=server.options()).trials()
        server.script = lambda asked: asked.error(401, "bad key")
        with pytest.raises(ModelError, match="bad key"):
            scotoma.run(ITEMS, "openai:m", [], "run", model_options=server.options(), fresh=True)
    (run,) = scotoma.list_runs()
    assert run.complete and run.trials().equals(before)


def test_fresh_does_not_collect_the_batch_jobs_of_an_earlier_checkpoint():
    def interrupt(route):
        if route.startswith("GET") and "/batches/" in route:
            server.before = None
            _thread.interrupt_main()

    with Server(always_a) as server:
        run = partial(scotoma.run, ITEMS, "openai:m", [], "run", model_options=server.options(), batch=True)
        server.before = interrupt
        with pytest.raises(KeyboardInterrupt):
            run()
        assert "open batch jobs" in scotoma.open_run("run").report().to_dict()["notes"][0]
        server.model, sent = (lambda prompt, images: "B"), len(server.asked)
        assert set(run(fresh=True).trials().choice) == {"B"} and len(server.asked) >= sent + 4


@pytest.mark.parametrize(("budget", "jobs"), [(None, 2), (1000, 2), (15, 4)])
def test_a_sweep_in_batches_takes_passes_only_under_a_budget_that_it_will_reach(budget, jobs):
    made = []
    with Server(always_a) as server:
        server.before = lambda route: made.append(route) if route == "POST /v1/batches" else None
        probes = ["corrupt:kinds=contrast,pixelate"]
        scotoma.run(
            ITEMS, "openai:m", probes, model_options=server.options(), batch=True, max_requests=budget
        )
    assert len(made) == jobs


def test_one_failing_model_does_not_keep_the_others_from_running():
    models = {"bad": "python:no_such_module:f", "good": seeing}
    with pytest.raises(StoppedError, match=r"both/bad: cannot import.*other runs: both/good"):
        scotoma.run(ITEMS, models, [], "both")
    assert [(run.name, run.complete) for run in scotoma.list_runs()] == [("both/good", True)]


def test_a_missing_key_is_found_before_anything_is_asked(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    model = Counting()
    for settings in ({"model": model, "judge": "openai:m"}, {"model": [model, "openai:m"]}):
        with pytest.raises(scotoma.ScotomaError, match="OPENAI_API_KEY"):
            scotoma.run(ITEMS, **settings)
    assert model.calls == []


def test_tagged_names_keep_their_labels_apart():
    assert list(label_models(["openai:llava:7b", "openai:org/qwen:7b"])) == ["llava-7b", "qwen-7b"]


def test_a_key_in_the_wrong_place_is_not_echoed():
    with pytest.raises(InputError) as caught:
        assignments(["sk-0123456789abcdefghij"], "-M")
    assert "0123" not in str(caught.value)
