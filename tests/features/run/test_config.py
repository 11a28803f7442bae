import inspect
import json
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import scotoma
from scotoma.cli.main import app
from scotoma.features.run.config import KEYS, with_config
from tests.support.commands import GULLIBLE, SEEING, write_items

RUN = typer.main.get_command(app).commands["run"]
FLAGS = {next((name[2:] for name in each.opts if name[:2] == "--"), each.name): each for each in RUN.params}
SAME_JOB = {
    "run.toml": f"""
        data = "items.jsonl"
        model = ["a={SEEING}", "b={GULLIBLE}"]
        probe = "order"
        limit = 4
        seed = 3
        where = {{ category = ["near", "far"] }}
        [model-option]
        revision = 1
        b.temperature = 0.5
    """,
    "run.json": json.dumps(
        {"data": "items.jsonl", "model": {"a": SEEING, "b": GULLIBLE}, "probes": ["order"], "name": None}
        | {"limit": 4, "--seed": 3, "where": "category=near,far", "M": ["revision=1", "b.temperature=0.5"]}
    ),
    "run.yml": f"items: items.jsonl\nmodel:\n  a: {SEEING}\n  b: {GULLIBLE}\nprobe: [order]\n"
    "limit: 4\nseed: 3\nwhere: ['category=near,far']\nmodel_options: {revision: 1, b: {temperature: 0.5}}",
}


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def command(*arguments):
    return CliRunner().invoke(app, ["run", *arguments], catch_exceptions=False)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


@pytest.fixture
def passed(monkeypatch):
    """The keywords that a command line gives to `scotoma.run`."""
    signature = inspect.signature(scotoma.run)

    class Called(Exception):
        pass

    def keep(**keywords):
        raise Called(signature.bind(**keywords).arguments)

    def keywords_of(*arguments):
        with pytest.raises(Called) as called:
            RUN.main(list(arguments), standalone_mode=False)
        return {
            name: str(each) if isinstance(each, Path) else each for name, each in called.value.args[0].items()
        }

    monkeypatch.setattr(scotoma, "run", keep, raising=False)
    return keywords_of


def test_the_keys_are_the_flags_of_run():
    assert set(KEYS) == set(FLAGS) - {"config"}


@pytest.mark.parametrize("key", sorted(set(FLAGS) - {"config", "format", "full"}))
def test_a_key_does_what_its_flag_does_and_the_flag_overrides_it(key, passed):
    flag = FLAGS[key]
    own, other = (3, 0) if KEYS[key] in ("a whole number", "a number") else ("a=x", "a=y")
    typed, overriding = ([f"--{key}"] * (key != "data") + [str(each)] for each in (own, other))
    if key != "data" and flag.is_flag:
        own, typed, overriding = True, [f"--{key}"], [f"--no-{key}"]
    config = ("--config", write("run.json", json.dumps({key: [own] if flag.multiple else own})))
    assert passed(*config) == passed(*typed)
    assert passed(*config, *overriding) == passed(*overriding) != passed(*typed) != passed()


def test_each_format_gives_the_runs_of_the_typed_flags():
    flags = f"--model a={SEEING} --model b={GULLIBLE} --probe order --limit 4 --seed 3 --format json"
    flags += " --where category=near,far -M revision=1 -M b.temperature=0.5"
    typed = json.loads(command(write_items(9), *flags.split()).stdout)
    assert [(each["items"], each["provenance"]["seed"]) for each in typed] == [(4, 3)] * 2
    for name, text in SAME_JOB.items():
        assert [run.name for run in scotoma.run(config=write(name, text))] == [each["run"] for each in typed]
    assert len(scotoma.list_runs()) == 2


def test_a_file_may_choose_the_format_and_a_dry_run():
    write("run.toml", f'model = "{SEEING}"\nformat = "json"\ndry_run = true\nprobe = []')
    assert json.loads(command(write_items(3), "--config", "run.toml").stdout)["trials"] == 3
    assert "3 trials on 3 items" in command("items.jsonl", "--config", "run.toml", "--format", "table").stdout
    assert scotoma.run("items.jsonl", config="run.toml").trials == 3 and not Path(".scotoma").exists()


def test_a_file_of_flags_in_place_of_the_data_is_pointed_out():
    with pytest.raises(scotoma.InputError, match=r"write --config run\.toml"):
        command("run.toml")


def test_an_argument_overrides_the_file_even_at_its_default():
    write(
        "run.toml", f'data = "{write_items(2)}"\nmodel = "{SEEING}"\nprobe = "none"\nseed = 5\ndry-run = true'
    )
    run = scotoma.run(config="run.toml", seed=0, dry_run=False, limit=None)
    assert run.report().to_dict()["provenance"]["seed"] == 0


def test_options_merge_by_name_and_those_of_a_replaced_model_go():
    write(
        "run.toml",
        """
        model = ["a=one", "b=two"]
        column = { question = "q", answer = "k" }
        [model-option]
        tiles = 1
        shared_prefix = false
        revision = 2025-01-31
        thinking = { type = "enabled" }
        a.dtype = "float16"
        b.max_tokens = 9
        judge.max_tokens = 7
        """,
    )
    given = {"model_options": {"max_tokens": "5"}, "columns": {"answer": "key"}}
    merged = with_config("run.toml", given)
    assert merged["columns"] == {"question": "q", "answer": "key"}
    assert merged["model_options"] == {
        **{"tiles": "1", "shared_prefix": "false", "revision": "2025-01-31", "max_tokens": "5"},
        **{"thinking": '{"type": "enabled"}', "a.dtype": "float16", "judge.max_tokens": "7"},
    }
    kept = with_config("run.toml", {"model": ["b=three"]})["model_options"]
    assert "b.max_tokens" in kept and "a.dtype" not in kept


