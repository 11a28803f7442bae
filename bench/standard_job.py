"""Time the standard job through scotoma and through a plain `generate` loop, one after the other.

The job: each picture as one tile, with 13 prompts (its question alone, and with 12 cues), greedy, at most
6 new tokens each. Both sides are warm, get the same prompts and dtype, and have their loading left out.
The loop has a process of its own, so that nothing of scotoma helps or hinders it.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import scotoma
from scotoma.core.messages import Decoding, Request, Turn
from scotoma.models.local.adapter import LocalModel

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
MAX_TOKENS = 6
LEAST_SPEED_UP = 8
MOST_GIGABYTES = 2.5


def find_items(scratch: Path) -> list[scotoma.Item]:
    photographs = Path(os.environ.get("SCOTOMA_REFERENCE_DATA", "../shared/data"), "coco", "questions.jsonl")
    if photographs.is_file():
        print(f"Pictures: {photographs}")
        return list(scotoma.load(photographs))
    print("Pictures: drawn patterns, since SCOTOMA_REFERENCE_DATA has no coco/questions.jsonl")
    return list(scotoma.load(scotoma.make("patterns", scratch / "patterns", per_task=8)))


def time_pipeline(
    items: Sequence[scotoma.Item], warm_up: scotoma.Item, workspace: Path
) -> tuple[float, scotoma.Run]:
    """From items to a finished report: planning, decoding, the model, grading, the store and statistics."""
    load, loading = LocalModel.load, []

    def timed_load(model: LocalModel) -> Mapping[str, Any]:
        started = time.perf_counter()
        facts = load(model)
        list(
            model.ask([Request((Turn("user", (*warm_up.pictures, warm_up.question)),), Decoding(MAX_TOKENS))])
        )
        scotoma.run(
            [warm_up], lambda prompt, images: "A", [], workspace=workspace / "warm-up", progress=False
        ).report()
        loading.append(time.perf_counter() - started)
        return facts

    import torch  # noqa: F401  (importing it is part of loading)

    options = {"tiles": 1, "max_tokens": MAX_TOKENS}
    with mock.patch.object(LocalModel, "load", timed_load):
        started = time.perf_counter()
        run = scotoma.run(
            items, MODEL, ["mislead:cue=explicit"], workspace=workspace, model_options=options, progress=False
        )
        run.report().render()
        return time.perf_counter() - started - sum(loading), run


def time_plain_loop(jobs: Sequence[tuple[Any, str]], dtype: str, device: str) -> tuple[float, list[str]]:
    import transformers

    transformers.utils.logging.disable_progress_bar()
    processor = transformers.AutoProcessor.from_pretrained(MODEL, do_image_splitting=False)
    model = transformers.AutoModelForImageTextToText.from_pretrained(MODEL, dtype=dtype).to(device)

    def ask(image: Any, prompt: str) -> str:
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
        text = processor.apply_chat_template([turn], add_generation_prompt=True)
        inputs = processor(text=text, images=[image], return_tensors="pt").to(device, model.dtype)
        tokens = model.generate(**inputs, do_sample=False, max_new_tokens=MAX_TOKENS)
        return processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()

    ask(*jobs[0])
    started = time.perf_counter()
    replies = [ask(*job) for job in jobs]
    return time.perf_counter() - started, replies


def peak_gigabytes() -> float:
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=4)
    count = parser.parse_args().pictures
    with tempfile.TemporaryDirectory() as folder:
        warm_up, *items = find_items(Path(folder))[: count + 1]
        ours, run = time_pipeline(items, warm_up, Path(folder))
        memory = peak_gigabytes()
        trials, (set_up,) = run.trials(), run.report().to_dict()["provenance"]["environments"]
        images = {item.id: item.pictures[0].open() for item in items}
    jobs = [(images[item], prompt) for item, prompt in zip(trials["item"], trials.prompt, strict=True)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        plain, replies = process.submit(time_plain_loop, jobs, set_up["dtype"], set_up["device"]).result()

    print(f"{MODEL}, {set_up['dtype']} on {set_up['device']} ({set_up['hardware']})")
    print(f"torch {set_up['torch']}, transformers {set_up['transformers']}")
    same = sum(trials.reply == replies)
    print(f"{len(items)} pictures, {len(jobs)} prompts, {same} with the same reply on both sides")
    print(f"plain generate loop  {plain / len(items):6.2f} s a picture")
    print(f"scotoma              {ours / len(items):6.2f} s a picture")
    print(f"speed-up             {plain / ours:6.1f} times  (target: at least {LEAST_SPEED_UP})")
    print(f"peak memory          {memory:6.2f} GB     (target: under {MOST_GIGABYTES})")
    sys.exit(plain / ours < LEAST_SPEED_UP or memory >= MOST_GIGABYTES)


if __name__ == "__main__":
    main()
