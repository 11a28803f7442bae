import json
import shutil

import pytest

import scotoma
from scotoma import InputError, ModelError
from scotoma.core.items import Item
from scotoma.store.workspace import open_workspace
from tests.support.fakes import animal_items, gullible, metric
from tests.support.sliced_runs import ColourEmbedder, colour_items, colour_of, colour_run, coloured

BLUE = [str(number) for number in range(160) if colour_of(number) == "blue"]
SWEEP = ["corrupt:kinds=contrast,pixelate:severities=1,5"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return colour_run(tmp_path_factory.mktemp("stored")).workspace


@pytest.fixture
def run(stored):
    shutil.copytree(stored, ".scotoma")
    return scotoma.open_run("colours")


def sees_contrast(prompt, images):
    low, high = images[0].getchannel("G").getextrema()
    return "yes" if high - low > 8 else "no"


def test_the_weak_pictures_are_confirmed_and_named(run):
    result = scotoma.slices(run, embedder=ColourEmbedder(), with_map=True, projection="pca")
    best, errors = result.slices[0], dict(zip(result.items, result.errors, strict=True))
    assert (best.name, best.confirmed, best.members, best.size) == ("mostly blue", True, BLUE, 40)
    assert best.low < 0.7 < best.high
    assert [errors[each] for each in best.examples] == [1] * 6
    assert set(best.examples) <= set(BLUE)
    assert [item for item, at in zip(result.items, result.slice_of, strict=True) if at == 0] == BLUE
    assert errors == {row.item: 1 - row.score for row in run.trials().itertuples()}
    assert len(result.positions) == 160
    assert "The clearest is mostly blue" in str(result)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["slices"][0]["members"] == BLUE


def test_results_and_vectors_are_kept(run):
    embedder, stages = ColourEmbedder(), []
    options = {"embedder": embedder, "progress": lambda *step: stages.append(step), "projection": "pca"}
    assert scotoma.slices(run, cached_only=True, **options) is None
    first = scotoma.slices(run, **options)
    assert ("Embedding the images", 16, 160) in stages
    stages.clear()
    assert scotoma.slices(run, cached_only=True, **options) == scotoma.slices(run, **options) == first
    assert stages == []
    assert scotoma.slices(run, cached_only=True, with_map=True, **options) is None
    used = (embedder.pictures, embedder.texts)
    assert scotoma.slices(run, alpha=0.3, with_map=True, **options).alpha == 0.3
    assert scotoma.slices(run, alpha=0.3, with_map=True, cached_only=True, **options).positions
    assert (embedder.pictures, embedder.texts) == used


def test_changed_verdicts_and_damaged_files_are_not_trusted(run):
    first = scotoma.slices(run, embedder="words")
    for path in (run.workspace / "cache" / "derived").iterdir():
        path.write_text("{")
    assert scotoma.slices(run, embedder="words") == first
    right, wrong = (first.items[first.errors.index(error)] for error in (0, 1))
    with open_workspace(run.workspace) as opened:
        opened.connection.execute("UPDATE verdicts SET score = 1 - score WHERE item IN (?,?)", (right, wrong))
    assert scotoma.slices(run, embedder="words").errors[int(right)] == 1


def test_conditions_are_chosen_or_pooled(tmp_path):
    run = colour_run(tmp_path, 8, model=sees_contrast, probes=SWEEP)

    def mean(**options):
        return scotoma.slices(run, embedder="words", **options).mean_error

    assert mean() == mean(probe="corrupt") == mean(measure="drop") == 0.25
    assert mean(probe="baseline") == 0
    assert mean(condition={"corruption": "contrast"}) == 0.5
    assert mean(probe="corrupt:kinds=contrast:severity=5") == 1
    assert mean(probe="corrupt:severity=5", condition={"corruption": "contrast"}, measure="change") == 1
    assert "A search takes 20 independent items, and there are 8." in str(
        scotoma.slices(run, embedder="words")
    )
    for options, message in [
        ({"probe": "blind"}, 'no probe "blind"; it has baseline, corrupt'),
        ({"probe": "corrupt:level=1"}, "its keys are corruption, severity"),
        ({"probe": "corrupt:severity=3"}, "no trials with severity=3; it has 1, 5"),
        ({"probe": "corrupt:snow"}, "key=value"),
        ({"probe": "baseline", "measure": "drop"}, "a probe other than the baseline"),
        ({"measure": "loss"}, "error, drop, change"),
        ({"task": "colour"}, "has no captions"),
        ({"with_map": True, "projection": "tsne"}, "umap or pca"),
    ]:
        with pytest.raises(InputError, match=message):
            mean(**options)


def test_with_no_key_the_change_from_the_parent_is_measured(tmp_path):
    run = colour_run(tmp_path, 8, model=sees_contrast, probes=SWEEP, answer=lambda n: None)
    result = scotoma.slices(run, embedder="words")
    assert (result.measure, result.errors) == ("change", [0.25] * 8)
    with pytest.raises(InputError, match="no error to slice in baseline"):
        scotoma.slices(run, probe="baseline", embedder="words")
    only_map = scotoma.slices(run, probe="baseline", embedder="words", with_map=True)
    assert (len(only_map.positions), only_map.slices, only_map.mean_error) == (8, [], None)
    assert "no error to slice" in str(only_map)


def test_cues_of_different_kinds_are_never_pooled():
    run = scotoma.run(animal_items(6), gullible, probes=["mislead"])
    result = scotoma.slices(run, probe="mislead", embedder="words")
    assert result.condition == {"cue": "explicit"}
    assert "never pooled" in result.notes[0]
    assert scotoma.slices(run, probe="mislead:cue=neutral", embedder="words").mean_error < result.mean_error


def test_captions_can_be_scored_on_one_task():
    texts = ["a red dog", "a blue dog", "a dog"]
    items = [Item(text, pictures=(coloured("red", n),), references=(text,)) for n, text in enumerate(texts)]
    run = scotoma.run(items, lambda prompt, images: "a red dog", probes=["none"], checker="none")
    by_task = {task: scotoma.slices(run, task=task, embedder="words").errors for task in ("object", "colour")}
    assert by_task == {"object": [0, 0, 0], "colour": [0, 1, 1]}


def test_pairs_and_shared_pictures_are_one_unit(tmp_path):
    fields = {
        "pair": lambda n: str(n // 2),
        "pictures": lambda n: (coloured("red", n // 4 if n % 2 else 99 + n),),
    }
    run = colour_run(tmp_path, 60, question=lambda n: f"Is {n} there?", **fields)
    assert "there are 15." in scotoma.slices(run, embedder=ColourEmbedder()).notes[0]


def test_items_with_several_pictures_none_or_a_broken_one_are_all_placed(tmp_path):
    def pictures(n):
        return tuple(coloured("green", 9 * n + k) for k in range(n % 3))

    def model(prompt, images):
        return "yes" if images else "no"

    run = colour_run(tmp_path, 90, model=model, pictures=pictures, question=lambda n: f"Is {n} there?")
    with open_workspace(run.workspace) as opened:
        opened.picture(pictures(1)[0].digest).source.unlink()
    result = scotoma.slices(run, embedder=ColourEmbedder())
    assert (result.slices[0].name, result.slices[0].confirmed) == ("no image", True)
    assert set(result.slices[0].members) - {"1"} == set(map(str, range(0, 90, 3)))
    assert "words alone place 31 items" in result.notes[0]


def test_an_imported_run_with_no_pictures_is_sliced_by_its_words_and_fields():
    topics = ["How many sheep graze", "Which bus waits", "Whose kite flies", "Where do boats moor"]
    data = [
        {
            "id": str(n),
            "question": f"{topics[n % 4]} in {n}?",
            "answer": "yes",
            "lens": "wide" if n % 5 else "long",
        }
        for n in range(300)
    ]
    replies = [{"id": str(n), "reply": "yes" if n % 4 and n % 5 else "no"} for n in range(300)]
    run = scotoma.import_run(replies, "theirs", data)
    result = scotoma.slices(run, embedder="no/such-model")
    names = [each.name for each in result.slices if each.confirmed]
    assert sorted(names) == ["graze, how many, sheep", "lens = long"]
    assert result.embedder == "words"
    assert [int(item) % 4 for item, _ in scotoma.search_items(run, "a boat", limit=5)] == [3] * 5


def test_search_ranks_pictures_by_the_text(run):
    found = scotoma.search_items(run, "something blue", embedder=ColourEmbedder(), limit=40)
    assert sorted(item for item, _ in found) == sorted(BLUE)
    with pytest.raises(InputError, match="some words"):
        scotoma.search_items(run, " ")


def test_only_a_default_embedder_that_is_missing_gives_way_to_words(run, monkeypatch):
    with pytest.raises(ModelError, match="no model folder"):
        scotoma.slices(run, embedder="./absent")
    monkeypatch.setattr("scotoma.grading.captions.checking.DEFAULT_CHECKER", "./absent")
    assert "placed by their words" in scotoma.slices(run).notes[0]


def test_failed_trials_are_no_errors():
    def model(prompt, images):
        return "yes" if "0" in prompt else 1 / 0

    run = scotoma.run(colour_items(2, question=lambda n: f"Is {n} there?"), model, probes=["none"])
    result = scotoma.slices(run, embedder="words")
    assert result.errors == [0, None]
    assert "incomplete" in result.notes[-1]


def test_an_answer_written_another_way_is_no_change_as_in_the_report():
    def counting(prompt, images):
        return "red cats" if sees_contrast(prompt, images) == "yes" else "red cat"

    fields = {"answer": lambda n: None, "question": lambda n: "What is it?"}
    run = colour_run(None, 2, model=counting, probes=SWEEP, **fields)
    assert run.trials().choice.nunique() == 2
    assert metric(run.report().to_dict(), "corrupt", "flip_rate")["value"] == 0
    assert scotoma.slices(run, embedder="words").errors == [0, 0]
    with pytest.raises(InputError, match="limit must be at least 1"):
        scotoma.search_items(run, "cat", limit=-1)
