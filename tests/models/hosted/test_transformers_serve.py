"""A real third-party server, with a real model."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

import scotoma
from scotoma.core.errors import ModelError
from scotoma.core.items import Item
from tests.support.asking import SMOLVLM
from tests.support.fakes import picture


def with_one_tile(folder):
    """The server has no setting for it, and 17 tiles an image would take minutes."""
    folder.mkdir()
    for file in Path(
        snapshot_download(SMOLVLM, allow_patterns=["*.json", "*.txt", "*.safetensors"])
    ).iterdir():
        if file.name == "preprocessor_config.json":
            (folder / file.name).write_text(
                json.dumps(json.loads(file.read_text()) | {"do_image_splitting": False})
            )
        else:
            (folder / file.name).symlink_to(file)
    return folder


@pytest.fixture
def served(tmp_path):
    model, log = with_one_tile(tmp_path / "smolvlm"), tmp_path / "server.log"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        model,
        "--host=127.0.0.1",
        f"--port={port}",
    ]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--device=cpu", "--dtype=float32"],
            env=os.environ | {"HF_HUB_OFFLINE": "1"},
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 600
        while not listening(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"openai:{model}", {"base_url": f"http://127.0.0.1:{port}/v1"}
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_smolvlm_behind_transformers_serve_sees_the_pictures(served):
    spec, options = served
    items = [
        Item(colour, "What colour is the image?", (picture(colour, (64, 64)),), ("red", "blue"), answer)
        for colour, answer in (("red", "A"), ("blue", "B"))
    ]
    run = scotoma.run(items, spec, [], model_options=options | {"max_tokens": 8})
    assert list(run.trials().correct) == [True, True]
    with pytest.raises(ModelError, match='refuses the option "no_such_option"'):
        scotoma.run(items, spec, [], model_options=options | {"no_such_option": 1})
