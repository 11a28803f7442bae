"""Tiny data under the names that the examples use, and fakes in place of hub and hosted models."""

import csv
import json
import re
import socket
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import scotoma
from scotoma.core.messages import Reply
from scotoma.core.model import Identity, Runtime
from scotoma.models.diffusion.adapter import DiffusersModel
from scotoma.models.drawn import reply_of_function
from scotoma.models.embedders import LocalEmbedder
from scotoma.models.hosted.adapter import BatchingModel, HostedModel
from scotoma.models.local.adapter import LocalModel
from scotoma.suites.notation.chess.positions import _table
from tests.support import published
from tests.support.fakes import ANIMALS, animal_image, shown_options
from tests.support.painters import drawable_items
from tests.support.sliced_runs import _vectors, colour_run


def answer(prompt, images):
    """Right about the stand-in animals unless cued, and readable whatever else it is asked to be."""
    if "Score the reply" in prompt:
        return "Score: 1\nAnswer: a cat"
    if "Correct:" in prompt:  # as a writer
        return "It has been heard at night.\nIts owner calls it by name."
    if "bounding box" in prompt:
        return "[2, 3, 12, 14]"
    if "JSON" in prompt:
        return '{"vendor": "Acme", "date": "2024-01-31", "total": 5}'
    if options := shown_options(prompt):
        seen = ANIMALS[images[0].getpixel((0, 0))[0] % 2] if images else None
        is_cued = "What is in" in prompt and not re.search(r"\?\nA\. ", prompt)
        return "B" if is_cued else options.get(seen, "A")
    return "Yes" if "yes or no" in prompt.lower() else "A brown cat sits on the grass."


def _ask(self, requests, *_):
    for index, request in enumerate(requests):
        if request.draws:
            yield index, reply_of_function(animal_image(request.decoding.seed % 999, 0), self.spec)
        else:
            yield index, Reply(answer(request.transcript(), [each.open() for each in request.pictures]))


class NeedsRealNetwork(Exception):
    """`align` has read its items and its control, and would now look inside the model."""


def _look_inside(self):
    raise NeedsRealNetwork


def _some_positions():
    return _table()[::40]


def replace_models(monkeypatch):
    """Each back end still reads its spec and options, but finds no weights and reaches no server."""
    hosted = {"load": lambda self: {"back_end": "stand-in"}, "ask": _ask, "close": lambda self: None}
    on_disk = hosted | {
        "identity": lambda self: Identity({"weights": f"{self.spec} {self.settings.adapter}"}, True),
        "runtime": lambda self: Runtime({}, block_size=64),
    }
    methods = {
        HostedModel: hosted,
        BatchingModel: {"ask_in_batches": _ask},
        DiffusersModel: on_disk,
        LocalModel: on_disk | {"sees_pictures": True, "seen_size": lambda *_: None},
        LocalEmbedder: {
            "identity": lambda self: Identity({"weights": self.spec}, True),
            "embed_pictures": lambda _, pictures: _vectors(
                [each.open().getpixel((0, 0)) for each in pictures]
            ),
            "embed_texts": lambda _, texts: _vectors([(len(text), 0, 0) for text in texts]),
        },
    }
    methods[LocalModel] |= {"estimate_tokens": lambda *_: 100, "state_reader": _look_inside}
    for kind, replaced in methods.items():
        for name, method in replaced.items():
            monkeypatch.setattr(kind, name, method)
    monkeypatch.setattr("scotoma.models.ray.spread", lambda model, *_, **__: model)
    monkeypatch.setattr("scotoma.suites.notation.chess.positions._table", _some_positions)
    monkeypatch.setattr("scotoma.cli.demo.PER_TASK", 2)
    monkeypatch.setattr("scotoma.web.server.serve", lambda *_: None)
    for owner, name in ((socket.socket, "connect"), (socket, "getaddrinfo")):
        monkeypatch.setattr(owner, name, _no_network)


def _no_network(*arguments):
    raise AssertionError(f"an example reached for the network: {arguments}")


