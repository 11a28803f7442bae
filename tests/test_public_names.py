"""The public API is just what the manual lists."""

import ast
import inspect
import re
from dataclasses import fields
from pathlib import Path

import pytest

import scotoma
from scotoma import plugin
from scotoma.datasets import Dataset
from scotoma.engine.dry_run import DryRun
from scotoma.features.align.api import Alignment
from scotoma.features.cues.result import Writing
from scotoma.features.curate.result import Curation
from scotoma.features.grades.api import GradesRead
from scotoma.features.slices.discovery import Slice
from scotoma.features.slices.result import Slicing
from scotoma.store.selections import Selection
from tests.support.commands import ROOT

RESULTS = {
    **{"load": Dataset, "run": DryRun, "cues": Writing, "import_grades": GradesRead, "curate": Curation},
    **{"slices": Slicing, "find_slices": Slice, "save_selection": Selection, "align": Alignment},
}


def rows(page, heading):
    """The cells of the first table under a heading."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1]
    return [line.strip("|").split("|") for line in re.search(r"(?m)(^\|.*\n)+", section)[0].splitlines()[2:]]


def named(cell, prefix=""):
    """Each name in backticks, with the parameters written after it."""
    found = re.findall(rf"`{re.escape(prefix)}(\w+)(?:\((.*?)\))?`", cell)
    return {name: re.findall(r"\w+", parameters) for name, parameters in found}


def leading_parameters(function, count):
    return [name for name in inspect.signature(function).parameters if name != "self"][:count]


def members(owner):
    return {name for name in (*dir(owner), *getattr(owner, "__annotations__", ())) if name[0] != "_"}


def test_the_page_lists_just_what_scotoma_exports_with_the_right_parameters():
    listed = named(
        " ".join(row[0] for heading in ("Functions", "Classes") for row in rows("python.md", heading))
    )
    assert sorted(listed) == scotoma.__all__ == dir(scotoma)
    for name, parameters in listed.items():
        exported = getattr(scotoma, name)
        assert exported.__doc__
        assert inspect.isclass(exported) or leading_parameters(exported, len(parameters)) == parameters


def test_type_checkers_see_the_same_names_from_the_same_modules():
    seen = {
        alias.asname: each.module.removeprefix("scotoma.")
        for each in ast.walk(ast.parse(Path(scotoma.__file__).read_text()))
        if isinstance(each, ast.ImportFrom) and each.module.startswith("scotoma.")
        for alias in each.names
    }
    assert seen == scotoma._HOMES


@pytest.mark.parametrize("name", ["Run", "Report", "Explanation", "Comparison", "Repair", "Item"])
def test_a_class_has_just_its_listed_members(name):
    (cell,) = (row[1] for row in rows("python.md", "Classes") if name in named(row[0]))
    owner, listed = getattr(scotoma, name), named(cell, ".")
    own = members(owner("run", Path()) if name == "Run" else owner)
    if name == "Item":  # the others of its fields have a page of their own
        data = (ROOT / "docs" / "data.md").read_text()
        own -= {each.name for each in fields(owner) if f"`{each.name}`" in data} - set(listed)
    assert own == set(listed)
    for member, parameters in listed.items():
        assert not parameters or leading_parameters(getattr(owner, member), len(parameters)) == parameters


def test_the_other_results_have_their_listed_members():
    listed = {next(iter(named(row[0]))): named(row[1], ".") for row in rows("python.md", "Other results")}
    assert listed.keys() == RESULTS.keys()
    assert {name: set(own) - members(RESULTS[name]) for name, own in listed.items()} == {
        n: set() for n in listed
    }


def test_the_plug_ins_page_lists_just_what_plugin_exports():
    page = "reference/plugins.md"
    cells = [row[0] for row in rows(page, "The five functions")]
    cells += [row[2] for row in rows(page, "Beyond one function")]
    used = re.findall(r"\bplugin\.(\w+)\(", (ROOT / "docs" / page).read_text())
    assert {*named(" ".join(cells)), *used} == set(plugin.__all__) <= set(dir(plugin))
