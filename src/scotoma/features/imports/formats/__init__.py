"""The formats of results, in the order that they are tried. A new one is a file here and an entry below."""

from scotoma.features.imports.formats import (
    amvicc,
    benchmarks,
    coco,
    exported,
    inspect_log,
    lmms_eval,
    mme,
    mub,
    replies,
    seam,
    vlmevalkit,
)

# Each gives the table of a file that is of its kind, which the readers of data would not understand.
OPENERS = (inspect_log.open_results, mme.open_results)

FORMATS = (
    inspect_log.FORMAT,
    mme.FORMAT,
    exported.FORMAT,
    seam.FORMAT,
    coco.FORMAT,
    amvicc.GRADES,
    amvicc.ANSWERS,
    mub.FORMAT,
    lmms_eval.FORMAT,
    vlmevalkit.FORMAT,
    *benchmarks.FORMATS,
    replies.FORMAT,
)
