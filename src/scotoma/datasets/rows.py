"""One record becomes one item."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from scotoma.core.items import Answer, Item
from scotoma.core.limits import MAX_PICTURES
from scotoma.core.pictures import Picture
from scotoma.datasets.answers import AnswerColumn, meaning, object_key, read_answer
from scotoma.datasets.columns import Columns, pick
from scotoma.datasets.conversations import read_history
from scotoma.datasets.dataset import AbsentImage, BadRow, quote
from scotoma.datasets.image_paths import ImagePaths
from scotoma.datasets.images import PictureFinder, picture_list, pictures_by_name, written_name
from scotoma.datasets.layouts import Layout
from scotoma.datasets.markers import as_words, bind_markers, marked_numbers
from scotoma.datasets.options import LETTER, read_options
from scotoma.datasets.unopened import stand_in
from scotoma.datasets.unused import refuse_other_media
from scotoma.datasets.values import is_blank, to_json, to_text, to_texts, without_decimals

_TEXT_FIELDS = (
    "category",
    "notation",
    "notation_kind",
    "prompt_implicit",
    "prompt_explicit",
    "system",
    "grader",
)
_LIST_FIELDS = ("references", "cues_misleading", "cues_helping")
# Any one of these makes an item of a row.
TASK_FIELDS = ("references", "prompt_implicit", "prompt_explicit")


@dataclass(frozen=True)
class RowReader:
    columns: Columns
    layout: Layout
    finder: PictureFinder
    whereabouts: ImagePaths
    answers: AnswerColumn
    media_columns: Sequence[str]  # those that hold video or audio
    question: str  # for the rows that have none
    reads_pictures: bool = True  # false where only their names are wanted
    needs_question: bool = True  # false where a system message or a template says what to do
    opens_pictures: bool = True  # false gives a stand-in for each

    def item(self, item_id: str, cells: Mapping[str, Any]) -> tuple[Item, str | None]:
        """The item, and why its images are absent if they are. Raises BadRow or PictureError."""

        def text(field: str) -> str:
            return to_text(self.columns.value(cells, field), f"the {field}")

        given = self.columns.fields
        text("id")  # refuses an id that is a list, or over the limit
        plain: dict[str, Any] = {field: (field in given and text(field)) or None for field in _TEXT_FIELDS}
        plain |= {
            field: to_texts(self.columns.value(cells, field), field)
            for field in _LIST_FIELDS
            if field in given
        }
        question = text("question") or self.question
        for prompt in filter(None, (plain["prompt_implicit"], plain["prompt_explicit"])):
            if prompt[0] == "(" and LETTER.fullmatch(prompt):
                raise BadRow(f"the prompt {quote(prompt)} is an option's letter, so the fields have shifted")
        slots = read_options(cells, self.columns)
        answer, grader = self._answer(cells, slots, question)
        system, history = read_history(self.columns.value(cells, "history"))
        plain["system"] = "\n".join(filter(None, (plain["system"], system))) or None
        is_a_task = question or any(plain.get(field) for field in TASK_FIELDS)
        extracts = (
            self.columns.key or isinstance(answer, Mapping) or (plain["grader"] or "").startswith("json")
        )
        is_told = extracts or plain["system"]
        if not is_a_task and self.needs_question and not is_told:
            raise BadRow("the question is empty")
        metadata = self._metadata(cells)
        files, absent, why_absent = self._images(item_id, cells)
        pictures = tuple(page for pages in files.values() for page in pages)
        if not is_a_task and not pictures and not absent and self.reads_pictures:
            raise BadRow("the question is empty, and there is no image")
        if self.reads_pictures:
            refuse_other_media(cells, self.media_columns, question, pictured=bool(files or absent))
        counts = {number: len(pages) for number, pages in files.items()} or dict.fromkeys(absent, 1)
        question, *options = self._bound(history, [question, *filter(None, slots)], counts)
        has_pairs = "pair" in self.columns.fields
        item = Item(
            id=item_id,
            question=question,
            pictures=pictures,
            options=tuple(options),
            answer=answer,
            pair=(without_decimals(text("pair")) or None) if has_pairs else self.layout.pair_of(item_id),
            metadata=metadata,
            image_variants=self._variants(cells, len(pictures)) if self.reads_pictures and not absent else {},
            absent_images=tuple(filter(None, absent.values())),
            history=tuple(history),
            **plain,
        )
        is_open = isinstance(answer, str | tuple) and not options
        if not item.grader and (grader := (is_open and self.layout.rule(item)) or grader):
            item = replace(item, grader=grader, default_grader=grader)
        return item, why_absent

    def _answer(self, cells: Mapping[str, Any], slots: list[str], question: str) -> tuple[Answer, str | None]:
        if self.columns.key:
            if slots:
                raise BadRow(
                    "the row has options, so its key is one of them, and not made by --answer-columns"
                )
            return object_key({name: pick(cells, each) for name, each in self.columns.key.items()}), None
        value = self.columns.value(cells, "answer")
        if self.layout.is_yes_no and not slots:
            value = meaning(to_text(value, "the answer")) or value
        if self.columns.text(cells, "grader") not in (
            "",
            "choice",
            "vqa",
            "set",
        ):  # it gets the key as written
            return read_answer(value, slots), None
        return self.answers.read(value, slots, question)

    def _bound(self, history: list[dict[str, str]], texts: list[str], counts: dict[int, int]) -> list[str]:
        """The question and options with their markers bound. The history's are bound in place."""
        if self.layout.joins_figures and max(marked_numbers(texts), default=1) > max(len(counts), 1):
            return [*map(as_words, texts)]
        if not self.reads_pictures:
            return texts
        if not history:
            return bind_markers(texts, counts)
        asked = [turn for turn in history if turn["role"] == "user"]
        texts = [*(turn["content"] for turn in asked), *texts]
        if not marked_numbers(texts):
            texts[0] = "".join(f"<image {number}>" for number in counts) + texts[0]
        texts = bind_markers(texts, counts, numbers_all=True)
        for turn in history:
            turn["content"] = texts.pop(0) if turn["role"] == "user" else as_words(turn["content"])
        return texts

    def _images(
        self, item_id: str, cells: Mapping[str, Any]
    ) -> tuple[dict[int, list[Picture]], dict[int, str], str | None]:
        """By the numbers that the row's markers use, its images; or else their names, and the cause."""
        by_id = self.whereabouts.by_id
        values = self._stems(item_id, cells) if by_id else self._image_cells(cells)
        cause = None
        try:
            if self.reads_pictures and not self.opens_pictures:
                pages = self.finder.named if by_id else self.finder.pages
                for each in values.values():
                    self.finder.spare(each, by_id)
                return (
                    {number: [stand_in(each, partial(pages, each))] for number, each in values.items()},
                    {},
                    None,
                )
            if self.reads_pictures:
                files = {1: self.finder.named(values[1])} if by_id and values else self._pages(values)
                return files, {}, None
        except AbsentImage as error:
            cause = str(error)
        return {}, {number: written_name(value) for number, value in values.items()}, cause

    def _stems(self, item_id: str, cells: Mapping[str, Any]) -> dict[int, Any]:
        if column := self.whereabouts.id_column:
            stem = without_decimals(to_text(cells.get(column), f"the {column}"))
            return {1: stem} if stem else {}
        if not self.columns.text(cells, "id"):
            raise BadRow("the id, which names the row's image, is empty")
        return {1: self.layout.picture_stem_of(item_id)}

    def _image_cells(self, cells: Mapping[str, Any]) -> dict[int, Any]:
        listed = enumerate(picture_list(self.columns.value(cells, "image")), 1)
        values = {number: value for number, value in listed if not is_blank(value)}
        for number, spellings in self.columns.pictures.items():
            if (value := pick(cells, spellings)) is not None:
                if number in values:
                    raise BadRow(f"picture {number} is given twice, the second time in {quote(spellings[0])}")
                values[number] = value
        if len(values) > MAX_PICTURES:
            raise BadRow(f"there are {len(values)} images, over the limit of {MAX_PICTURES} an item")
        return dict(sorted(values.items()))

    def _pages(self, values: Mapping[int, Any]) -> dict[int, list[Picture]]:
        """A document gives several."""
        files: dict[int, list[Picture]] = {}
        for number, value in values.items():
            if pages := self.finder.pages(value):
                files[number] = pages
            if sum(map(len, files.values())) > MAX_PICTURES:
                raise BadRow(f"the documents' pages are over the limit of {MAX_PICTURES} images an item")
        return files

    def _variants(self, cells: Mapping[str, Any], pictures: int) -> dict[str, Picture]:
        value = self.columns.value(cells, "image_variants")
        named = {} if value is None else pictures_by_name(value)
        if not self.opens_pictures:
            named = {
                name: stand_in(cell, partial(self.finder.pages, cell))
                for name, cell in named.items()
                if not is_blank(cell)
            }
        variants = {name: picture for name, cell in named.items() if (picture := self.finder.from_cell(cell))}
        if variants and pictures != 1:
            raise BadRow(f"image_variants needs exactly one image to vary, and the row has {pictures}")
        return variants

    def _metadata(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """The other columns. Blank cells are left out, since a CSV file cannot tell empty from absent."""
        metadata = {}
        for column, cell in cells.items():
            if (name := self.columns.metadata.get(column)) and not is_blank(cell):
                value = to_json(cell.strip() if isinstance(cell, str) else cell, f"the field {name}")
                if value is not None:
                    metadata[name] = value
        return metadata
