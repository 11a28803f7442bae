"""Time scotoma's caption metrics beside pycocoevalcap's BLEU, ROUGE-L and CIDEr, and compare their scores.

Each timing has a new process, so every cache is cold. Importing each side's scoring module is left out; what
that loads on first use (our stemmer and lexicon, their Java tokeniser) is counted. Times are CPU seconds of
the process and its children, the least of a few tries. Our side always starts from raw text.
"""

import argparse
import csv
import importlib
import json
import multiprocessing
import os
import random
import resource
import shutil
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from peers import need_peer

DATA = Path(os.environ.get("SCOTOMA_REFERENCE_DATA", "../shared/data"))
PEER = "pycocoevalcap==1.2"
LEAST_SPEED_UP = 3
TOLERANCE = 2e-4
SHARED = ("bleu1", "bleu4", "rouge_l", "cider")

Candidates = dict[str, str]
References = dict[str, list[str]]
Timing = tuple[float, dict[str, float]]


def find_captions() -> tuple[Candidates, References]:
    folder = DATA / "coco_eval_example"
    if not folder.is_dir():
        print("Captions: made up, since SCOTOMA_REFERENCE_DATA has no coco_eval_example")
        return made_up_captions()
    print(f"Captions: {folder}")
    references: References = {}
    for each in json.loads((folder / "references.json").read_text())["annotations"]:
        references.setdefault(str(each["image_id"]), []).append(each["caption"])
    results = json.loads((folder / "captions_val2014_fakecap_results.json").read_text())
    return {str(each["image_id"]): each["caption"] for each in results}, references


def made_up_captions() -> tuple[Candidates, References]:
    draw = random.Random(0)
    slots = (
        "a,the,one",
        "red,small,old,white,large,wet",
        "dog,man,bus,cat,woman,train,horse,child",
        "sitting on,standing by,next to,looking at,behind",
        "a,the",
        "wooden,green,busy,snowy,empty",
        "table,field,street,beach,bench,window",
        "at night,in a city,near a tree,with a ball",
    )

    def caption() -> str:
        return " ".join(draw.choice(slot.split(",")) for slot in slots)

    ids = [str(number) for number in range(1000)]
    return {each: caption() for each in ids}, {each: [caption() for _ in range(5)] for each in ids}


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def ours(metrics: Sequence[str], candidates: Candidates, references: References) -> Timing:
    from scotoma import caption_scores

    start = cpu_seconds()
    scores = caption_scores(candidates, references, metrics)
    return cpu_seconds() - start, scores


def theirs(with_java: bool, candidates: Candidates, references: References) -> Timing:
    need_peer(PEER)
    bleu, rouge, cider = (
        importlib.import_module(f"pycocoevalcap.{n}.{n}") for n in ("bleu", "rouge", "cider")
    )
    tokenizer = importlib.import_module("pycocoevalcap.tokenizer.ptbtokenizer").PTBTokenizer()
    sides = [references, {key: [caption] for key, caption in candidates.items()}]
    if not with_java:
        from scotoma.grading.captions.treebank import tokenize

        sides = [
            {key: [" ".join(tokenize(t)) for t in texts] for key, texts in side.items()} for side in sides
        ]
    start = cpu_seconds()
    if with_java:
        records = ({key: [{"caption": t} for t in texts] for key, texts in side.items()} for side in sides)
        sides = list(map(tokenizer.tokenize, records))
    with redirect_stdout(sys.stderr):
        bleus = bleu.Bleu(4).compute_score(*sides, verbose=0)[0]
        values = bleus[0], bleus[3], *(m.compute_score(*sides)[0] for m in (rouge.Rouge(), cider.Cider()))
    return cpu_seconds() - start, dict(zip(SHARED, values, strict=True))


def compare_tokens() -> int:
    from scotoma.grading.captions.treebank import tokenize

    if not DATA.is_dir() or not shutil.which("java"):
        sys.exit("--tokens needs Java and SCOTOMA_REFERENCE_DATA")
    tokenizer = importlib.import_module("pycocoevalcap.tokenizer.ptbtokenizer").PTBTokenizer()
    coco = json.loads((DATA / "coco" / "captions.json").read_text())["annotations"]
    factual = (csv.DictReader(path.read_text().splitlines()) for path in sorted(DATA.glob("factual/*.csv")))
    replies = map(json.loads, (DATA / "replies" / "responses.jsonl").read_text().strip().split("\n"))
    for name, texts in (
        ("COCO", [each["caption"] for each in coco]),
        ("FACTUAL", [row["caption"] for rows in factual for row in rows]),
        ("replies", sorted({line for each in replies for line in (each["response"] or "").splitlines()})),
    ):
        lines = [" ".join(text.split()) for text in texts if text.strip()]
        java = tokenizer.tokenize({number: [{"caption": line}] for number, line in enumerate(lines)})
        same = sum(tokenize(line) == java[number][0].split() for number, line in enumerate(lines))
        print(f"{name}: the same tokens on {same:,} of {len(lines):,} lines")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=3)
    parser.add_argument("--tokens", action="store_true", help="compare the two tokenisers, and time nothing")
    arguments = parser.parse_args()
    tries = arguments.tries
    need_peer(PEER)
    if arguments.tokens:
        return compare_tokens()
    captions = find_captions()
    print(f"{len(captions[0]):,} candidates, {sum(map(len, captions[1].values())):,} references")

    def timed(label: str, side: Callable[[Candidates, References], Timing]) -> Timing:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
            best = min(
                (pool.submit(side, *captions).result() for _ in range(tries)), key=lambda each: each[0]
            )
        print(f"{best[0]:6.2f} s  {label}")
        return best

    same, scores = timed("scotoma: tokeniser, BLEU, ROUGE-L, CIDEr", partial(ours, SHARED))
    every, _ = timed(
        "scotoma: those, meteor_stem and tuple_f1", partial(ours, (*SHARED, "meteor_stem", "tuple_f1"))
    )
    bare, expected = timed(
        "pycocoevalcap: BLEU, ROUGE-L, CIDEr, on text already tokenised", partial(theirs, False)
    )
    speed_ups = {"the same metrics, their tokeniser left out": bare / same}
    print(f"{bare / every:6.1f} x  all of ours against their three, their tokeniser left out (no target)")
    if shutil.which("java"):
        whole, expected = timed(
            "pycocoevalcap: the same from raw text, with its tokeniser", partial(theirs, True)
        )
        speed_ups["the same metrics, both from raw text"] = whole / same
        speed_ups["all of ours against their three, both from raw text"] = whole / every
    else:
        print("There is no Java, so their tokeniser is not timed.")
    for label, speed_up in speed_ups.items():
        print(f"{speed_up:6.1f} x  {label} (target {LEAST_SPEED_UP})")
    gap = max(abs(scores[name] - expected[name]) for name in SHARED)
    print(f"Largest difference in a score: {gap:.1e} (at most {TOLERANCE})")
    return int(min(speed_ups.values()) < LEAST_SPEED_UP or gap > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
