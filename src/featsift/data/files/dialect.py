"""How a delimited file separates and quotes its fields, and its rows under those rules."""

import csv
import io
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
        agreement = {dialect: dialect._agreement(text, options) for dialect in dialects}
        best = max(dialects, key=agreement.__getitem__)
        spaces = cls._with(" ", text)
        if given or agreement[best] > 1:
            return best
        return spaces if spaces._agreement(text, options) > 1 else cls._with(",", text)

    def rows(self, text: str) -> Iterator[Row]:
        """Every row with the number of its first line."""
        if hint := _EXCEL_HINT.match(text):
            text = text[hint.end() :]
        lines: Iterator[str] = io.StringIO(text.rstrip("\x1a"), newline="")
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
        return cls(mark, mark == " " or bool(re.search(f'{re.escape(mark)} +"[^"]', text)))

    def _agreement(self, text: str, options: Options) -> int:
        lengths: Counter[int] = Counter()
        with suppress(ValueError):
            for _, cells in islice(filled(self.rows(text), options), HEAD_ROWS):
                lengths[len(cells)] += 1
        alone = lengths.pop(1, 0)
        most = max(lengths.values(), default=0)
        return most if most >= alone or self.separator != " " else 0
