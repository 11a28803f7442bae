import csv
import io
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from scotoma.features.compare import result
from scotoma.features.compare.formats import Comparison
from scotoma.features.compare.selectors import Selector
from scotoma.features.compare.verdicts import Rules
from tests.support.entrants import cue, entrant, questions, right_but

ITEMS = questions(90)
ODD = "=<b>&_%\x1b"


def model(name, wrong, misled, items=ITEMS):
    probes = [("mislead", cue(), right_but(range(wrong + misled)))]
    probes += [
        ("modality", {"mode": mode}, right_but(range(wrong * n))) for n, mode in enumerate(("l", "v", "vl"))
    ]
    return entrant(name, items, right_but(range(wrong)), probes)


@pytest.fixture(scope="module")
def panel():
    return [model("panel/weak", 36, 27), model("panel/strong", 0, 9), model("panel/fair", 18, 18)]


def rows(markdown):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in markdown.splitlines() if "|" in line]


def test_mubs_table_has_a_ranked_row_for_each_model(panel):
    comparison = Comparison(result.compare(panel, table="mub"))
    headings, _, *body = rows(comparison.render("markdown"))
    strata = ("low", "medium", "high")
    assert headings[1:] == [
        f"{a}: {b}" for a in ("Accuracy", "Misleading rate", "Correction rate") for b in strata
    ]
    assert [row[0] for row in body] == ["strong", "fair", "weak", "n"]
    assert [body[2][place].split()[0] for place in (1, 4, 7)] == ["60.0%", "50.0%", "0.0%"]
    assert body[0][1].startswith("**100.0%**")
    latex = comparison.render("latex")
    assert r"\multicolumn{3}{c}{Misleading rate}" in latex
    assert latex.count(r"\begin{") == 2


def test_seams_table(panel):
    headings, _, *body = rows(Comparison(result.compare(panel, table="seam")).render("markdown"))
    assert headings[1:5] == ["Accuracy: L", "Accuracy: V", "Accuracy: VL", "Agreement: L-V"]
    fair = next(row for row in body if row[0] == "fair")
    assert [cell.split()[0] for cell in fair[1:5]] == ["100.0%", "80.0%", "60.0%", "80.0%"]


def test_every_format_gives_the_verdict_and_keeps_a_name_harmless():
    items = [replace(item, category=ODD) if item.category == "far" else item for item in ITEMS]
    runs = entrant("old", items, right_but()), entrant(ODD, items, right_but(range(27)))
    comparison = Comparison(result.compare(runs, rules=Rules()))
    texts = {each: comparison.render(each) for each in ("table", "json", "csv", "markdown", "latex", "html")}
    for text in texts.values():
        assert "went from 100.0" in text
        assert "\x1b" not in text
    assert "=<b>" not in texts["html"] + texts["markdown"]
    assert r"=\textless{}b\textgreater{}\&\_\%" in texts["latex"]
    sheet = list(csv.DictReader(io.StringIO(texts["csv"])))
    first = next(row for row in sheet if row["kind"] == "difference")
    assert (first["run"][:2], first["against"], float(first["value"])) == ("'=", "old", pytest.approx(-0.3))


def test_long_names_stay_apart():
    names = [f"{'a-long-data-set-and-model-name-' * 2}{end}" for end in ("0a1b2c3d", "9f8e7d6c")]
    table = Comparison(result.compare([entrant(name, ITEMS, right_but()) for name in names])).render()
    assert table.count("0a1b2c3d") == table.count("9f8e7d6c") >= 3


def test_figures_are_svg_and_pdf(tmp_path):
    runs = entrant("old", ITEMS, right_but()), entrant("$new", ITEMS, right_but(range(27)))
    paths = [
        *Comparison(result.compare(runs, [Selector.parse("accuracy")])).save_figures(tmp_path / "figures"),
        *Comparison(result.compare(runs, table="amvicc")).save_figures(tmp_path / "figures"),
    ]
    stems = ("baseline", "differences", "profile-accuracy")
    assert [path.name for path in paths] == [f"{stem}.{kind}" for stem in stems for kind in ("svg", "pdf")]
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in paths[::2])
    assert all(path.read_bytes().startswith(b"%PDF") for path in paths[1::2])
    assert "69?" in paths[-2].read_text()
