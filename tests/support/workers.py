"""Models that say where they ran, or that die there. Each keeps a diary in a folder."""

import json
import os
import signal
import time
from pathlib import Path

from tests.support.fakes import gullible


def number_of(images):
    return images[0].getpixel((0, 0))[1] if images else None


def noted(prompt, images, folder, pause=0.0):
    import ray

    print("a model's chatter")
    entry = {
        "picture": number_of(images),
        "pid": os.getpid(),
        "node": ray.get_runtime_context().get_node_id(),
        "gpu": os.environ.get("CUDA_VISIBLE_DEVICES"),
        "threads": os.environ["OMP_NUM_THREADS"],
        "file": __file__,
    }
    with Path(folder, "diary").open("a") as file:
        file.write(json.dumps(entry) + "\n")
    time.sleep(pause)
    return gullible(prompt, images)


def diary(folder):
    path = Path(folder, "diary")
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def killed_once(prompt, images, folder, after):
    if len(diary(folder)) >= after:
        try:
            Path(folder, "killed").touch(exist_ok=False)
        except FileExistsError:
            pass
        else:
            os.kill(os.getpid(), signal.SIGKILL)
    return noted(prompt, images, folder)


def killed_by_picture(prompt, images, folder, picture):
    reply = noted(prompt, images, folder)
    if number_of(images) == picture:
        os.kill(os.getpid(), signal.SIGKILL)
    return reply
