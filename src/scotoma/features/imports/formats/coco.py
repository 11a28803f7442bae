"""COCO's result files: a list of `image_id` and `caption`."""

from dataclasses import replace

from scotoma.features.imports.formats import replies

FORMAT = replace(
    replies.FORMAT,
    name="COCO results",
    # A record's own `id`, if it has one, numbers the caption and not the image.
    names={**replies.FORMAT.names, "id": ("image_id",), "reply": ("caption",)},
    fits=lambda sheet: bool(sheet.column("id") and sheet.column("reply")),
)
