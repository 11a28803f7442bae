import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import scotoma
from scotoma.core.errors import InputError
from scotoma.suites.notation.catalogue import DOMAIN_OF, TASKS_OF, load_domain
from tests.support import commands

KINDS = {"chess": "FEN", "chemistry": "SMILES", "music": "ABC", "graph": "adjacency matrix"}
QUICK = ["eval", "carbon", "measures", "path_existence"]  # one of each domain


def rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return scotoma.make("notation", tmp_path_factory.mktemp("made"), per_task=2, tasks=QUICK, variants=True)


@pytest.mark.parametrize("name", TASKS_OF)
def test_the_catalogue_lists_each_domain_s_tasks(name):
    domain = load_domain(name)
    assert (domain.name, domain.notation_kind, tuple(domain.tasks)) == (name, KINDS[name], TASKS_OF[name])


def test_the_items_load_with_their_notation_and_variants(made):
    items = list(scotoma.load(made))
    assert [item.category for item in items] == QUICK * 2
    for item in items:
        domain = DOMAIN_OF[item.category]
        assert (item.metadata["domain"], item.notation_kind) == (domain, KINDS[domain])
        assert item.notation and len(item.options) == 4 and item.answer in "ABCD"
        assert list(item.image_variants) == ["low_res", *load_domain(domain).styles]
        assert len({*item.pictures, *item.image_variants.values()}) == 1 + len(item.image_variants)
        assert item.image_variants["low_res"].size()[0] == round(item.pictures[0].size()[0] * 0.75)


def test_names_and_pictures_carry_nothing_but_pixels(made):
    pictures = list(made.parent.rglob("*.png"))
    assert {path.stem for path in pictures} == {row["id"] for row in rows(made)}
    for path in pictures:
        assert len(bytes.fromhex(path.stem)) == 8
        with Image.open(path) as picture:
            picture.load()
            assert (picture.mode, picture.info) == ("RGB", {})


def test_another_process_writes_the_same_bytes(made, tmp_path):
    arguments = ["--per-task", 2, "--tasks", ",".join(reversed(QUICK)), "--variants"]
    done = commands.scotoma("make", "notation", "--out", tmp_path, *arguments, PYTHONHASHSEED="123")
    assert (done.stdout, done.stderr) == (f"{tmp_path / 'items.jsonl'}\n", "")
    assert contents(tmp_path) == contents(made.parent)


def test_a_task_s_items_depend_on_the_seed_alone(made):
    def paths(path):
        return [row | {"image_variants": 0} for row in rows(path) if row["category"] == "path_existence"]

    longer = scotoma.make("notation", "longer", per_task=3, tasks="graph")
    assert [row["category"] for row in rows(longer)] == [*TASKS_OF["graph"]] * 3
    assert "image_variants" not in rows(longer)[0]
    assert paths(longer)[:2] == paths(made)
    other = scotoma.make("notation", "other", per_task=2, tasks=["Path-existence"], seed=1)
    assert not {row["notation"] for row in paths(other)} & {row["notation"] for row in paths(made)}


def test_a_file_that_runs_out_says_so(reference_data, caplog):
    lines = (reference_data / "notation/chess_oracle_forks.jsonl").read_text().splitlines(keepends=True)
    Path("few.jsonl").write_text("".join(lines[:40]))
    count = len(rows(scotoma.make("notation", "out", tasks="legal,eval", source="few.jsonl")))
    assert 0 < count < 40
    assert caplog.messages == [
        f"legal: few.jsonl gave {count} items, not 200",
        "eval: few.jsonl gave 0 items, not 200",
    ]
    with pytest.raises(InputError, match="No items could be made"):
        scotoma.make("notation", "none", tasks="puzzle", source="few.jsonl")
    assert not Path("none").exists()


@pytest.mark.parametrize(
    ("suite", "arguments", "message"),
    [
        ("notation", {"tasks": "fork,pin"}, "'pin'.*bfs_traversal, chess, chemistry, music, graph\\.$"),
        ("patterns", {"variants": True}, "Only the notation suite takes --variants"),
        ("patterns", {"source": "a.smi"}, "Only the notation suite takes --source"),
    ],
)
def test_bad_arguments_are_named(suite, arguments, message):
    with pytest.raises(InputError, match=message):
        scotoma.make(suite, "out", **arguments)


def test_without_the_extra_only_its_domains_are_refused():
    script = """
import sys
sys.modules.update(dict.fromkeys(["chess", "rdkit", "verovio", "resvg_py", "networkx"]))
import scotoma
from scotoma.cli.main import main
scotoma.make("patterns", "patterns", per_task=1, tasks="count")
scotoma.make("notation", "graphs", per_task=1, tasks="graph")
sys.argv[1:] = ["make", "notation", "--out", "all"]
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and 'pip install ".[notation]"' in line
    assert sorted(path.name for path in Path().iterdir()) == ["graphs", "patterns"]
