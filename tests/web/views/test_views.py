import io
import json
import zipfile
from dataclasses import replace

import pytest

import scotoma
from scotoma import plugin
from scotoma.plugin import Curve, Listing, Pivot
from tests.support import extractors
from tests.support.fakes import animal_items, metric, seeing

CONTRAST = {"corruption": "contrast"}


def shown_ids(view):
    return {view["ids"][place] for place in view["shown"]}


def follow(client, path, run, link):
    return client.ask(path, run=run, **link)


def test_the_overview_has_the_reports_findings_and_each_leads_to_its_examples(client):
    view, report = client.ask("overview", run="cued"), scotoma.open_run("cued").report().to_dict()
    assert [each["text"] for each in view["findings"]] == [each["text"] for each in report["findings"]] != []
    for finding in view["findings"]:
        behind = shown_ids(follow(client, "explore", "cued", finding["link"]))
        assert {each["item"] for each in finding["examples"]} <= behind


def test_curves_run_from_the_baseline_with_the_most_harmful_kind_first(client):
    (curves,) = client.ask("overview", run="sweep")["curves"]
    report = scotoma.open_run("sweep").report().to_dict()
    assert [kind["name"] for kind in curves["kinds"]] == ["pixelate", "contrast"]
    rows = [
        metric(report, "corrupt", "accuracy", corruption="pixelate", severity=step) for step in range(1, 6)
    ]
    points = curves["kinds"][0]["lines"]["accuracy"]
    assert [(each["value"], each["low"]) for each in points] == [
        (row["value"], row["low"]) for row in (metric(report, "baseline", "accuracy"), *rows)
    ]
    assert len({each["picture"] for each in curves["kinds"][0]["pictures"]}) == 6


def test_tasks_measure_a_condition_that_the_report_does_not_split_by_category(client):
    (table,) = client.ask("tasks", run="sweep", probe="corrupt", at=CONTRAST | {"severity": 5})["tables"]
    trials = scotoma.open_run("sweep").trials().set_index("trial")
    own = trials[[each == CONTRAST | {"severity": 5} for each in trials.condition]]
    cats = own[own["item"].astype(int) % 10 == 0]
    parents = trials.loc[cats.parent]
    row = next(row for row in table["rows"] if row["label"] == "cat")
    error, shift, sensitivity = (cell["value"] for cell in row["cells"][:3])
    assert error == pytest.approx(1 - cats.correct.mean())
    assert shift == pytest.approx((cats.choice.to_numpy() != parents.choice.to_numpy()).mean())
    assert sensitivity == pytest.approx(parents.correct.mean() - cats.correct.mean())
    assert row["before"]["value"] == pytest.approx(1 - parents.correct.mean())
    assert shown_ids(follow(client, "explore", "sweep", row["cells"][0]["link"])) == set(
        cats["item"][~cats.correct]
    )


def test_tasks_never_pool_cues_and_show_the_probes_own_rates(client):
    view = client.ask("tasks", run="cued", probe="mislead")
    table = view["tables"][0]
    cells = dict(zip((each["label"] for each in table["columns"]), table["rows"][0]["cells"], strict=True))
    row = metric(scotoma.open_run("cued").report().to_dict(), "mislead", "misleading_rate", cue="explicit")
    assert view["focus"]["query"] == {"probe": "mislead", "at.cue": "explicit"}
    assert [cells["Misleading rate, false hint"][key] for key in ("value", "low", "n")] == [
        row["value"],
        row["low"],
        row["n"],
    ]


def test_a_lost_tuple_leads_to_the_captions_that_lost_it_and_is_marked_there(client):
    view = client.ask("tasks", run="captions", probe="corrupt", at=CONTRAST)
    assert [row["label"] for row in view["tables"][0]["rows"]][:3] == ["object", "attribute", "relation"]
    lost = view["listings"][0]["rows"][0]
    link = {key: value for key, value in lost["link"].items() if key != "view"}
    items = shown_ids(follow(client, "explore", "captions", link))
    assert len(items) == lost["cells"][2]
    trial = client.ask("item", run="captions", item=min(items), **link)["trial"]
    assert (lost["cells"][0], "lost") in [(each["text"], each["verdict"]) for each in trial["tuples"]]


