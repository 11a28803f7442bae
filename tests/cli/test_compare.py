import json
import logging
import sys
from pathlib import Path

import pytest

import scotoma
from scotoma.cli.main import main
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from tests.support.entrants import difference
from tests.support.fakes import ANIMALS, animal_image, animal_items, seeing, wrong_letter


def worse(prompt, images):
    return (wrong_letter if images[0].getpixel((0, 0))[1] % 3 == 0 else seeing)(prompt, images)


@pytest.fixture
def command(monkeypatch, capsys):
    for name in ("handlers", "propagate"):  # `main` takes over the package's log
        monkeypatch.setattr(logging.getLogger("scotoma"), name, getattr(logging.getLogger("scotoma"), name))

    def run(*arguments, status=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["scotoma", "compare", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


@pytest.fixture
def panel():
    scotoma.run(animal_items(36), {"old": seeing, "new": worse}, probes=["none"], name="panel")


def test_a_name_stands_for_all_its_labels(panel, command):
    compared = json.loads(command("panel", "--format", "json", "--by", "side").out)
    assert compared == scotoma.compare(["panel/old", scotoma.open_run("panel/new")], by="side").to_dict()
    assert compared["runs"] == ["panel/old", "panel/new"]
    assert difference(compared, "baseline", "accuracy")["effect"] == pytest.approx(-1 / 3)
    assert "verdict" not in compared
    assert "old is better than new on accuracy: 100.0% against 66.7%." in command("panel").out


def test_the_gate_sets_the_exit_status_and_takes_a_bundle(panel, command):
    scotoma.open_run("panel/old").export("old.bundle", bundle=True)
    assert "Items that turned: 0, 3, 6" in command("old.bundle", "panel/new", "--gate", status=1).out
    printed = command("panel/old", "panel/new", "--gate", "--out", "gate.md", status=1)
    assert "Gate: fail" in printed.err
    assert "baseline.accuracy" in Path("gate.md").read_text()
    compared = json.loads(command("old.bundle", "panel/old", "--gate", "--strict", "--format", "json").out)
    assert (compared["runs"], compared["verdict"]) == (["panel/old (old.bundle)", "panel/old"], "pass")
    command("panel", "--gate", "--margin", "0.3")
    command("panel", "--gate", "--margin", "0.3", "--strict", status=1)
    command("panel/new", "--require", "baseline.accuracy>=0.9", status=1)


def test_bad_usage_exits_with_its_cause(panel, command):
    Path("notes.txt").write_text("no bundle")
    for arguments, cause in (
        (["panel/old"], "at least two runs"),
        (["panel", "panel/old", "--gate"], "--gate takes two runs"),
        (["panel", "--strict"], "add --gate"),
        (["panel/old", "panel/nwe"], "did you mean panel/new"),
        (["notes.txt", "panel/old"], "no bundle"),
        (["panel", "--weak-under", "80"], "from 0 to 1"),
    ):
        assert cause in command(*arguments, status=2).err


def test_captions_are_scored_on_the_shared_items_alone():
    """CIDEr's weights depend on which images there are."""
    texts = [f"a {ANIMALS[n % 4]} sits near a {ANIMALS[n // 4 % 4]} on bench number {n}" for n in range(40)]
    items = [
        Item(str(n), pictures=(Picture.from_image(animal_image(n, 0)),), references=(text,))
        for n, text in enumerate(texts)
    ]

    def captioner(words):
        return lambda prompt, images: " ".join(texts[images[0].getpixel((0, 0))[1]].split()[:words])

    whole = scotoma.run(items, captioner(9), probes=["none"], name="whole")
    cut = scotoma.run(items[:30], captioner(5), probes=["none"], name="cut")
    references = {n: [text] for n, text in enumerate(texts[:30])}
    scores = [
        scotoma.caption_scores({n: " ".join(texts[n].split()[:words]) for n in references}, references)
        for words in (9, 5)
    ]
    compared = scotoma.compare([whole, cut], metric=["bleu4", "cider"], gate=True).to_dict()
    for metric in ("bleu4", "cider"):
        found = difference(compared, "baseline", metric)
        assert [found["value_a"], found["value_b"]] == pytest.approx([each[metric] for each in scores])
        assert found["better"] == "whole"
    assert compared["verdict"] == "fail"
