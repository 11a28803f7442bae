"""The vectors of items and texts, from the workspace where it has them and else from the embedder."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from scotoma.core.errors import PictureError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.model import Embedder
from scotoma.core.pictures import Picture
from scotoma.features.slices.result import Report
from scotoma.store.embeddings import Embeddings, Kind, Vector
from scotoma.store.workspace import Workspace

_AT_A_TIME = 16
_IN_USE = threading.Lock()  # the dashboard's threads share one model


class Encoder:
    def __init__(self, workspace: Workspace, embedder: Embedder, report: Report) -> None:
        self.key = content_key(embedder.identity().facts)
        self.spec = embedder.spec
        self._stored = Embeddings(workspace, self.key)
        self._embedder, self._report = embedder, report
        self._used_model = False

    def pictures(self, items: Sequence[Item]) -> dict[str, list[Vector]]:
        """By item id, the vectors of its clean images. One that cannot be read has none."""
        wanted = {picture.digest: picture for item in items for picture in item.pictures}
        found = self._vectors("picture", wanted, self._embed_readable, "Embedding the images")
        return {item.id: [found[p.digest] for p in item.pictures if p.digest in found] for item in items}

    def texts(self, texts: Sequence[str], stage: str) -> Vector:
        found = self._vectors("text", {text: text for text in texts}, self._embedder.embed_texts, stage)
        return np.array([found[text] for text in texts])

    def release(self) -> None:
        """Free the model if this made it load. One that a search keeps ready stays."""
        if self._used_model:
            with _IN_USE:
                self._embedder.close()

    def _embed_readable(self, pictures: Sequence[Picture]) -> Sequence[Vector | None]:
        try:
            return list(self._embedder.embed_pictures(pictures))
        except PictureError:
            return [None] if len(pictures) == 1 else [self._embed_readable([each])[0] for each in pictures]

    def _vectors(
        self, kind: Kind, inputs: Mapping[str, Any], embed: Callable[[Sequence[Any]], Any], stage: str
    ) -> dict[str, Vector]:
        found = {key: vector for key in inputs if (vector := self._stored.find(kind, key)) is not None}
        lacking = [key for key in inputs if key not in found]
        for start in range(0, len(lacking), _AT_A_TIME):
            self._report(stage, start, len(lacking))
            keys, self._used_model = lacking[start : start + _AT_A_TIME], True
            with _IN_USE:
                vectors = embed([inputs[key] for key in keys])
            new = {key: vector for key, vector in zip(keys, vectors, strict=True) if vector is not None}
            self._stored.add(kind, new, new.values())
            found |= new
        return found