def test_search_finds_words_in_items_and_in_replies_and_pictures_by_likeness(client):
    assert shown_ids(client.ask("explore", run="cued", q="DARK view 1")) == {"11", "14", "17"}
    trials = scotoma.open_run("captions").trials()
    snowy = set(trials["item"][trials.reply.str.contains("snow") & (trials.probe == "corrupt")])
    assert shown_ids(client.ask("explore", run="captions", probe="corrupt", q="snow")) == snowy != set()
    assert not client.ask("explore", run="captions", q="%")["shown"]
    assert set(client.ask("alike", run="sweep", text="a dog")["items"][:4]) == {"1", "11", "21", "31"}


def test_an_item_has_its_exact_prompt_and_raw_reply_beside_its_parents(client):
    view = client.ask("item", run="cued", item="0", probe="mislead", show="misleading_rate")
    trials = scotoma.open_run("cued").trials().set_index("trial")
    for pane in (view["parent"], view["trial"]):
        stored = trials.loc[pane["id"]]
        assert (pane["turns"][0]["text"], pane["reply"]) == (stored.prompt, stored.reply)
    assert (view["parent"]["correct"], view["trial"]["correct"]) == (True, False)
    listed = [each["trial"] for group in view["groups"] for line in group["lines"] for each in line["trials"]]
    assert sorted(listed) == sorted(trials.index[trials["item"] == "0"])


def test_two_runs_are_compared_with_the_items_on_which_they_part(client):
    view = client.ask("compare", run=["cued", "sharp/model"])
    line = view["sections"][0]["lines"][0]
    first, second = (each["value"] for each in line["figures"])
    assert (line["label"], second, line["gap"]["effect"]) == ("Accuracy", 1, pytest.approx(1 - first))
    entries = client.ask("differences", run=["cued", "sharp/model"])["entries"]
    assert [each["direction"] for each in entries] == ["better"] * round(36 * (1 - first))


def test_a_selection_is_saved_with_its_condition_and_exports_as_an_archive(client):
    body = {"name": "few", "origin": "lasso", "items": ["3", "4"]}
    address = "/api/selection?run=sweep&probe=corrupt&at.corruption=contrast&at.severity=2"
    client.ask("overview", run="sweep")
    assert client.post(address, json=body).status_code == 200
    assert "few" in client.post(address, json=body).json()["error"]
    assert client.ask("selection", name="few")["condition"] == CONTRAST | {"severity": 2}
    archive = zipfile.ZipFile(io.BytesIO(client.get("/api/export?name=few&layout=native").content))
    exported = [json.loads(line) for line in archive.read("items.jsonl").splitlines()]
    assert len(exported) == 2
    assert {"manifest.json", *(each["image"] for each in exported)} <= set(archive.namelist())
    client.delete("/api/selection?name=few")
    assert client.ask("selections") == {"selections": []}


