"""CSV and TSV.

The fields are split here because Python's csv module silently moves an unescaped inner quote, lets one
unclosed quote swallow the rows after it, and has a size limit that is shared by the whole process.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from scotoma.core.encoding import BAD_BYTES, has_bad_bytes
from scotoma.datasets.formats.grid import HEADER_SEARCH_ROWS, Row, find_header, table_of
from scotoma.datasets.formats.headerless import headerless
from scotoma.datasets.table import Table

_SEPARATORS = ",\t;|"
_DECLARATION = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)  # as Excel reads it
_QUOTED_WORDS = re.compile(r'[^"]++(?<![\s(])"(?![\w"])[^"]*+(?<=\s)"')
_SAMPLE = 2**18


def read_delimited(text: str, names: frozenset[str], usual_separator: str) -> Table:
    if declared := _DECLARATION.match(text):
        separator, text = declared[1], text[declared.end() - 1 :]
    elif headerless(list(itertools.islice(_Splitter(text[:_SAMPLE], "\t").rows(), 1)), "line"):
        separator = "\t"
    else:

        def fit(separator: str) -> tuple[int, int]:
            rows = list(itertools.islice(_Splitter(text[:_SAMPLE], separator).rows(), HEADER_SEARCH_ROWS))
            header = find_header(rows, names)
            return header.known, header.filled

        separator = max(usual_separator + _SEPARATORS, key=fit)
    rows = list(_Splitter(text, separator).rows())
    return replace(headerless(rows, "line") or table_of(rows, names, "line"), separator=separator)


class _Splitter:
    def __init__(self, text: str, separator: str) -> None:
        self.text = text
        self.separator = separator
        mark = re.escape(separator)
        ends = rf" *+(?=[{mark}\n]|\Z)"
        self._plain = re.compile(rf"[^{mark}\n]*+")
        self._opening = re.compile(' *+"')
        self._quoted = re.compile(rf'((?:[^"]++|"")*+)"{ends}')
        self._closing = re.compile(f'"{ends}')
        self._next_opening = re.compile(rf'{mark} *+"|\n|\Z')

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty."""
        text, start, line = self.text, 0, 1
        while start < len(text):
            end = text.find("\n", start)
            end = len(text) if end < 0 else end
            if text.find('"', start, end) < 0:
                row = Row(line, text[start:end].split(self.separator))
            else:
                row, end = self._row_with_quotes(line, start)
            if any(map(has_bad_bytes, row.fields)):
                row = row._replace(fault=BAD_BYTES)
            if row.filled:
                yield row
            line += text.count("\n", start, end) + 1
            start = end + 1

    def _row_with_quotes(self, line: int, position: int) -> tuple[Row, int]:
        text = self.text
        fields: list[str] = []
        fault = note = None
        while True:
            opening = self._opening.match(text, position)
            if opening and (quoted := self._quoted.match(text, opening.end())):
                field, position = quoted[1].replace('""', '"'), quoted.end()
            elif opening and (closing := self._loose_closing(opening.end())):
                field, position = text[opening.end() : closing.start()], closing.end()
                note = "a quoted field has unescaped quotes inside, which are kept as written"
            else:
                plain = self._plain.match(text, position)
                assert plain  # the pattern matches an empty field too
                field, position = plain[0], plain.end()
                if opening and field.count('"') == 1:
                    fault = f"the quote that opens field {len(fields) + 1} is never closed"
            fields.append(field)
            if not text.startswith(self.separator, position):
                return Row(line, fields, fault, (note,) if note else ()), position
            position += 1

    def _loose_closing(self, start: int) -> re.Match[str] | None:
        """The end of a quoted field whose inner quotes are not doubled: best, where they pair up."""
        limit = self._next_opening.search(self.text, start)
        assert limit  # the end of the text at the latest
        first, inner, counted = None, 0, start
        for closing in self._closing.finditer(self.text, start, limit.start()):
            inner += self.text.count('"', counted, closing.start())
            counted = closing.start()
            if inner % 2 == 0:
                # In `"Stop" or "Go"` the outer quotes belong to the words, and wrap no field.
                return None if _QUOTED_WORDS.match(self.text, start, closing.start()) else closing
            first = first or closing
        return first
