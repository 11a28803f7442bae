import json
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

import scotoma
from scotoma.cli.main import app
from scotoma.core.errors import InputError
from tests.support.fakes import seeing

COLOURS = ["red", "blue", "green", "black", "white", "pink", "gold", "teal"]
ROWS = [
    {"image": Image.new("RGB", (16, 16), colour), "notation": colour, "category": "ab"[number % 2]}
    for number, colour in enumerate(COLOURS)
]


def test_the_command_writes_json_and_figures_for_rows_with_no_question(tmp_path):
    from tests.support.tiny_models import save_tiny_model

    lines = ["image,fen,category"]
    for row in ROWS:
        path = Path("natural", row["notation"], "1.png")
        path.parent.mkdir(parents=True)
        row["image"].save(path)
        lines.append(f"{path},{row['notation']},${row['category']}^$")
    Path("cut.png").write_bytes(path.read_bytes()[:45])
    Path("boards.csv").write_text("\n".join([*lines, f"{path},,$a^$", "cut.png,e4,$a^$"]))
    model = save_tiny_model("llava", tmp_path / "model")
    arguments = (
        f"align boards.csv --column notation=fen -m {model} --out out --control natural --control-limit 5"
    )
    done = CliRunner().invoke(app, arguments.split())
    assert done.exit_code == 1 and "INCOMPLETE" in done.stdout and "cut.png is damaged" in done.stdout
    assert "1 item without one image and a notation" in done.stdout and "1/14 images" in done.stderr

    result = json.loads(Path("out/alignment.json").read_text())
    assert [each["n"] for each in (result["overall"], *result["categories"].values())] == [8, 4, 4]
    assert result["overall"]["chance"] == 0.25 and result["control"]["n"] == 5
    assert [layer["layer"] for layer in result["overall"]["layers"]] == ["input", "1", "2", "final"]
    assert [len(result["tsne"][name]["points"]) for name in ("items", "control")] == [8, 5]
    for name in ("layers", "categories", "tsne"):
        assert len(Image.open(f"out/{name}.png").getcolors(10**6)) > 100
        assert Path(f"out/{name}.pdf").read_bytes().startswith(b"%PDF")

    again = scotoma.align(ROWS, model, "out", where="category=b")
    assert again.complete and "4 pairs, 2 layers" in str(again) and not Path("out/categories.png").exists()
    assert again.to_dict()["overall"]["layers"] == [
        {name: each if name == "layer" else pytest.approx(each, abs=1e-5) for name, each in layer.items()}
        for layer in result["categories"]["$b^$"]["layers"]
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": "openai:gpt"}, "hidden states, which openai:gpt does not give"),
        ({"model": seeing}, "which a function does not give"),
        ({"items": [{"image": ROWS[0]["image"]}]}, "--column notation=THEIRS"),
        ({"limit": 2}, "a category needs 3 items"),
        ({"control_limit": 4}, "need --control"),
        ({"control": "nowhere"}, "no such file: nowhere"),
        ({"out": "config.json/out"}, "cannot write in config.json/out"),
    ],
)
def test_bad_input_is_refused_before_the_model_loads(changes, cause):
    Path("config.json").write_text("{}")
    with pytest.raises(InputError, match=cause):
        scotoma.align(**{"items": ROWS, "model": ".", "out": "out"} | changes)
    assert not Path("out").exists()
