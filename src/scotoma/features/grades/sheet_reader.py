"""Read people's grades back from a sheet, and tell whether they are a random sample."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.text import shorten
from scotoma.core.trials import Authority
from scotoma.datasets.formats import Wanted, open_table
from scotoma.datasets.formats.read_hints import NO_SPLIT_FLAG
from scotoma.datasets.values import scalar_text, without_decimals
from scotoma.store.drawings import Drawing

log = logging.getLogger("scotoma")

_COLUMNS = ("row", "drawing", "trial", "correct")
_YES = ("yes", "y", "true", "1", "correct", "right", "pass", "✓", "✔")
_NO = ("no", "n", "false", "0", "incorrect", "wrong", "fail", "✗", "✘")
GRADE_WORDS = {"": None} | dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_PLACE = re.compile(r"[0-9]{1,9}")

# People skip the hard images, so a sheet with more gaps than this is not random by its order alone.
_MOST_SKIPPED = 0.1
_FEWEST_SCATTERED = 10  # fewer are corrections, and too few to check
_LEVEL = 0.01


class Row(NamedTuple):
    drawing: Drawing
    correct: bool | None
    number: int | None  # its place in the shuffled sheet, wherever it has been sorted to since


def read_sheet(path: Path, drawings: Sequence[Drawing]) -> list[Row]:
    """A sheet of one's own may name its drawings by the `trial` of an export."""
    if not path.is_file():
        raise InputError(f"there is no sheet at {path}")
    table = open_table(path, Wanted(frozenset(_COLUMNS), to_choose=NO_SPLIT_FLAG)).spelt(*_COLUMNS)
    key = "drawing" if table.has("drawing") else "trial"
    if not table.has(key, "correct"):
        raise InputError(
            f'{path}: a sheet has the columns "drawing" and "correct"; `scotoma grades` writes one'
        )
    for note in table.notes:
        log.warning("%s: %s", path, note)
    known, rows = {each.trial: each for each in drawings}, dict[str, Row]()
    for record in table.records:
        name, word = record.text(key), grade_word(record.text("correct"))
        where = f"{path}, {table.unit} {record.line}"
        if record.misfit:
            raise InputError(f"{where}: {record.misfit}")
        if scalar_text(record.cells.get("correct")) is None:
            raise InputError(f"{where}: a grade is yes, no or blank, not a list or an object")
        if not (name or word):
            continue
        if word not in GRADE_WORDS:
            raise InputError(f'{where}: a grade is yes, no or blank, not "{shorten(word, 40)}"')
        trial, _, digest = name.partition("-")
        if (drawing := known.get(trial)) is None:
            raise InputError(f'{where}: this run has no drawing "{shorten(name, 40)}"')
        if not (drawing.picture and drawing.picture.digest.startswith(digest)):
            if digest:
                raise InputError(f"{where}: that image is another run's, or was replaced by --fresh")
            if word:
                raise InputError(f"{where}: that trial has no image to grade")
        number = _PLACE.fullmatch(without_decimals(record.text("row"))) if digest else None
        row = Row(drawing, GRADE_WORDS[word], int(number[0]) if number else None)
        earlier = rows.get(trial, row).correct
        if None not in (earlier, row.correct) and earlier != row.correct:
            raise InputError(f"{where}: an earlier row gives this drawing the opposite grade")
        rows[trial] = row if word else rows.get(trial, row)
    return list(rows.values())


def grade_word(written: str) -> str:
    return without_decimals(written.casefold())


def random_sample(rows: Sequence[Row], earlier: Collection[str]) -> list[str]:
    """The graded first drawings, if they were graded from the top down. A deleted row is a skipped one."""
    firsts = [row for row in rows if row.drawing.is_first and (row.number or 0) > 0]
    graded = [row for row in firsts if row.correct is not None]
    last = max((row.number or 0 for row in graded), default=0)
    done = {row.number or 0 for row in firsts if row.correct is not None or row.drawing.trial in earlier}
    skipped = last - sum(number <= last for number in done)
    return [row.drawing.trial for row in graded] if skipped <= _MOST_SKIPPED * last else []


def scattered_sample(
    rows: Sequence[Row], drawings: Sequence[Drawing], categories: Mapping[str, str | None]
) -> list[str]:
    """The graded first drawings, wherever they lie in the sheet, unless they show signs of being picked.

    The signs: they differ from the rest in category or in the judge's grade, or mostly overrule the judge.
    """
    from scipy.special import bdtr

    graded = {row.drawing.trial: row.correct for row in rows if row.drawing.is_first}
    graded = {trial: correct for trial, correct in graded.items() if correct is not None}
    if len(graded) < _FEWEST_SCATTERED:
        return []
    firsts = [each for each in drawings if each.is_first and each.picture]
    by_judge = {each.trial: each.grade_by(Authority.JUDGE) for each in firsts}
    agreed = [by_judge[trial] == correct for trial, correct in graded.items() if by_judge[trial] is not None]
    p = min(
        _balance(firsts, graded, lambda each: categories[each.item]),
        _balance(firsts, graded, lambda each: by_judge[each.trial]),
        float(bdtr(sum(agreed), len(agreed), 0.5)) if agreed else 1.0,
    )
    return list(graded) if p >= _LEVEL else []


def _balance(firsts: Sequence[Drawing], graded: Collection[str], trait: Callable[[Drawing], object]) -> float:
    """Chi-squared's p that, for each kind of prompt, being graded has nothing to do with the trait."""
    from scipy.special import chdtrc

    statistic, freedom = 0.0, 0
    for prompt in {each.condition["prompt"] for each in firsts}:
        own = [each for each in firsts if each.condition["prompt"] == prompt]
        sizes, taken = Counter(map(trait, own)), Counter(trait(each) for each in own if each.trial in graded)
        if 0 < (share := taken.total() / len(own)) < 1:
            gaps = ((taken[level] - size * share) ** 2 / size for level, size in sizes.items())
            statistic += sum(gaps) / (share * (1 - share))
            freedom += len(sizes) - 1
    return float(chdtrc(freedom, statistic)) if freedom else 1.0
