import random
from pathlib import Path

import pytest

import scotoma
from scotoma import ModelError
from tests.support.commands import scotoma as command
from tests.support.commands import write_items
from tests.support.fakes import always_a, animal_items, metric, seeing, wrong_letter
from tests.support.providers import Server

ITEMS = animal_items(60)


def profile(options, probes=()):
    return scotoma.run(ITEMS, "openai:m", list(probes), "run", model_options=options | {"retries": 0})


def accuracy(run):
    return metric(run.report().to_dict(), "baseline", "accuracy")["value"]


def test_a_new_checkpoint_gets_new_replies_and_the_old_run_is_kept():
    with Server(seeing) as server:
        profile(server.options())
        server.model = wrong_letter
        run = profile(server.options(), ["repeat"])
    assert (accuracy(run), accuracy(scotoma.open_run("run~1"))) == (0, 1)
    assert metric(run.report().to_dict(), "repeat", "flip_rate")["value"] == 0


@pytest.mark.parametrize("seed", range(5))
def test_a_server_that_samples_is_still_the_same_model(seed):
    draw = random.Random(seed)
    with Server(lambda *asked: (seeing if draw.random() < 0.6 else always_a)(*asked)) as server:
        first = list(profile(server.options()).trials().reply)
        assert list(profile(server.options()).trials().reply) == first


def test_with_the_server_gone_the_stored_replies_are_reported_with_their_date_and_nothing_is_added():
    with Server(seeing) as server:
        options = server.options()
        profile(options)
    text = " ".join(profile(options).report().render().split())
    assert "replies obtained on 20" in text and "could not check" in text
    with pytest.raises(ModelError):
        profile(options, ["repeat"])


@pytest.mark.parametrize("edited", ["mine.py", "helper.py"])
def test_an_edit_to_a_python_model_or_its_own_module_gets_new_replies(edited):
    Path("helper.py").write_text("from tests.support.fakes import seeing as pick\n")
    Path("mine.py").write_text(
        "from helper import pick\n\ndef ask(prompt, images):\n    return pick(prompt, images)\n"
    )
    arguments = ("run", write_items(8), "--model", "python:mine:ask", "--probe", "none", "--name", "run")
    command(*arguments)
    with Path(edited).open("a") as file:
        file.write("from tests.support.fakes import wrong_letter as pick\n")
    command(*arguments)
    assert accuracy(scotoma.open_run("run")) == 0


def test_an_edited_grader_grades_the_stored_replies_again():
    arguments = ("run", write_items(8), "--model", "python:tests.support.fakes:seeing", "--probe", "none")
    for verdict in (True, False):
        Path("marks.py").write_text(f"def mark(item, reply):\n    return {verdict}\n")
        done = command(*arguments, "--grader", "python:marks:mark", "--name", "run")
        assert accuracy(scotoma.open_run("run")) == verdict
    assert "Nothing to ask" in done.stderr


def test_a_smaller_limit_does_not_complete_a_stopped_run_and_the_report_says_what_it_covers():
    scotoma.run(ITEMS, seeing, ["repeat"], "run", max_requests=50)
    assert not scotoma.run(ITEMS, seeing, ["repeat"], "run", limit=2).complete
    assert "10 of 60 items" in scotoma.run(ITEMS, seeing, [], limit=10).report().render()