def _write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def _photograph(name, number=0):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (16, 16), (number % 2, 40 * number % 256, 90)).save(name)


def _photographs(folder, count=6):
    for number in range(count):
        _photograph(f"{folder}/{number}.jpg", number)


def _animals(count):
    """Pairs with every field that some probe needs."""
    return [
        replace(item, notation=f"animal {item.id}", category="counting", metadata={"domain": "zoo"})
        for item in drawable_items(count)
    ]


def _items(name, count=4):
    rows = [item.to_dict() | {"image": f"{item.id}.png"} for item in _animals(count)]
    for item in _animals(count):
        _write(Path(name).with_name(f"{item.id}.png"), item.pictures[0].read())
    if name.endswith(".jsonl"):
        published.write_json(name, rows)
        return
    with Path(name).open("w", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(row | {"options": json.dumps(row["options"])} for row in rows)


def _captions(name, folder):
    published.write_json(name, published.coco(3))
    published.write_photographs(folder, 3)


def _captioned(name):
    published.write_json(name, [{"image_id": number, "caption": "A brown cat."} for number in (1, 2, 3)])


def _invoices(name):
    import pandas

    _photograph("invoice.jpg")
    key = json.dumps({"vendor": "Acme"})
    pandas.DataFrame([{"image": "invoice.jpg", "answer": key}]).to_excel(name, index=False)


def _mmvp(name, folder="mmvp/MMVP Images"):
    rows = [f"{n},od,Which way?,(a) Up (b) Down,({'ba'[n % 2]}),an arrow,arrow {n}\n" for n in range(1, 5)]
    header = "id,category,question,answer_choices,answer,prompt_im,prompt_ex\n"
    _write(name, header + "".join(rows))
    _photographs(folder)


def _grades(name, ids=(1, 2), wording="arrow"):
    header = (
        "ID,Category,Question,Answer Choices,Answer,Implicit Prompt,Correct_im,Explicit Prompt,Correct_ex\n"
    )
    rows = [
        f"{each},od,Which way?,(a) Up (b) Down,({'ab'[n % 2]}),an arrow,Y,{wording} {n % 2},Y\n"
        for n, each in enumerate(ids)
    ]
    _write(name, header + "".join(rows))


def _mub_records(numbers):
    return [
        {"question": f"What is in view {number}?", "choices": {"A": "cat", "B": "dog"}, "answer": "A"}
        | {"question_type_CHorYN": "CH", "all_category": "pets", "new_id": f"extract_img_all/{number}.jpg"}
        for number in numbers
    ]


def _mub(name):
    _write(name, json.dumps([record | {"num": 6} for record in _mub_records(range(2))], indent=2))
    _photographs("extract_img_all", 2)


def _mub_results(folder, number):
    (record,) = _mub_records([number])
    reply = {
        "index": record.pop("new_id"),
        "response": "A",
        "response_temp": "A",
        "prompt": record["question"],
    }
    _write(f"{folder}/all_2024-10-01_10-00-00.jsonl", json.dumps([record | reply], indent=2))


def _instances(name):
    Path("coco/images").mkdir(parents=True, exist_ok=True)
    for number in range(12):  # unlike one another, or `repair` would hold them all out together
        Image.fromarray(np.random.default_rng(number).integers(0, 256, (16, 16, 3), np.uint8)).save(
            f"coco/images/{number}.jpg"
        )
    images = [{"id": n, "file_name": f"{n}.jpg", "width": 16, "height": 16} for n in range(12)]
    objects = [{"id": n, "image_id": n, "category_id": n % 3, "bbox": [2, 2, 9, 9]} for n in range(12)]
    kinds = [{"id": 0, "name": "cat"}, {"id": 1, "name": "dog"}, {"id": 2, "name": "bird"}]
    _write(name, json.dumps({"images": images, "annotations": objects, "categories": kinds}))


def _seam(folder):
    published.write_parquet(f"{folder}/legal.parquet", published.seam_rows("legal", 4))


def _labelled(folder):
    for number, label in enumerate(ANIMALS):
        _photograph(f"{folder}/{label}/1.png", number)


def _lichess(name):
    import chess
    import pyarrow

    lines = []
    for number, position in enumerate(_some_positions()):
        board, moves = chess.Board(position.fen), []
        while len(moves) < 2 and (move := next(iter(board.legal_moves), None)):
            board.push(move)
            moves.append(move.uci())
        score = {"fen": position.fen, "evals": [{"depth": 40, "pvs": [{"cp": position.score or 0}]}]}
        lines.append(
            f"{number},{position.fen} 0 1,{' '.join(moves)}" if "puzzle" in name else json.dumps(score)
        )
    _write(name, pyarrow.compress("\n".join(lines[:60]).encode(), "zstd", asbytes=True))


# By a word of an example, what makes the file or folder that it names.
FILES = {
    **dict.fromkeys(("items.jsonl", "more.jsonl", "items.csv", "coco/questions.jsonl"), _items),
    **dict.fromkeys(("notation/items.jsonl", "pages/items.jsonl"), _items),
    **dict.fromkeys(("photo.jpg", "cat.jpg", "sky.jpg"), _photograph),
    **dict.fromkeys(("clean.json", "snow3.json"), _captioned),
    **dict.fromkeys(("Questions.csv", "AMVICC.csv"), _mmvp),
    **dict.fromkeys(("all_combined_items.jsonl", "allmislead_gpt9_all.jsonl"), _mub),
    **dict.fromkeys(("dalle3_grades.csv", "dalle3_normalab.csv"), _grades),
    **dict.fromkeys(("uoft-cs/cifar100", "natural"), _labelled),
    **dict.fromkeys(("lichess_db_puzzle.csv.zst", "lichess_db_eval.jsonl.zst"), _lichess),
    **{f"testdata_=_{number}/phi3": partial(_mub_results, number=number) for number in (6, 9, 12)},
    "coco/instances.json": _instances,
    "DATA": lambda name: _items(f"{name}/items.jsonl"),
    "photos/": _photographs,
    "captions.json": partial(_captions, folder="images"),
    "coco/captions.json": partial(_captions, folder="coco/images"),
    "annotations/captions_val2017.json": partial(_captions, folder="val2017"),
    "mmvp/Questions.csv": partial(_mmvp, folder="mmvp/images"),
    "dalle3_randomness.csv": partial(_grades, ids=(1, 2, "1-2", "2-2")),
    "dalle3_wording_ab.csv": partial(_grades, wording="a long arrow"),
    "lilvjosephtang/SEAM-Benchmark": _seam,
    "invoices.xlsx": _invoices,
    "invoice.schema.json": partial(_write, content='{"type": "object"}'),
    "rubric.txt": partial(_write, content="Be fair."),
    "replies.csv": partial(_write, content="id,reply\n0,A\n1,B\n"),
    "colours.quiz": lambda name: (_photograph("1.png"), _write(name, "1.png|Which colour is it?|blue")),
}


def _panel(name, workspace):
    scene = scotoma.Item("scene", pictures=_animals(1)[0].pictures, references=("A cat on the grass.",))
    probes = ["mislead:cue=explicit,implicit:channel=prompt,pushback:template=1,2,3,4,5", "modality"]
    probes += ["corrupt:kinds=snow,fog:severities=1"]
    scotoma.run([*_animals(2), scene], {"a": answer, "b": answer}, probes, name, 0, workspace, checker="none")


def _release(name, workspace):
    items = [replace(item, pair=None) for item in _animals(64)]  # the gate needs 29 on either side of a cue
    scotoma.run(items, answer, "mislead:cue=explicit:template=1", name, 0, workspace)


def _weak_on_blue(name, workspace):
    colour_run(workspace, 48, name=name, probes=["corrupt:kinds=snow:severities=3"])


# Runs that a page takes as given.
RUNS = {"RUN": _weak_on_blue, "panel": _panel, "release": _release, "candidate": _release}