def test_a_new_probe_gets_its_lines_curve_table_listing_and_filter_unasked(client, monkeypatch):
    class Shout(plugin.Probe):
        name, title, keys = "shout", "Shouted at", ("voice", "volume")
        metrics = (plugin.Metric("cowed_rate", lambda trials: trials.correct.rsub(1), better="lower"),)
        summary = (plugin.Line("Cowed", "cowed_rate"),)
        pivots = (Pivot("Cowed, by voice", "voice", summary),)
        curves = (Curve("Cowed", "cowed_rate", "volume", "voice"),)

        def changes(self, shown, verdict, seed):
            for volume in (1, 2):
                yield (
                    {"voice": "deep", "volume": volume},
                    replace(shown, question=shown.question + "!" * volume),
                )

        @classmethod
        def listings(cls, trials):
            yield Listing(
                "cowed", "Cowed items", [{"item": each} for each in trials["item"][trials.correct == 0]]
            )

    monkeypatch.setattr(plugin.PROBES, "_added", {"shout": Shout})
    scotoma.run(
        animal_items(6),
        lambda prompt, images: "?" if "!!" in prompt else seeing(prompt, images),
        "shout",
        "loud",
    )

    view = client.ask("overview", run="loud")
    assert [point["value"] for point in view["curves"][0]["kinds"][0]["lines"]["cowed_rate"]] == [0, 1]
    assert view["tables"][0]["rows"][0][1]["figure"]["value"] == 0.5
    assert view["listings"][0]["total"] == 6
    behind = follow(client, "explore", "loud", view["sections"][-1]["entries"][0]["figure"]["link"])
    assert (behind["show"], len(behind["shown"])) == ("cowed_rate", 6)
    assert "Cowed" in [
        each["label"] for each in client.ask("tasks", run="loud", probe="shout")["tables"][0]["columns"]
    ]
    assert [
        each["step"] for each in client.ask("item", run="loud", item="0", probe="shout")["slider"]["steps"]
    ] == [1, 2]


def test_a_run_with_no_key_is_shown_by_change(client):
    items = [replace(item, answer=None) for item in animal_items(6)]
    scotoma.run(items, lambda prompt, images: "A", "order", "keyless")
    view = client.ask("explore", run="keyless", probe="order")
    assert (view["measure"], view["errors"]) == ("Flip rate", [1] * 6)
    assert [
        each["label"] for each in client.ask("tasks", run="keyless", probe="order")["tables"][0]["columns"]
    ] == ["Flip rate"]


def test_a_records_fields_get_a_table_of_their_own(client):
    scotoma.run(extractors.receipts(6), extractors.loses_total, extractors.KINDS, "records")
    tables = client.ask("tasks", run="records", probe="corrupt", at={"corruption": extractors.BLUR})["tables"]
    table = next(each for each in tables if each["title"] == "By field")
    assert {row["label"]: row["cells"][0]["value"] for row in table["rows"]} == {
        "date": 1,
        "total": 0,
        "vendor": 1,
    }
    misses = {
        row["label"]: len(follow(client, "explore", "records", row["link"])["shown"]) for row in table["rows"]
    }
    trial = client.ask("item", run="records", item="0", **table["rows"][0]["link"])["trial"]
    assert {each["name"]: each["is_right"] for each in trial["fields"]} == {
        "date": True,
        "total": False,
        "vendor": True,
    }
    assert misses == {"date": 0, "total": 6, "vendor": 0}


def test_the_list_of_runs_counts_as_the_command_does(client):
    def flaky(prompt, images):
        return 1 / ("dark" not in prompt) and "A"

    described = scotoma.run(animal_items(6), flaky, "repeat", "flaky").describe()
    line = next(each for each in client.ask("runs")["runs"] if each["run"] == "flaky")
    assert (line["errors"], line["trials"], line["complete"]) == (2, sum(described["counts"].values()), False)


@pytest.mark.parametrize(
    ("path", "query", "named"),
    [
        ("overview", {"run": "cue"}, "did you mean cued"),
        ("overview", {}, "run"),
        ("tasks", {"run": "cued", "probe": "corrupt"}, "its probes are baseline"),
        ("tasks", {"run": "sweep", "probe": "corrupt", "at": {"severity": "9"}}, "it has 1, 2, 3, 4, 5"),
        ("tasks", {"run": "cued", "by": "hue"}, "category, side"),
        ("explore", {"run": "captions", "task": "smell"}, "the tasks are object"),
        ("item", {"run": "cued", "item": "nope"}, 'no item "nope"'),
        ("item", {"run": "cued", "item": "0", "trial": "nope"}, 'no trial "nope"'),
        ("map", {"run": "cued", "alpha": "2"}, "alpha"),
        ("compare", {"run": ["cued", "cued"]}, "two different runs"),
        ("selection", {"name": "nope"}, "nope"),
    ],
)
def test_a_bad_address_is_told_what_is_wrong(client, path, query, named):
    assert named in client.ask(path, 400, **query)["error"]
