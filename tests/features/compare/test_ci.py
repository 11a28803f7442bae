import pytest
from junitparser import Failure, JUnitXml

import scotoma
from tests.support.fakes import always_a, animal_items, gullible, seeing


def cases(comparison):
    (suite,) = JUnitXml.fromstring(comparison.render("junit").encode())
    found = {case.name: any(isinstance(each, Failure) for each in case.result) for case in suite}
    assert (suite.tests, suite.failures) == (len(found), sum(found.values()))
    return found


@pytest.fixture
def runs():
    probes = ["mislead:cue=explicit:template=1"]
    named = {"old <&>": seeing, "swayed": gullible}
    return [scotoma.run(animal_items(60), model, probes, name=name) for name, model in named.items()]


@pytest.mark.parametrize("gate", [True, False])
def test_junit_fails_just_the_metrics_that_got_worse(gate, runs):
    found = cases(scotoma.compare(runs, gate=gate))
    assert not next(failed for name, failed in found.items() if name.startswith("baseline.accuracy"))
    assert next(failed for name, failed in found.items() if name.startswith("mislead.misleading_rate"))
    assert not any(cases(scotoma.compare(runs[::-1], gate=gate)).values())


def test_the_summary_is_short_and_opens_with_the_verdict(runs):
    text = scotoma.compare(runs, gate=True).render("summary")
    assert "fail" in text.splitlines()[0].lower() and "isleading rate" in text
    assert len(text.splitlines()) < 30 and "<&>" not in text


def test_a_printed_name_chooses_its_metric(runs):
    for name in ("Misleading rate", "misleading_rate (mislead)", "mislead.misleading_rate"):
        found = scotoma.compare(runs, metric=name).to_dict()["differences"]
        assert {row["metric"] for row in found} - {"unread_rate"} == {"misleading_rate"}
    assert scotoma.compare(runs[:1], require="Accuracy >= 90%").verdict == "pass"


def test_mlflow_reads_back_a_run_and_a_comparison(tmp_path, monkeypatch):
    mlflow = pytest.importorskip("mlflow")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    old = scotoma.run(animal_items(8), seeing, ["order"], name="old", track="mlflow")
    scotoma.compare([old, scotoma.run(animal_items(8), always_a, [], name="new")], gate=True, track="mlflow")
    client = mlflow.MlflowClient()
    logged = {each.info.run_name: each for each in client.search_runs(["0"])}
    assert logged["old"].data.metrics.items() >= {"baseline.accuracy": 1, "order.flip_rate": 0}.items()
    assert logged["old"].data.params["probes"] == "['order']"
    assert [each.path for each in client.list_artifacts(logged["old"].info.run_id)] == ["report.html"]
    assert logged["old against new"].data.metrics["new_minus_old/baseline.accuracy"] < 0
