"""How a delimited file separates and quotes its fields, and its rows under those rules."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from featsift.data.files.layout import HEAD_ROWS, Row, filled
from featsift.data.files.options import Options

# On a tie the first wins: commas turn up inside the fields of the others, as in 1,5;2,5.
_SEPARATORS = "\t;|,"
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])')

csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))  # A cell can hold a whole document.


@dataclass(frozen=True)
class Dialect:
    """`is_padded` says that spaces may stand between a separator and an opening quote."""

    separator: str
    is_padded: bool = False
    is_quoted: bool = True

    @classmethod
    def of(cls, text: str, options: Options) -> "Dialect":
        """The dialect under which most of the first rows are equally long."""
        hint = _EXCEL_HINT.match(text)
        given = options.separator or (hint and hint[1])
        dialects = [cls._with(mark, text) for mark in given or _SEPARATORS]
        if "\t" in (given or _SEPARATORS):  # Many programs write tabs and never quote.
            dialects.append(cls("\t", is_quoted=False))
        if not given:  # A mark that never occurs splits no row.
            dialects = [dialect for dialect in dialects if dialect.separator in text] or dialects
        agreement = {dialect: dialect._agreement(text, options) for dialect in dialects}
        best = max(dialects, key=agreement.__getitem__)
        if given or agreement[best][0]:
            return best
        spaces = cls._with(" ", text)
        is_split, lead = spaces._agreement(text, options)
        return spaces if is_split and lead > 0 else cls._with(",", text)

    def rows(self, text: str) -> Iterator[Row]:
        """Every row with the number of its first line."""
        hint = _EXCEL_HINT.match(text)
        lines = (line[0] for line in _LINE.finditer(text, hint.end() if hint else 0))
        reader = csv.reader(
            (line.strip() + "\n" for line in lines) if self.separator == " " else lines,
            delimiter=self.separator,
            skipinitialspace=self.is_padded,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            strict=True,
        )
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise ValueError(
                f"Line {line} opens a quote that does not close at the end of a field. Inside a "
                'quoted field, a quote must be doubled ("").'
            ) from None

    @classmethod
    def _with(cls, mark: str, text: str) -> "Dialect":
        is_padded = f'{mark} "' in text and 2 * text.count(mark + " ") > text.count(mark)
        return cls(mark, is_padded or mark == " ")

    def _agreement(self, text: str, options: Options) -> tuple[bool, int]:
        """Whether rows split at all, and by how many those of the usual length lead the rest."""
        lengths: Counter[int] = Counter()
        with suppress(ValueError):
            for _, cells in islice(filled(self.rows(text), options), HEAD_ROWS):
                lengths[len(cells)] += 1
        most = max((count for length, count in lengths.items() if length > 1), default=0)
        if self.separator == " " and lengths[1]:  # One column of words is no table of two.
            most = 0
        return most > 1, 2 * most - lengths.total()
