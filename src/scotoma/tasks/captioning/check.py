"""Embed what a run's captions claim beyond their references, and the clean images to check it against.

A report then needs only the stored vectors.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scotoma.core.errors import ModelError, PictureError
from scotoma.core.hashing import content_key
from scotoma.core.model import Embedder
from scotoma.core.pictures import Picture
from scotoma.inference.cached_model import Reporter
from scotoma.store import runs
from scotoma.store.embeddings import Embeddings, Kind
from scotoma.store.runs import RunRecord
from scotoma.store.tables import caption_replies
from scotoma.store.workspace import Workspace

log = logging.getLogger("scotoma")
_AT_A_TIME = 32


@dataclass(frozen=True)
class Checker:
    embedder: Embedder
    thresholds: Mapping[int, float]  # by a tuple's length
    is_default: bool  # nobody asked for it by name, so a run does without it if it cannot be had


def check_captions(workspace: Workspace, run: RunRecord, checker: Checker, reporter: Reporter) -> None:
    probes = {part.partition(":")[0] for spec in run.state.probes for part in spec.split("+")}
    if checker.is_default and "corrupt" not in probes and not run.state.checker:
        return
    pictures, phrases = _to_check(workspace, run)
    known = run.state.checker
    if not phrases or (checker.is_default and known and known["model"] != checker.embedder.spec):
        return
    try:
        key = content_key(checker.embedder.identity().facts)
        stored = Embeddings(workspace, key)
        lacking = {each.digest: each for each in pictures if stored.find("picture", each.digest) is None}
        readable = {digest: each for digest, each in lacking.items() if opens(each)}
        _embed(stored, "picture", readable, checker.embedder.embed_pictures, reporter)
        texts = {text: text for text in sorted(phrases) if stored.find("text", text) is None}
        _embed(stored, "text", texts, checker.embedder.embed_texts, reporter)
    except ModelError as error:
        if not checker.is_default:
            raise
        log.warning("the captions were not checked against the images: %s", error)
        return
    finally:
        checker.embedder.close()
    if not (checker.is_default and known):  # else the thresholds that the user once gave stand
        thresholds = {str(length): value for length, value in checker.thresholds.items()}
        known = {"model": checker.embedder.spec, "thresholds": thresholds}
    run.state.checker = {**(known or {}), "key": key}
    runs.save_run(workspace, run)


def _to_check(workspace: Workspace, run: RunRecord) -> tuple[set[Picture], set[str]]:
    from scotoma.grading.captions.checking import phrase
    from scotoma.grading.captions.claims import claims_of

    replies = {(item, text) for item, _, text in caption_replies(workspace, run)}
    items = {item.id: item for item in runs.load_items(workspace, run)} if replies else {}
    pictures: set[Picture] = set()
    phrases: set[str] = set()
    for item_id, text in replies:
        item = items[item_id]
        if item.pictures and (unmatched := claims_of(text, item.references).unmatched):
            pictures.update(item.pictures)
            phrases.update(map(phrase, unmatched))
    return pictures, phrases


def opens(picture: Picture) -> bool:
    try:
        picture.open()
    except PictureError:
        return False
    return True


def _embed(
    stored: Embeddings,
    kind: Kind,
    inputs: Mapping[str, Any],
    embed: Callable[[Sequence[Any]], Any],
    reporter: Reporter,
) -> None:
    contents = list(inputs)
    for start in range(0, len(contents), _AT_A_TIME):
        batch = contents[start : start + _AT_A_TIME]
        with reporter.doing(f"Checking the captions: {start:,} of {len(contents):,} {kind}s embedded"):
            stored.add(kind, batch, embed([inputs[content] for content in batch]))
