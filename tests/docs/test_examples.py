"""Runs each page's examples in its order, in a scratch folder, on the stand-ins.

Commands are in `sh` fences or indented. A `python` fence is run. Any other fence is a file, if the paragraph
before it names one with that suffix; a `py` one is then imported too.
"""

import doctest
import gc
import importlib
import itertools
import os
import re
import runpy
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import openpyxl
import pytest

import scotoma
from scotoma.core.registry import Registry
from scotoma.probes.registry import parse_chain
from tests.docs import stand_ins
from tests.docs.pages import PAGES, ROOT, SCOTOMA, examples, words_of
from tests.support import in_process

# These cannot run here. What they say of scotoma, its scripts and its Makefile is checked.
NOT_RUN = {"export", "hf", "make", "pip", "pytest", "ray", "source", "ssh", "vllm", "python"}
# These get a few more words, to be quick. `repair` stops before it trains, and `align` once it has its model.
SHORTENED = {
    "demo": "--limit 2",
    "make": "--per-task 3",
    "repair": "--export-only --samples 4 --holdout 2",
    "view": "--port 0",
}
QUICK_TASKS = {"patterns": "colour", "notation": "shortest_path"}


RUN_HERE = [page for page in PAGES if any(examples(page)) and page.stem != "tutorial"]  # see test_guide.py


@pytest.fixture(scope="module")
def registries():
    importlib.import_module("scotoma.plugin")
    return [each for each in gc.get_objects() if type(each) is Registry]


@pytest.mark.parametrize("page", RUN_HERE, ids=lambda page: page.stem)
def test_the_examples_run(page, monkeypatch, registries):
    stand_ins.replace_models(monkeypatch)
    for registry in registries:
        monkeypatch.setattr(registry, "_added", {})
    monkeypatch.setattr("typer.main.get_command", lambda _: SCOTOMA)  # built once, not for each command
    monkeypatch.setattr(sys, "path", [str(Path.cwd()), *sys.path])
    names = {"__name__": "example"}
    for example in examples(page):
        try:
            follow(example, names, monkeypatch)
        except BaseException as error:
            error.add_note(f"{page.relative_to(ROOT)}, in the block at line {example.line}:\n{example.text}")
            raise


def follow(example, names, monkeypatch):
    if example.kind == "sh":
        shell(words_of(example.text), monkeypatch)
    elif example.kind == "python":
        provide(re.findall(r'"([^"\n]+)"', example.text))
        if example.text.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(example.text, dict(names), "example", None, 0)
            assert doctest.DocTestRunner().run(session).failed == 0
        else:
            exec(example.text, names)
    elif example.file:
        provide(re.findall(r"[\w./]+", example.text))
        Path(example.file).write_text(example.text)
        if example.kind == "py":
            monkeypatch.delitem(sys.modules, Path(example.file).stem, raising=False)
            runpy.run_path(example.file)
    elif example.kind == "py":
        compile(example.text, "example", "exec")


def provide(words):
    for word in words:
        name = word.rpartition("@")[2]
        if name in stand_ins.FILES and not Path(name).exists():
            stand_ins.FILES[name](name)


def shell(words, monkeypatch):
    program, *arguments = words
    program = program.removeprefix(".venv/bin/")
    if program == "scotoma":
        run_scotoma(arguments)
    elif program.startswith("--"):  # flags by themselves
        run_scotoma(
            ["run", "items.jsonl", *["--model", "MODEL"] * ("--model" not in words), *words, "--dry-run"]
        )
    elif program == "cd":
        os.chdir(*arguments)
    elif arguments[:1] == ["scripts/receipts.py"]:
        monkeypatch.setattr(sys, "argv", [*arguments, "--count", "2"])
        runpy.run_path(str(ROOT / arguments[0]), run_name="__main__")
    else:
        check_unrun(program, arguments)


def run_scotoma(arguments):
    command = arguments[0]
    provide(arguments)
    workspace = arguments[arguments.index("--workspace") + 1] if "--workspace" in arguments else None
    known = {run.name.partition("/")[0] for run in scotoma.list_runs(workspace)}
    for name in (set(arguments) & set(stand_ins.RUNS)) - known if "--name" not in arguments else ():
        stand_ins.RUNS[name](name, workspace)
    if command == "grades" and "--import" in arguments:
        fill_in(arguments[-1])
    if command == "make" and "--tasks" not in arguments and arguments[1] in QUICK_TASKS:
        arguments += ["--tasks", QUICK_TASKS[arguments[1]]]
    if command == "repair":
        SCOTOMA.commands[command].make_context(command, arguments[1:])
        arguments = [each for each in arguments if each != "--controls"]  # they are for training
    more = (
        "" if {"inference", "objects"} & set(arguments) and command != "run" else SHORTENED.get(command, "")
    )
    with ExitStack() as stack:
        if command == "run":  # `demo` has all the default probes
            stack.enter_context(
                patch("scotoma.features.run.planning.default_chains", lambda *_: [parse_chain("blind")])
            )
        if command == "align":
            stack.enter_context(pytest.raises(stand_ins.NeedsRealNetwork))
        in_process.command(*shortened(arguments, more.split()))


def shortened(arguments, more):
    """A flag takes one value, so those of `more` replace the example's own."""
    pairs = zip(["", *arguments], arguments, strict=False)
    taken = {flag for flag, value in itertools.pairwise(more) if flag[0] == "-" and value[0] != "-"}
    return [word for before, word in pairs if not {before, word} & taken] + more


def fill_in(sheet):
    book = openpyxl.load_workbook(sheet)
    book.active.cell(2, [cell.value for cell in book.active[1]].index("correct") + 1, "yes")
    book.save(sheet)


def check_unrun(program, arguments):
    assert program in NOT_RUN
    if program == "ssh":
        _, name, *flags = words_of(arguments[-1])
        SCOTOMA.commands[name].make_context(name, flags)
    elif program == "make":
        for target in (each for each in arguments if "=" not in each):
            assert re.search(f"^{target}:", (ROOT / "Makefile").read_text(), re.MULTILINE)
    elif program == "pytest":
        assert (ROOT / arguments[0]).exists()
    elif program == "python" and arguments[0] != "-m":  # a benchmark
        script = (ROOT / arguments[0]).read_text()
        assert [each for each in arguments if each.startswith("--") and f'"{each}"' not in script] == []
