"""Which of a table's columns hold which native field."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.limits import MAX_OPTIONS
from scotoma.datasets import names
from scotoma.datasets.dataset import BadRow, listing, quote
from scotoma.datasets.images import PictureFinder, looks_like_picture
from scotoma.datasets.pages import split_choice
from scotoma.datasets.table import Table
from scotoma.datasets.values import is_blank, is_list, scalar_text

# The columns that share a meaning. There are several where records spell a name in several ways.
Spellings = tuple[str, ...]


@dataclass(frozen=True)
class Columns:
    fields: Mapping[str, Spellings]
    options: Mapping[int, Spellings]  # by position: 0 is option A
    pictures: Mapping[int, Spellings]  # by the number that `<image N>` uses
    metadata: Mapping[str, str]  # column -> its name among the metadata
    key: Mapping[str, Spellings]  # the fields of an object key, as `--answer-columns` names them

    def value(self, cells: Mapping[str, Any], field: str) -> Any:
        return pick(cells, self.fields.get(field, ()))

    def text(self, cells: Mapping[str, Any], field: str) -> str:
        """A field for a quick look: empty where it is no single value, and never an error."""
        texts = (scalar_text(cells.get(column)) for column in self.fields.get(field, ()))
        return next(filter(None, texts), "")

    @property
    def has_pictures(self) -> bool:
        return "image" in self.fields or bool(self.pictures)

    def picture_cells(self, cells: Mapping[str, Any]) -> list[Any]:
        groups = (
            self.fields.get("image", ()),
            self.fields.get("image_variants", ()),
            *self.pictures.values(),
        )
        return [cells.get(column) for spellings in groups for column in spellings]

    def describe(self) -> dict[str, str]:
        found = {field: list(self.fields.get(field, ())) for field in names.FIELDS}
        for field, series in (("options", self.options), ("image", self.pictures)):
            found[field] += [column for _, spellings in sorted(series.items()) for column in spellings]
        found["answer"] += self.key
        return {field: ", ".join(columns) for field, columns in found.items() if columns}


def pick(cells: Mapping[str, Any], spellings: Spellings) -> Any:
    """The one value under these columns, or None."""
    filled = [column for column in spellings if not is_empty(cells.get(column))]
    if len(filled) > 1:
        raise BadRow(f"{listing(filled)} name the same field, and more than one is filled")
    return cells[filled[0]] if filled else None


def map_columns(table: Table, chosen: Mapping[str, str], answer_columns: Sequence[str] = ()) -> Columns:
    """Matches columns to fields by name. `chosen` is the user's own mapping, which wins."""
    free: dict[str, Spellings] = {}
    for column in table.columns:
        key = names.normalise(column)
        free[key] = (*free.get(key, ()), column)
    key_fields = _key_fields(free, answer_columns, table)
    free = _apply_choices(free, chosen, table)
    if key_fields:
        mapped = set(map(names.normalise, chosen))
        if "answer" in mapped:
            raise InputError("--answer-columns and --column answer=... both name the key; give one of them")
        # A field of the key must not be shown to the model as a question, an option or a system message.
        hidden = {*map(names.normalise, key_fields), "answer", *names.ALIASES["answer"]}
        hidden -= {"id", "category", *mapped}
        free = {key: spellings for key, spellings in free.items() if key not in hidden}

    fields = {}
    for field in names.FIELDS:
        aliases = (key for key in names.ALIASES.get(field, ()) if key in free)
        key_used = field if field in free else next((k for k in aliases if _suits(k, free[k], table)), None)
        if key_used:
            fields[field] = free[key_used]
    options = _option_columns(free)
    if "options" in fields and not _stands_in(options.get(0, ()), fields["options"], table):
        options = {}
    pictures = {int(m[1]): free[key] for key in free if (m := names.PICTURE_COLUMN.fullmatch(key))}

    used = {column for group in (fields, options, pictures) for each in group.values() for column in each}
    metadata = {column: _metadata_name(column) for column in table.columns if column not in used}
    return Columns(fields, options, pictures, metadata, key_fields)


