"""CSV and TSV files, as people and spreadsheets save them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import polars as pl

from featsift.data.files import bulk, limits
from featsift.data.files.contents import Contents
from featsift.data.files.dialect import Dialect
from featsift.data.files.layout import HEAD_ROWS, Layout, Row, filled, find_layout
from featsift.data.files.options import Options
from featsift.data.files.source import Source, decode
from featsift.data.files.totals import count_data_rows, typed_without_totals

_HEAD_BYTES = 1 << 20
_HEAD_LINES = 30


def read_delimited(source: Source, options: Options, verbatim: bool = False) -> Contents:
    """The first rows settle the dialect and the header; the body is then read in bulk."""
    if options.encoding or re.search(rb"[\0\xff]", source.head(4)):  # UTF-16; polars needs UTF-8.
        source = Source(source.path, decode(source.head(), options.encoding).encode())
    text, size = _head_text(source, options)
    dialect = Dialect.of(text, options)

    def rows(text: str | None = None) -> Iterator[Row]:
        text = decode(source.head(), None) if text is None else text
        return filled(dialect.rows(text), options)

    head: list[Row] = []
    n_rows = HEAD_ROWS + (options.header_row or 0)
    with suppress(*([ValueError] if size < source.size else [])):  # It may end inside a quote.
        head.extend(islice(rows(text), n_rows))
    if len(head) < 2:
        head = list(islice(rows(), n_rows))
    layout = _layout(head, dialect, options)
    limits.check_cells(source.size * _count_lines(text) // size, len(layout.header))

    body = None
    head = list(layout.body(head))
    is_regular = (
        not re.search(r"\r(?!\n)", text) and max(options.skip_rows, default=0) < layout.start
    )
    if is_regular and all(len(cells) == len(layout.header) for _, cells in head):
        is_plain = not (verbatim or options.missing or options.text or options.decimal == ",")
        body = bulk.read_body(source, dialect, layout, head, is_plain)
    frame, is_clean = body or (layout.collect(rows()), False)
    cells = replace(layout.cells(frame, rows, points=dialect.separator == ","), is_clean=is_clean)
    if verbatim:
        frame = cells.frame[: count_data_rows(cells, options)]
        if 2 * sum(name.startswith(" ") for name in layout.header[1:]) >= len(layout.header):
            # The space belongs to the separator.
            frame = frame.with_columns(pl.exclude("0").str.strip_prefix(" "))
        frame = frame.select(pl.all().replace("", None))
    else:
        frame = typed_without_totals(cells, options)
    return replace(cells.named(frame), separator=dialect.separator)


def _head_text(source: Source, options: Options) -> tuple[str, int]:
    """Whole lines from the start, enough to find the header in, and their size in bytes."""
    with source.open() as file:
        lines = file.readlines(_HEAD_BYTES)
        lines += islice(file, max(0, _HEAD_LINES + (options.header_row or 0) - len(lines)))
    data = b"".join(lines)
    return decode(data, None), len(data)


def _count_lines(text: str) -> int:
    return text.count("\n") or text.count("\r")


def _layout(head: list[Row], dialect: Dialect, options: Options) -> Layout:
    """R's write.table leaves the field above its row labels out of the header."""
    if dialect.separator != "," and len(head) > 2 and options.header_row != 0:
        (line, names), *body = head
        is_one_short = all(len(cells) == len(names) + 1 and cells[-1] for _, cells in body)
        if is_one_short and len(names) > 1 and len({cells[0] for _, cells in body}) == len(body):
            head = [(line, ["", *names]), *body]
    return find_layout(head, options, "Line")
