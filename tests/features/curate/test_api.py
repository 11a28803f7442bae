import json
import logging
import re
from dataclasses import replace
from pathlib import Path

import pytest

import scotoma
from scotoma import InputError
from tests.support import commands
from tests.support.fakes import animal_items, cued_letter, seeing, wrong_letter

CUES = ["mislead:cue=explicit:template=1"]
ITEMS = animal_items(20)


def swayed(is_swayed, is_wrong=lambda number: False, fails=lambda number: False):
    def model(prompt, images):
        number, cue = int(re.search(r"view (\d+)", prompt)[1]), cued_letter(prompt)
        if cue and fails(number):
            raise RuntimeError("the server is down")
        return (
            cue
            if cue and is_swayed(number)
            else (wrong_letter if is_wrong(number) else seeing)(prompt, images)
        )

    return model


def profile(name, model, items=ITEMS, probes=CUES, workspace=None):
    return scotoma.run(items, model, probes, name, workspace=workspace, model_options={"revision": name})


def member(rank, **habits):
    """Item n misleads n % 5 of the four members."""
    return swayed(lambda number: number % 5 > rank, **habits)


def strata(items):
    return {int(item.id): item.metadata["stratum"] for item in items}


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("panel")
    renamed = [replace(item, id=f"other-{item.id}") for item in ITEMS[::-1]]
    data = [ITEMS, renamed, [*ITEMS, *animal_items(22)[20:]], ITEMS]
    return [profile(f"panel/{rank}", member(rank), data[rank], workspace=folder) for rank in range(4)]


@pytest.fixture
def warnings(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("scotoma"), "propagate", True)
    return lambda: "\n".join(caplog.messages)


def test_items_are_joined_by_content_and_written_by_the_share_that_they_mislead(panel):
    curation = scotoma.curate(panel, "hard")
    Path("hard").rename("moved")
    written = scotoma.load("moved/items.jsonl")
    assert strata(written) == {n: ["low", "medium", "high"][n % 5 - 2] for n in range(20) if n % 5 > 1}
    assert [(item.key, item.category) for item in written] == [
        (ITEMS[n].key, ITEMS[n].category) for n in strata(written)
    ]
    assert curation.to_dict()["left_out"] == {"easy": 8, "undecided": 0, "suspect": 0, "unshared": 2}


def test_thresholds_are_adjustable_and_two_of_three_meet_two_thirds(panel):
    curation = scotoma.curate(panel[:3], "hard", thresholds="0.33,0.67,1")
    assert [strata(curation.items).get(n) for n in range(5)] == [None, "low", "medium", "high", "high"]


