import shutil
import sys
import threading
from pathlib import Path

import pytest

from scotoma.core.errors import InputError, ModelError
from scotoma.models import open_model
from scotoma.models.ray import payload

pytest.importorskip("ray")


@pytest.fixture(autouse=True)
def _own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def pack(source, **options):
    return payload.pack(open_model(source, options), source, options, same_machine=False)


def test_only_the_source_that_a_model_imports_is_sent():
    needed = {
        "lab/__init__.py": "",
        "lab/model.py": "import numpy, scotoma\nfrom . import prompts\ndef ask(p, i): import tools.crop",
        "lab/prompts.py": "from .model import ask\nfrom shared import GREETING",
        "tools/crop.py": "this is not Python",
        "shared.py": "",
    }
    write(needed | {".env": "KEY=1", "lab/keys.py": "", "lab/weights.bin": "", "other.py": ""})
    assert set(pack("python:lab.model:ask").folders["code"]) == set(needed)


def test_a_function_brings_the_modules_that_it_imports():
    write({"nearby.py": "", "other.py": ""})
    notebook = {"__name__": "__main__"}
    exec("def ask(prompt, images):\n    import nearby", notebook)
    assert set(pack(notebook["ask"]).folders["code"]) == {"nearby.py"}


def test_a_function_that_cannot_be_sent_gets_advice():
    lock = threading.Lock()
    with pytest.raises(InputError, match="python:MODULE:FUNCTION"):
        pack(lambda prompt, images: lock)


FOLDERS = {
    "base/config.json": "{}",
    "base/model.safetensors": "w" * 100,
    "tuned/adapter_config.json": "{}",
    "tuned/optimizer.pt": "",
    "tuned/.env": "KEY=1",
}


def test_small_folders_reach_a_worker_that_lacks_them():
    write(FOLDERS)
    identity, sent = open_model("./base", {"adapter": "tuned"}).identity(), pack("./base", adapter="tuned")
    assert set(sent.folders["adapter"]) == {"adapter_config.json"}
    shutil.rmtree("base")
    shutil.rmtree("tuned")
    model, _ = sent.open(Path("worker").absolute())
    assert model.identity() == identity


def test_a_large_folder_must_be_on_the_worker_with_the_same_weights(monkeypatch):
    monkeypatch.setattr(payload, "MOST_FOLDER_BYTES", 50)
    write(FOLDERS)
    sent, scratch = pack("./base", adapter="tuned"), Path("worker").absolute()
    assert list(sent.folders) == ["adapter"]
    assert f"{Path.cwd() / 'base'} is too large to send" in sent.advice
    sent.open(scratch)
    write({"base/model.safetensors": "older"})
    with pytest.raises(ModelError, match="other weights"):
        sent.open(scratch)
    shutil.rmtree("base")
    with pytest.raises(ModelError, match="no model folder"):
        sent.open(scratch)
