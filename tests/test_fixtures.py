"""Workspaces that releases wrote, held to what they gave then. Mend a failure in the code, never in them."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import scotoma
from scotoma.core.model import Identity
from scotoma.models.hosted.batches import Job
from scotoma.store import migrations
from scotoma.store.ledger import StoredLedger
from scotoma.store.runs import get_run
from scotoma.store.workspace import open_workspace
from tests.support.dashboard import Client

RELEASES = sorted((Path(__file__).parent / "fixtures").iterdir())
FOLDER = Path(".scotoma")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def recorded(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    Path("workspace").rename(FOLDER)
    return json.loads(gzip.decompress(Path("recorded.json.gz").read_bytes()))


def figures(report):
    """A bootstrap's interval rests on numpy's stream of random numbers, so only a count's is held."""
    return {
        (row["probe"], row["metric"], *sorted(row["by"].items()), name): row[name]
        for row in report["metrics"]
        for name in ("value", "k", "n", "units", *(() if row["k"] is None else ("low", "high")))
    }


def claims(report):
    return [(each["probe"], each["by"], each["effect"]) for each in report["findings"]]


def kept(now, then):
    """A later release may add to a record."""
    return {name: now.get(name, "missing") for name in then}


def assert_as_recorded(run, then):
    report = run.report().to_dict()
    assert kept(figures(report), figures(then["report"])) == pytest.approx(figures(then["report"]))
    assert (report["counts"], claims(report)) == (then["report"]["counts"], claims(then["report"]))
    run.export("trials.jsonl")
    trials = [json.loads(line) for line in Path("trials.jsonl").read_text().splitlines()]
    assert [kept(*each) for each in zip(trials, then["trials"], strict=True)] == then["trials"]


def count_replies():
    with open_workspace(FOLDER) as workspace:
        return workspace.connection.execute("SELECT count(*) FROM replies").fetchone()[0]


def test_its_runs_give_the_same_lines_figures_and_trials(recorded):
    runs = scotoma.list_runs()
    assert [run.name for run in runs] == list(recorded["runs"])
    for run, then in zip(runs, recorded["runs"].values(), strict=True):
        assert kept(run.describe(), then["line"]) == then["line"]
        assert_as_recorded(run, then)


def test_the_same_calls_find_their_runs_and_new_runs_find_the_replies(recorded):
    """Their models cannot be imported, so a changed name, trial id or content key would fail to ask."""
    before = count_replies()
    for keywords in recorded["calls"]:
        run = scotoma.run(**keywords)
        assert run.describe()["counts"] == recorded["runs"][run.name]["line"]["counts"]
        again = scotoma.run(**keywords | {"name": f"{run.name} again"})
        assert run.complete and again.complete
    assert count_replies() == before
    for run in scotoma.list_runs()[len(recorded["runs"]) :]:
        then = recorded["runs"][run.name.removesuffix(" again")]["trials"]
        assert dict(run.trials()[["trial", "prompt"]].to_numpy()) == {t["trial"]: t["prompt"] for t in then}


def test_its_bundle_is_restored_with_its_pictures_vectors_and_selection(recorded):
    run = scotoma.import_run("captions.bundle", workspace="other")
    assert_as_recorded(run, recorded["runs"]["captions"])
    for workspace in (FOLDER, "other"):
        selection = scotoma.open_selection("faded", workspace).to_dict()
        assert kept(selection, recorded["selection"]) == recorded["selection"]
        items = scotoma.load(scotoma.export_selection("faded", f"{workspace}-export", workspace=workspace))
        assert [item.metadata["original"] for item in items] == selection["items"]


def test_its_vectors_and_its_open_batch_job_are_found(recorded):
    class RedText:  # it cannot embed an image
        spec = "colours"

        def identity(self):
            return Identity({"weights": self.spec}, verifiable=True)

        def embed_texts(self, texts):
            return np.array([[1, 0, 0]], np.float32)

    assert dict(scotoma.search_items("captions", "red", embedder=RedText())) == {"0": 1, "1": 0, "2": 1}
    with open_workspace(FOLDER) as workspace:
        ledger = StoredLedger(workspace, get_run(workspace, "tuned"), "provider")
        assert [Job(**each).id for each in ledger.values()] == ["batch_1"]


def test_the_dashboard_shows_every_run_and_picture(recorded):
    client = Client(FOLDER.absolute(), "words")
    assert {each["run"] for each in client.ask("runs")["runs"]} == set(recorded["runs"])
    for run, then in recorded["runs"].items():
        overview = client.ask("overview", run=run)
        assert len(overview["findings"]) == len(then["report"]["findings"])
        assert len(overview["repairs"]) == (run in ("cued", "tuned"))
        for probe, trial in {each["probe"]: each for each in then["trials"]}.items():
            assert client.ask("tasks", run=run, probe=probe)["tables"]
            assert trial["item"] in client.ask("explore", run=run, probe=probe)["ids"]
            shown = client.ask("item", run=run, item=trial["item"], trial=trial["trial"])["trial"]
            assert (shown["reply"] or None, shown["correct"]) == (trial["reply"] or None, trial["correct"])
            assert [client.get(each).status_code for each in shown["pictures"]] == [200] * (probe != "blind")
    assert client.ask("compare", run=["cued", "tuned"])["sections"]
    assert [each["name"] for each in client.ask("selections")["selections"]] == ["faded"]


@pytest.mark.parametrize("format_number", [1, 2])
def test_its_rows_in_an_earlier_format_are_migrated(recorded, format_number):
    stored = (FOLDER / "scotoma.db").rename("stored.db")
    with closing(sqlite3.connect(FOLDER / "scotoma.db")) as earlier, earlier:
        earlier.executescript("".join(migrations.MIGRATIONS[:format_number]))
        earlier.execute(f"PRAGMA user_version = {format_number}")
        earlier.execute(f"PRAGMA application_id = {migrations.APPLICATION_ID}")
        earlier.execute("ATTACH ? AS stored", (str(stored),))
        for table in ("runs", "items", "requests", "replies", "trials", "verdicts"):
            columns = ", ".join(row[1] for row in earlier.execute(f"PRAGMA main.table_info({table})"))
            earlier.execute(f"INSERT INTO main.{table} SELECT {columns} FROM stored.{table}")
    assert_as_recorded(scotoma.open_run("cued"), recorded["runs"]["cued"])