def _key_fields(free: Mapping[str, Spellings], wanted: Sequence[str], table: Table) -> dict[str, Spellings]:
    """Each field is named as its column is."""
    fields = {}
    for name in wanted:
        spellings = (name,) if name in table.columns else free.get(names.normalise(name))
        if not spellings:
            raise InputError(
                f"--answer-columns: {table.source} has no column {quote(name)}. "
                f"Its columns are {listing(table.columns)}"
            )
        fields[spellings[0].strip()] = spellings
    return fields


def _apply_choices(
    free: dict[str, Spellings], chosen: Mapping[str, str], table: Table
) -> dict[str, Spellings]:
    """Files each chosen column under its native name, in place of the name that it had."""
    mapped: dict[str, Spellings] = {}
    for name, theirs in chosen.items():
        key = names.normalise(name)
        if key not in names.FIELDS and not names.is_series(key):
            raise InputError(
                f"--column {name}={theirs}: {quote(name)} is not a field. Write NAME=THEIRS, where NAME is "
                f"one of {', '.join(names.FIELDS)}, A to Z, or image_N"
            )
        several = key in ("options", "image") and names.normalise(theirs) not in free
        parts = theirs.split(",") if several else [theirs]
        for number, part in enumerate(parts, 1):
            spellings = (part,) if part in table.columns else free.get(names.normalise(part))
            if not spellings:
                raise InputError(
                    f"{table.source} has no column {quote(part)}. Its columns are {listing(table.columns)}"
                )
            mapped[f"{key.removesuffix('s')}_{number}" if len(parts) > 1 else key] = spellings
        if len(parts) > 1:
            mapped[key] = ()  # a series takes the place of a column with the field's own name
    taken = {column for spellings in mapped.values() for column in spellings}
    left = {key: tuple(each for each in spellings if each not in taken) for key, spellings in free.items()}
    return {key: spellings for key, spellings in (left | mapped).items() if spellings}


def _suits(alias: str, spellings: Spellings, table: Table) -> bool:
    """Whether a column with a loose name holds what the name suggests."""
    values = (record.cells.get(spellings[0]) for record in table.records)
    if alias == "file_name":
        return any(looks_like_picture(each) and not _is_absent_pdf(each, table) for each in values)
    if alias in ("idx", "question_id"):  # may number a group of rows
        ids = [text for text in map(scalar_text, values) if text]
        return len(set(ids)) == len(ids)
    return True


def _is_absent_pdf(value: Any, table: Table) -> bool:
    """Such a name tells where an image came from."""
    name = split_choice(value.strip())[0] if isinstance(value, str) else ""
    return name.lower().endswith(".pdf") and not PictureFinder(table.folder).locate(name)


def _option_columns(free: Mapping[str, Spellings]) -> dict[int, Spellings]:
    numbered = {int(m[1]): free[key] for key in free if (m := names.NUMBERED_OPTION_COLUMN.fullmatch(key))}
    if len(numbered) > 1:
        return {number - min(*numbered, 1): spellings for number, spellings in numbered.items()}
    lettered: dict[int, Spellings] = {}
    for key, spellings in free.items():
        if match := names.OPTION_COLUMN.fullmatch(key):
            position = ord(match[1]) - ord("a")
            lettered[position] = lettered.get(position, ()) + spellings
    # The letters run from A, with a gap of one at most. Beyond that, `x` or `n` is metadata.
    run: dict[int, Spellings] = {}
    for position in sorted(lettered):
        if position <= max(run, default=-1) + 2:
            run[position] = lettered[position]
    if MAX_OPTIONS - 1 in run:  # the column after Z is an option too many, and not metadata
        run[MAX_OPTIONS] = sum((free.get(key, ()) for key in ("aa", "option_aa", "choice_aa")), ())
    return run if len(run) > 1 and 0 in run else {}


def _stands_in(first_option: Spellings, options: Spellings, table: Table) -> bool:
    """Whether some record has option columns in place of a list of options."""
    return any(
        all(is_empty(record.cells.get(column)) for column in options)
        and any(not is_blank(record.cells.get(column)) for column in first_option)
        for record in table.records
    )


def _metadata_name(column: str) -> str:
    """A column that `--column` has displaced must not hide behind the native field of its name."""
    if (key := names.normalise(column)) in names.FIELDS:
        return f"original_{column.strip()}"
    return key if key in names.READ_METADATA else column.strip()


def is_empty(value: Any) -> bool:
    return is_blank(value) or (is_list(value) and len(value) == 0)
