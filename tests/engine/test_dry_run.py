import pytest

import scotoma
from scotoma.core.errors import InputError
from scotoma.features.run.page import plan_view
from scotoma.render.layout import as_text
from tests.support.fakes import Counting, animal_items
from tests.support.providers import Server

ITEMS = animal_items(60)
PRICES = {"input_price": "2", "output_price": 10}


def test_a_dry_run_counts_the_requests_that_the_run_then_makes():
    model, probes = Counting(), ["mislead", "order", "corrupt:kinds=jpeg_compression:severities=1"]
    plan = scotoma.run(ITEMS[:8], model, probes, dry_run=True).to_dict()
    assert model.calls == [] and plan["cost"] is None and not plan["counts_pictures"]
    run = scotoma.run(ITEMS[:8], model, probes)
    assert (plan["requests"], plan["trials"]) == (len(model.calls), len(run.trials()))
    assert {each["probe"]: each["trials"] for each in plan["probes"]} == dict(
        run.trials().probe.value_counts()
    )


def test_prices_give_a_range_of_cost_with_no_key_and_no_network():
    options = PRICES | {"max_tokens": 100}
    preview = scotoma.run(
        ITEMS, "openai:some-model", ["order"], model_options=options, dry_run=True, max_requests=60
    )
    plan = preview.to_dict()
    assert plan["counts_pictures"] and plan["max_output_tokens"] == 240 * 100
    assert plan["probes"][1]["input_tokens"] == pytest.approx(3 * plan["probes"][0]["input_tokens"], rel=0.05)
    assert plan["cost"]["high"] == pytest.approx((2 * plan["input_tokens"] + 10 * 24_000) / 1e6)
    assert "at 60, which is 25% of this" in " ".join(as_text(plan_view(preview)).split())


def test_a_report_shows_the_usage_and_its_cost():
    with Server() as server:
        run = scotoma.run(ITEMS[:5], "openai:m", [], model_options=server.options(**PRICES))
    report, trials = run.report(), run.trials()
    used, written = trials.input_tokens.sum(), trials.output_tokens.sum()
    assert used > 0 and report.to_dict()["cost"] == pytest.approx((2 * used + 10 * written) / 1e6)
    assert all(f"Used {used:,} input tokens" in report.render(kind) for kind in ("table", "markdown", "html"))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"input_price": 1}, "give both"), (PRICES | {"input_price": "$2"}, "number from 0")],
)
def test_bad_prices_are_named(options, message):
    with pytest.raises(InputError, match=message):
        scotoma.run(ITEMS, "openai:m", model_options=options, dry_run=True)