def test_paths_start_at_the_file_and_other_names_stay():
    for folder in ("job/weights", "job/lora", "job/none", "job/gpt"):
        Path(folder).mkdir(parents=True)
    models = ["weights", "b=./later", "c=diffusers:weights", "owner/name", "openai:gpt", "/models/d"]
    settings = {"model": models, "judge": "weights", "checker": "none", "images": "a", "workspace": "~/w"}
    settings |= {"prompt": "@p.txt", "system": "lora", "rubric": "@r.txt", "question": "@lora"}
    settings |= {
        "model-option": {"b.adapter": "lora", "adapter": "o/n", "schema": "@s.json", "dtype": "lora"}
    }
    found = with_config(write("job/run.json", json.dumps(settings)), {"images": "typed"})
    assert found == {
        "model": ["job/weights", "b=job/later", "c=diffusers:job/weights", *models[3:]],
        **{"judge": "job/weights", "checker": "none", "images": "typed", "workspace": "~/w", "columns": {}},
        **{"prompt": "@job/p.txt", "system": "lora", "rubric": "@job/r.txt", "question": "@lora"},
        "model_options": {
            "b.adapter": "job/lora",
            "adapter": "o/n",
            "schema": "@job/s.json",
            "dtype": "lora",
        },
    }


@pytest.mark.parametrize(
    ("data", "found"),
    [
        ("items.csv", "job/items.csv"),
        ("sub/mistyped", "job/sub/mistyped"),
        ("scan.pdf#page=2", "job/scan.pdf#page=2"),
        ("owner/name:config", "owner/name:config"),
        ("quiz:sub", "quiz:job/sub"),
        ("quiz:a-table", "quiz:a-table"),
    ],
)
def test_data_is_a_path_from_the_file_unless_it_is_a_hub_name(data, found):
    Path("job/sub").mkdir(parents=True)
    assert with_config(write("job/run.toml", f'data = "{data}"'), {})["items"] == found


def test_a_job_s_folder_runs_from_elsewhere_under_the_same_name(monkeypatch):
    write("configured_model.py", "def answer(prompt, images): return 'B'")
    write("job/configured_model.py", "def answer(prompt, images): return 'A'")
    write("job/system.txt", "Be brief.")
    write("job/items.csv", "question,A,B,answer\nWhich?,x,y,A\n")
    settings = 'data = "items.csv"\nmodel = "python:configured_model:answer"\nsystem = "@system.txt"'
    run = scotoma.run(config=write("job/run.toml", f'{settings}\nworkspace = "kept"'), probes=[])
    assert list(run.trials().reply) == ["A"] and "Be brief." in run.trials().prompt[0]
    monkeypatch.chdir("job")
    again = scotoma.run(
        "items.csv", "python:configured_model:answer", [], system="Be brief.", workspace="kept"
    )
    assert [each.name for each in scotoma.list_runs("kept")] == [again.name] == [run.name]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.toml", "limt = 3", 'a.toml: there is no key "limt"; did you mean "limit"'),
        ("a.toml", "[run]\nlimit = 3", 'no key "run"; the keys are adaptive, '),
        ("a.toml", "max_tokens = 3", "put it in the table model-option"),
        ("a.toml", "[model-option]\ntiles = 1\nlimit = 3", "limit is a flag, so move it above"),
        ("a.toml", 'limit = "3"', "limit must be a whole number, not text"),
        ("a.toml", "limit = true", "limit must be a whole number, not true or false"),
        ("a.toml", "seed = 1.5", "seed must be a whole number, not a decimal"),
        ("a.toml", 'fresh = "no"', "fresh must be true or false, not text"),
        ("a.toml", "probe = [1]", "not a list that holds a number"),
        ("a.toml", "model = { a = 1 }", "model.a must be text in quotes, not a number"),
        ("a.toml", "model = []", "model is empty"),
        ("a.toml", 'model-option = ["hunter2"]', "must have the form NAME=VALUE"),
        ("a.toml", 'format = "html"', 'format must be "table" or "json"'),
        ("a.toml", 'probe = "order"\nprobes = "blind"', "probe is set twice"),
        ("a.toml", 'config = "b.toml"', "cannot name another"),
        ("a.toml", "limit = 1\nname = hunter2", "at line 2"),
        ("a.toml", 'data = "items.csv"', "give --model"),
        ("a.toml", 'model = "m"', "give DATA"),
        ("a.json", '{"limit": 1, "limit": 2}', "limit is set twice"),
        ("a.json", "[]", "must hold flags by name"),
        pytest.param("a.json", "[" * 100_000, "a.json: ", id="deep"),
        ("a.yaml", "name: 2024", "name must be text in quotes, not a number"),
        ("a.yaml", "limit: 1\nlimit: 2", "limit is set twice"),
        ("a.yaml", "limit: 1\nname: hunter2: x", "at line 2"),
        ("a.yaml", "name: !!python/name:os.getcwd", "constructor"),
        ("a.yaml", "model-option: {a: &a [*a]}", "option a is not valid JSON"),
        ("a.ini", "limit = 1", "ends in .toml, .json, .yaml, .yml"),
        ("a.toml", None, "cannot read the --config file a.toml"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_without_its_values(name, text, cause):
    with pytest.raises(scotoma.InputError, match=cause) as refused:
        scotoma.run(config=name if text is None else write(name, text))
    assert "hunter2" not in str(refused.value)
