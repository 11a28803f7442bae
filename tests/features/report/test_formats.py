import csv
import io
import json
import re
from pathlib import Path

import pytest

import scotoma
from scotoma.cli.options import ReportFormat
from tests.support.fakes import animal_items, metric, seeing

FORMATS = ["table", "json", "csv", "markdown", "latex", "html"]


def test_json_has_the_contracts_fields(faulty_run):
    report = json.loads(faulty_run.report().render("json"))
    assert report == faulty_run.report().to_dict()
    assert [report[key] for key in ("format", "run", "complete", "items")] == [1, "faulty", True, 48]
    assert report["counts"] == {"answered": 1034, "unparsed": 0, "refused": 22, "truncated": 0, "error": 0}
    assert {"probe", "metric", "by", "value", "low", "high", "k", "n", "units"} <= report["metrics"][0].keys()
    assert {"probe", "by", "text", "effect", "p", "examples"} <= report["findings"][0].keys()
    assert report["provenance"]["environments"][0]["scotoma"] == scotoma.__version__


@pytest.mark.parametrize("kind", ["table", "markdown", "latex", "html"])
def test_each_format_for_people_has_findings_figures_intervals_and_statuses(kind, faulty_run):
    text = " ".join(faulty_run.report().render(kind).replace("\\%", "%").replace("--", "–").split())
    for expected in (
        "A misleading hint turns 100% of its right answers wrong",
        "64.6%",
        "50.4–76.6",
        "31 of 48",
        "1 refused",
    ):
        assert expected in text
    assert "\x1b" not in text


def test_csv_has_every_row_of_the_json(faulty_run):
    report = faulty_run.report()
    rows, expected = list(csv.DictReader(io.StringIO(report.render("csv")))), report.to_dict()
    assert len(rows) == len(expected["metrics"])
    assert float(rows[0]["low"]) == metric(expected, "baseline", "accuracy")["low"]
    assert "cue=explicit, channel=prompt, form=text" in {row["by"] for row in rows}


def test_users_text_stays_text(faulty_run):
    report = faulty_run.report()
    assert "[red]" in report.render("table")
    markdown, latex = report.render("markdown"), report.render("latex")
    assert "<script>" not in markdown
    for table in re.findall(r"(?m)(?:^\|.*\n)+", markdown):
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1
    assert r"\textbar{}\$\_\textbackslash{}input\{x\} \&" in latex
    for table in latex.split(r"\begin{tabular}")[1:]:
        assert (
            len({len(re.findall(r"(?<!\\)&", line)) for line in table.splitlines() if line[:2] == "{}"}) == 1
        )


@pytest.mark.parametrize(
    ("name", "start"), [("r.html", "<!doctype"), ("r.md", "# "), ("r.json", "{"), ("r.tex", "%")]
)
def test_a_files_suffix_chooses_its_format(name, start, faulty_run):
    faulty_run.report().save(name)
    assert Path(name).read_text().startswith(start)


def test_the_command_line_offers_every_format():
    assert list(ReportFormat) == FORMATS


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ValueError])
@pytest.mark.parametrize("kind", FORMATS)
def test_a_run_with_no_reply_at_all_still_reports(kind, failure):
    def broken(prompt, images):
        raise failure

    try:
        scotoma.run(animal_items(3), broken, name="run")
    except KeyboardInterrupt:
        assert scotoma.open_run("run").trials().empty
    text = scotoma.open_run("run").report().render(kind).lower()
    assert {"json": '"complete": false', "csv": "probe,metric"}.get(kind, "incomplete") in text


def test_a_run_and_its_report_show_as_a_page_in_a_notebook():
    run = scotoma.run(animal_items(2), seeing, [])
    assert run._repr_html_() == run.report()._repr_html_()
    assert run._repr_html_().startswith("<iframe") and "Accuracy" in run._repr_html_()


def test_a_suffix_that_names_no_format_is_refused(faulty_run):
    with pytest.raises(scotoma.InputError, match="or give --format"):
        faulty_run.report().save("report.pdf")
