"""The formats of results, in the order that they are tried. A new one is a file here and an entry below."""

from scotoma.importing.formats import coco, exported, replies, seam

FORMATS = (exported.FORMAT, seam.FORMAT, coco.FORMAT, replies.FORMAT)
