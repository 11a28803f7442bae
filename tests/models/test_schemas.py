import json
from pathlib import Path

import pydantic
import pytest

import scotoma
from scotoma.core.errors import InputError
from scotoma.models import open_model
from scotoma.models.options import Options
from scotoma.models.schemas import NOT_ENFORCED, read_schema
from tests.support.asking import ask, request
from tests.support.fakes import animal_items

SCHEMA = {
    "type": "object",
    "properties": {"type": {"type": "string"}, "secret": {"type": ["number", "null"]}},
}


def read(given):
    return read_schema(Options({"schema": given}))


def test_a_schema_may_come_in_any_usual_form():
    Path("plain.json").write_text(json.dumps(SCHEMA))
    Path("windows.json").write_text(json.dumps(SCHEMA), encoding="utf-16")
    Path("marked.json").write_text(json.dumps(SCHEMA), encoding="utf-8-sig")
    wrapped = {"type": "json_schema", "json_schema": {"name": "x", "schema": SCHEMA}}
    forms = ["@plain.json", "@windows.json", "@marked.json", Path("plain.json"), json.dumps(SCHEMA), wrapped]
    assert [read(each) for each in forms] == [SCHEMA] * len(forms)
    assert read(pydantic.create_model("Bill", total=float))["required"] == ["total"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read the schema file s.json"),
        (b"", "is empty"),
        (b"{", "not valid JSON"),
        ("{图中有几只猫".encode() + b"\xff", "not UTF-8"),
        (b"[]", "must be a JSON Schema"),
        (b'{"total": 3}', "not a sample reply"),
        (b'{"properties": {"total": {"type": "float"}}}', 'the type "float"'),
        (b'{"type": {"a": 1}}', "has the type"),
        (b'{"items":' * 101 + b"{}" + b"}" * 101, "100 deep"),
        (b" " * 2**20 + b"{}", "limit of 1 MB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_schema_is_refused_by_name(content, cause):
    if content is not None:
        Path("s.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read("@s.json")


def test_a_file_name_needs_its_at_sign():
    with pytest.raises(InputError, match="takes @FILE"):
        read("s.json")


@pytest.mark.parametrize("spec", ["openai:m", "anthropic:m", "google:m", "python:a:b", "./model"])
def test_a_schema_is_part_of_the_identity_by_its_content(spec):
    def identity(schema, name="a.json", indent=None):
        Path(name).write_text(json.dumps(schema, indent=indent))
        return open_model(spec, {"schema": f"@{name}"}).identity()

    Path("model").mkdir()
    Path("model/config.json").write_text("{}")
    reordered = SCHEMA | {"properties": dict(reversed(SCHEMA["properties"].items()))}
    assert identity(SCHEMA) == identity(SCHEMA, "b.json", indent=2)
    assert identity(SCHEMA) not in (identity(reordered), open_model(spec).identity())


def test_a_function_that_names_it_gets_it():
    model = open_model(lambda prompt, images, schema: json.dumps(schema), {"schema": json.dumps(SCHEMA)})
    model.load()
    [reply] = ask(model, [request("Hi")])
    assert (json.loads(reply.text), reply.notes) == (SCHEMA, ())


def test_a_back_end_that_lacks_it_warns_and_the_report_says_so(caplog):
    run = scotoma.run(
        animal_items(2), lambda prompt, images: "A", probes=[], model_options={"schema": SCHEMA}
    )
    report = run.report().to_dict()
    assert report["complete"] and f"{NOT_ENFORCED[:-1]} (2 replies)." in report["notes"]
    assert "no structured output" in caplog.text
