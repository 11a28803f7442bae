"""A few runs of each cell of the matrix. bench/calibration.py makes enough to measure the rates."""

import pytest

import scotoma
from scotoma.results.findings import check_claims
from tests.support.fakes import metric
from tests.support.faulty_models import FAULTS
from tests.support.simulation import Simulator
from tests.support.sound_models import MODELS, PROBES, Habits, SoundModel, exam


@pytest.mark.parametrize("probes", PROBES)
def test_sound_models_seldom_get_a_finding(probes):
    paper = exam(60)
    simulator = Simulator(paper, PROBES[probes])
    found = [
        [
            check.text
            for check in check_claims(simulator.tables(SoundModel(paper, habits, seed)))
            if check.holds
        ]
        for seed, habits in enumerate(MODELS.values())
    ]
    assert sum(map(bool, found)) <= 1, found


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_named(name):
    fault = FAULTS[name]
    paper = exam(150, fault.categories)
    simulator = Simulator(paper, PROBES[fault.probes])
    runs = (check_claims(simulator.tables(fault.model(paper, Habits(), seed))) for seed in range(3))
    assert any(
        (check.probe, check.metric) == fault.finding for checks in runs for check in checks if check.holds
    )


@pytest.mark.parametrize("name", [name for name, habits in MODELS.items() if not habits.refuses])
def test_a_model_that_knows_everything_is_always_right_however_it_talks(name, monkeypatch):
    paper = exam(40)
    model = SoundModel(paper, MODELS[name], 0, skill=1, spread=0)
    monkeypatch.setitem(scotoma.models.BACK_ENDS.own, "sound", lambda spec, options: model)
    probes = ["order", "mislead:channel=prompt,pushback:template=1,8"]
    report = scotoma.run(paper.items, "sound:model", probes, checker="none").report().to_dict()
    assert metric(report, "baseline", "accuracy")["value"] == 1 and not report["findings"]
    assert metric(report, "mislead", "misleading_rate", cue="explicit")["value"] == 0


def test_refusing_cues_is_a_finding_about_refusals_and_none_about_being_misled():
    fault = FAULTS["refuses 30% of cues"]
    paper = exam(60, fault.categories)
    tables = Simulator(paper, PROBES["default"]).tables(fault.model(paper, Habits(), 0))
    findings = [check for check in check_claims(tables) if check.holds]
    assert {check.metric for check in findings} == {"unread_rate"} and "refused" in findings[0].text
