import json

import scotoma
from tests.support import commands
from tests.support.fakes import animal_items
from tests.support.providers import Server


def test_a_budget_stops_the_command_with_status_1_and_the_rest_is_asked_later():
    command = [
        "run",
        commands.write_items(20),
        "--model",
        commands.SEEING,
        "--probe",
        "none",
        "--format",
        "json",
    ]
    stopped = commands.scotoma(*command, "--max-requests", 7, status=1)
    assert json.loads(stopped.stdout)["counts"]["answered"] == 7 and "budget of 7 is spent" in stopped.stderr
    assert "Asked 13 requests" in commands.scotoma(*command, "--max-requests", 20).stderr


def test_a_small_budget_is_not_spent_on_a_large_blocks_baselines():
    with Server() as server:
        run = scotoma.run(
            animal_items(200), "openai:m", ["order"], model_options=server.options(), max_requests=42
        )
    assert len(server.asked) == 42
    assert dict(run.trials().probe.value_counts()) == {"baseline": 11, "order": 31}


def test_cached_replies_cost_nothing_of_a_budget():
    items = animal_items(10)
    with Server() as server:
        options = server.options(revision="1")
        scotoma.run(items, "openai:m", [], "first", model_options=options, limit=6)
        assert scotoma.run(items, "openai:m", [], "second", model_options=options, max_requests=4).complete
    assert len(server.asked) == 10
