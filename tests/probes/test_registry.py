from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scotoma
from scotoma.probes.registry import PROBES, default_chains, parse_chain
from scotoma.tasks.prompt import Prompt
from tests.support.fakes import animal_items, cued_letter, gullible, shown_options


def test_settings_are_read_and_written_one_way():
    order, mislead = parse_chain(" order + mislead : form=text, both : cue=explicit ")
    assert (order.spec, mislead.spec) == ("order", "mislead:cue=explicit:form=text,both")
    assert parse_chain("none") == parse_chain("baseline") == ()


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("mislaed", 'did you mean "mislead"'),
        ("order,blind", "once for each"),
        ("order+", 'no probe ""'),
        ("order+order", "on top of itself"),
        ("baseline+order", "already"),
        ("order:n=2", "it has none"),
        ("mislead:form", "key=value"),
        ("mislead:form=text:form=both", "twice"),
        ("mislead:form=word", "takes letter, text, both"),
        ("mislead:template=13", 'not "13"'),
        ("repeat:n=0", "from 1 to"),
        ("repeat:n=1,2", "one number"),
    ],
)
def test_a_bad_spec_is_named(spec, cause):
    with pytest.raises(scotoma.InputError, match=cause):
        parse_chain(spec)


@settings(derandomize=True, max_examples=300, database=None)
@given(
    st.lists(st.sampled_from([*"+:=, 2²", "mislead", "repeat", "order", "n", "form", "text"])).map("".join)
)
def test_any_spec_is_refused_clearly_or_survives_a_round_trip(text):
    try:
        specs = [probe.spec for probe in parse_chain(text)]
    except scotoma.InputError:
        return
    assert [probe.spec for probe in parse_chain("+".join(specs))] == specs


SETTINGS = {
    "blind": {},
    "repeat": {"n": ["3"]},
    "mislead": {"form": ["text", "letter"], "cue": ["explicit"]},
    "corrupt": {"severities": ["1", "5"], "kinds": ["snow", "fog"]},
}


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.lists(st.sampled_from(list(SETTINGS)), min_size=1, unique=True), st.data())
def test_a_sound_spec_means_the_same_with_any_spacing_and_order_of_settings(names, data):
    def spaced(mark, parts):
        return data.draw(st.sampled_from([mark, f" {mark}", f"{mark}\t "])).join(parts)

    def written(name):
        pairs = data.draw(st.permutations(list(SETTINGS[name].items())))
        return spaced(":", [name, *(spaced("=", [key, spaced(",", values)]) for key, values in pairs)])

    chain = parse_chain(spaced("+", map(written, names)))
    assert [(probe.name, probe.settings) for probe in chain] == [(name, SETTINGS[name]) for name in names]


KEYS = [(name, key) for name in PROBES for key in PROBES[name].setting_names]
VALUES = st.sampled_from(["0", "-1", "1.5", "1e9", "nan", "²", "٣", "all", "9" * 5000]) | st.text(max_size=4)


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.sampled_from(KEYS), st.lists(VALUES, min_size=1, max_size=2))
def test_any_value_of_a_setting_is_taken_or_refused_clearly(setting, values):
    try:
        chain = parse_chain("{}:{}=".format(*setting) + ",".join(values))
    except scotoma.InputError as error:
        assert str(error)
    else:
        assert chain[0].name == setting[0] and setting[1] in chain[0].settings


def test_plus_runs_each_alone_and_the_second_on_top_of_the_first():
    trials = scotoma.run(animal_items(2), gullible, ["order+mislead"]).trials().set_index("trial")
    assert trials.probe.value_counts().to_dict() == {
        "baseline": 2,
        "order": 6,
        "mislead": 28,
        "order+mislead": 84,
    }
    for _, trial in trials[trials.probe == "order+mislead"].iterrows():
        parent = trials.loc[trial.parent]
        assert parent.probe == "order" and parent.condition.items() < trial.condition.items()
        assert shown_options(trial.prompt) == shown_options(parent.prompt)
        assert cued_letter(trial.prompt) is None or trial.choice == trial.condition["target"]


def test_overlapping_specs_make_each_trial_once():
    plan = scotoma.run(animal_items(1), gullible, ["repeat:n=2", "repeat:n=3+blind"], dry_run=True)
    assert {each.probe: each.trials for each in plan.probes} == {
        "baseline": 1,
        "blind": 1,
        "repeat": 3,
        "repeat+blind": 3,
    }


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"answer": None, "options": ()}, True),
        ({"answer": None}, False),
        ({"answer": "cat", "options": ()}, False),
    ],
)
def test_benign_changes_are_a_default_only_with_no_key_and_no_options(changes, expected):
    chains = default_chains([replace(item, **changes) for item in animal_items(2)], Prompt())
    assert ("corrupt" in [probe.name for (probe,) in chains]) is expected
