"""The task of describing an image."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from scotoma.core.items import Item
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Session, Task
from scotoma.tasks.captioning.check import check_captions

if TYPE_CHECKING:
    from pandas import DataFrame


class Captioning(Task):
    name = "captioning"
    least_batch = 32  # a caption is mostly decoding, which is cheap only in a wide batch

    def finish(self, session: Session) -> None:
        if session.checker:
            check_captions(session.workspace, session.run, session.checker, session.reporter)

    def add_columns(
        self, workspace: Workspace, run: RunRecord, tables: dict[str, DataFrame], items: Sequence[Item]
    ) -> Mapping[str, Any]:
        from scotoma.tasks.captioning.columns import read_captions

        return {"captions_checked": read_captions(workspace, run, tables, items)}