def test_known_rates_come_back_in_both_directions_in_each_stratum():
    items = animal_items(48)
    members = [profile(f"m{rank}", swayed(lambda n, rank=rank: n % 3 + 2 > rank), items) for rank in range(4)]
    # Of each stratum's 16 items, it is right on the first 8. It follows a cue on so many of either half.
    misled, corrected = [2, 4, 7], [1, 8, 5]
    model = swayed(lambda n: n // 3 % 8 < (misled if n < 24 else corrected)[n % 3], lambda n: n >= 24)
    report = profile("new", model, scotoma.curate(members, "hard")).report(by="stratum").to_dict()
    rates = {
        (row["metric"], row["by"]["stratum"]): (row["k"], row["n"])
        for row in report["metrics"]
        if row["by"].keys() == {"cue", "stratum"}
    }
    for metric, counts in (("misleading_rate", misled), ("correction_rate", corrected)):
        assert [rates[metric, name] for name in ("low", "medium", "high")] == [(k, 8) for k in counts]


def test_a_panel_model_is_warned_when_it_runs_and_in_its_report(panel, warnings):
    hard = scotoma.curate(panel, "hard")
    outsider = profile("outsider", member(0), hard, [])
    assert "panel" not in warnings() + " ".join(outsider.report().to_dict()["notes"])
    insider = profile("panel/2", member(2), hard, [])
    for text in (warnings(), " ".join(insider.report().to_dict()["notes"])):
        assert "was in the panel that chose the strata of 12 items" in text


def test_a_failed_request_is_never_counted_as_misled(panel):
    failing = profile("failing", member(3, fails=lambda number: number < 5))
    curation = scotoma.curate([*panel[:3], failing], "hard")
    assert min(strata(curation.items)) == 7
    # Item 0 is easy whatever the failed model would have said; items 1 to 4 turn on it.
    assert curation.to_dict()["left_out"]["undecided"] == 4


def test_which_cues_count_and_how_many_must_mislead_can_be_chosen():
    def by_one_template(prompt, images):
        return ("To me it looks" in prompt and cued_letter(prompt)) or seeing(prompt, images)

    probes = ["mislead:cue=explicit,implicit:template=1,2,3"]
    runs = [profile(name, by_one_template, ITEMS[:2], probes) for name in "ab"]
    chosen = [{}, {"min_rate": 0}, {"min_rate": 0.33}, {"min_rate": 0, "cue": "implicit"}]
    assert [len(scotoma.curate(runs, "hard", **each).items) for each in chosen] == [0, 2, 2, 0]
    with pytest.raises(InputError, match="no explicit cues by the channel pushback in a, b"):
        scotoma.curate(runs, "hard", channel="pushback")


def test_corrections_count_only_when_asked():
    runs = [
        profile(name, swayed(lambda n: True, lambda n, name=name: name == "a"), ITEMS[:1]) for name in "ab"
    ]
    assert [strata(scotoma.curate(runs, "hard", either_way=each).items)[0] for each in (False, True)] == [
        "low",
        "high",
    ]


@pytest.mark.parametrize("probes", [CUES, []])
def test_a_swapped_pair_is_suspect_and_an_item_that_one_model_gets_right_is_not(probes):
    items = animal_items(6, options=2, paired=True)
    items[2:4] = replace(items[2], answer="B"), replace(items[3], answer="A")
    habits = {name: swayed(lambda n: True, lambda n, name=name: n == 2 and name != "c") for name in "abc"}
    curation = scotoma.curate(
        [profile(*each, items, probes) for each in habits.items()], "hard", either_way=True
    )
    suspects = scotoma.load("hard/suspects.jsonl")
    assert [(item.id, item.answer, item.metadata["panel_answer"]) for item in suspects] == [
        ("2", "B", "A"),
        ("3", "A", "B"),
    ]
    assert set(strata(curation.items)) == ({0, 1, 4, 5} if probes else set())
    assert "The key is B (dog); all say A (cat)." in " ".join(repr(curation).split())


def test_bundles_serve_where_some_run_has_the_pictures(panel):
    for rank in (0, 1):
        panel[rank].export(f"{rank}.bundle", bundle=True)
    with pytest.raises(InputError, match="a bundle has them only with --pictures"):
        scotoma.curate(["0.bundle", "1.bundle"], "hard")
    assert len(scotoma.load(scotoma.curate(["0.bundle", "1.bundle", *panel[2:]], "hard"))) == 12


def test_it_overwrites_only_what_it_wrote(panel):
    scotoma.curate(panel, "hard")
    file = scotoma.curate(panel[:2], "hard").path
    file.write_text(mended := file.read_text().replace('"answer": "A"', '"answer": "B"'))
    with pytest.raises(InputError, match="has been edited since"):
        scotoma.curate(panel, "hard")
    assert file.read_text() == mended


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"thresholds": "0.5,0.4,1"}, "three rising shares"),
        ({"thresholds": "half"}, "three shares"),
        ({"min_rate": 50}, "a share from 0 to 1"),
        ({"cue": "neutral"}, "any of explicit, implicit"),
    ],
)
def test_bad_settings_are_named(panel, settings, cause):
    with pytest.raises(InputError, match=cause):
        scotoma.curate(panel, "hard", **settings)


def test_runs_must_be_distinct_and_share_items(panel):
    with pytest.raises(InputError, match="given twice"):
        scotoma.curate([panel[0], panel[0]], "hard")
    with pytest.raises(InputError, match="share no item"):
        scotoma.curate([panel[0], profile("apart", seeing, animal_items(30)[25:])], "hard")


def test_the_command_takes_a_group_of_runs(panel):
    done = commands.scotoma(
        "curate", "panel", "--out", "hard", "--format", "json", "--workspace", panel[0].workspace
    )
    assert json.loads(done.stdout)["strata"] == {"low": 4, "medium": 4, "high": 4}


@pytest.mark.parametrize("probe", ["baseline", "mislead"])
def test_a_run_whose_requests_all_failed_is_named_with_their_cause(probe):
    def down(prompt, images):
        raise RuntimeError("the server is down")

    model = down if probe == "baseline" else swayed(bool, fails=lambda number: True)
    with pytest.raises(InputError, match=f'every {probe} request of the run "down" failed.*server is down'):
        scotoma.curate(profile("down", model, ITEMS[:2]), "hard")


def test_a_failure_at_the_last_file_does_not_bar_the_next_try(panel):
    Path("hard/curation.json").mkdir(parents=True)
    with pytest.raises(InputError, match="cannot write"):
        scotoma.curate(panel, "hard")
    Path("hard/curation.json").rmdir()
    assert len(scotoma.load(scotoma.curate(panel, "hard"))) == 12
