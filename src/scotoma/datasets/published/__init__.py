"""Published layouts whose records must be joined or reshaped before they read as native ones."""

from dataclasses import replace
from pathlib import Path

from scotoma.datasets.formats import Wanted
from scotoma.datasets.published import (
    chats,
    coco,
    grounding,
    inspect_ai,
    karpathy,
    lmms_eval,
    mm_vet,
    mub,
    seam,
    vlmevalkit,
    vqa,
)
from scotoma.datasets.table import Table

# Each gives the table in native columns, or None if it is not of its layout.
_TRANSLATORS = (
    grounding.coco_instances,
    coco.translate,
    grounding.refcoco,
    grounding.label_studio,
    karpathy.translate,
    seam.translate,
    mub.translate,
    vlmevalkit.translate,
    lmms_eval.mmmu,
    lmms_eval.blink,
    lmms_eval.ai2d,
    lmms_eval.realworldqa,
    inspect_ai.translate,
    chats.translate,
    vqa.translate,
    mm_vet.translate,
)


def as_native(table: Table, wanted: Wanted) -> Table:
    if table.layout:
        return table
    # A file's own name may tell its layout, but no result may depend on what its folder is called.
    named = table
    if table.named_by_folder:
        named = replace(table, name=Path(table.source).stem if Path(table.source).is_file() else "")
    native = next(filter(None, (translate(named, wanted) for translate in _TRANSLATORS)), named)
    return (
        replace(native, name=table.name + native.name.removeprefix(named.name))
        if table.named_by_folder
        else native
    )
