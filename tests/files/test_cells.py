"""What the cells of one column become."""

from datetime import date, datetime

import pytest

from tests.files.support import read_columns


@pytest.fixture
def read(saved):
    """The values of a column of these cells, optionally beside another."""

    def read(cells, beside="", **options):
        lines = [f"row;{cell};{beside}" for cell in cells.split("|")]
        path = saved("\n".join(["key;value;other", *lines]))
        return read_columns(path, **options).X["value"].to_list()

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1|?|NA||n/a|#DIV/0!|-|NULL| 3 ", [1, *[None] * 7, 3]),
        ("1.5|NaN|1e3|-.5|+2", [1.5, None, 1000.0, -0.5, 2.0]),
        ("1.5|inf|-Infinity", [1.5, float("inf"), -float("inf")]),
        ("1,5|2|1,234", [1.5, 2.0, 1.234]),
        ("0,125|0,250", [0.125, 0.25]),
        ("1,234.5|12|1,000,000", [1234.5, 12.0, 1e6]),
        ("1.234,5|12|1.000.000", [1234.5, 12.0, 1e6]),
        ("1\u202f234,5|2\xa0000|3", [1234.5, 2000.0, 3.0]),
        ("1'234.5|12,34,567", [1234.5, 1234567.0]),
        ("\u22121.5|(2.5)|3.5-|\uff14", [-1.5, -2.5, -3.5, 4.0]),
        ("$1,200.50|-$3|($4.00)|0", [1200.5, -3.0, -4.0, 0.0]),
        ("12,50 €|3 €", [12.5, 3.0]),
        ("7%|12.5 %|", [0.07, 0.125, None]),
        ("12.5 kg|3kg|NA", [12.5, 3.0, None]),
        ("9007199254740993|1", [9007199254740993, 1]),
        ("TRUE|false|NA|True", [True, False, None, True]),
        ("red|?|NA|None|-", ["red", None, None, "None", "-"]),
        ("EU|NA|AS|", ["EU", "NA", "AS", None]),
        ("2024-01-31|NA", [date(2024, 1, 31), None]),
        ("2024/1/31|31.01.2024|31 Jan 2024|January 31, 2024|31-Jan-24", [date(2024, 1, 31)] * 5),
        ("31/01/2024|01/02/2024", [date(2024, 1, 31), date(2024, 2, 1)]),
        ("1/31/24|1/2/24", [date(2024, 1, 31), date(2024, 1, 2)]),
        ("01/01/2024|02/02/2024", [date(2024, 1, 1), date(2024, 2, 2)]),
        ("1/31/2024 2:05 PM|2024-01-31T14:05:00", [datetime(2024, 1, 31, 14, 5)] * 2),
        ("2024-01-31T15:05:00+01:00|2024-01-31T14:05:00Z", [datetime(2024, 1, 31, 14, 5)] * 2),
    ],
)
def test_values(cells, expected, read):
    assert list(map(repr, read(cells))) == list(map(repr, expected))


@pytest.mark.parametrize(
    "cells",
    [
        "007|12|345",
        "12345678901234567890123|12345678901234567890124",
        "0|1|2|3+|3+",
        "12A|14A|9A",
        "1st|2nd|3rd",
        "1 year|2 years|3 years|1 year",
        "1.2.10|1.3.11",
        "10.0.0.1|192.168.100.200|10.0.0.7",
        "1234-56-78|1234-56-79",
        "10:30|11:45",
        "18-25|26-35",
        "true|false|maybe",
        "113803|373450|330877|17463|349909|A/5 21171|PC 17599|PP 9549|SC 2123",
    ],
)
def test_text_that_resembles_values_stays_text(cells, read):
    assert read(cells) == cells.split("|")


@pytest.mark.parametrize(
    ("cells", "message", "options", "expected"),
    [
        ("12|1.234", "Line 3 has '1.234'.* 1234.0 with decimal=','", {"decimal": ","}, [12, 1234]),
        ("1,234|12", "Line 2 has '1,234'.*decimal='.'", {"decimal": "."}, [1234, 12]),
        ("01/02/2024", "2024-01-02 with date_order=", {"date_order": "dmy"}, [date(2024, 2, 1)]),
        ("24-01-15", "date_order='ymd'", {"date_order": "ymd"}, [date(2024, 1, 15)]),
        ("1.5|2|n.d.", "Line 4 .*missing='n.d.'", {"missing": "n.d."}, [1.5, 2, None]),
        ("1.5|2|<0.1", "Line 4 .*text='value'", {"text": "val*"}, ["1.5", "2", "<0.1"]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(cells, message, options, expected, read):
    with pytest.raises(ValueError, match=message):
        read(cells)
    assert read(cells, **options) == expected


@pytest.mark.parametrize(
    ("cells", "odd"),
    [
        ("1.5|2.5|3,5", "3,5"),
        ("$1.5|$2|€3", "€3"),
        ("1.5|2.5|4|5k", "5k"),
        ("1.5 kg|2 kg|500 g", "500 g"),
        ("0.1|0.2|30%", "30%"),
        ("2024-01-15|2024-01-16|2024-02-30", "2024-02-30"),
        ("31/01/2024|30/01/2024|01/29/2024", "01/29/2024"),
        ("|".join(map(str, range(20))) + "|unknown|unknown", "unknown"),
    ],
)
def test_one_odd_cell_does_not_turn_a_column_into_text(cells, odd, read):
    with pytest.raises(ValueError, match=f"has '{odd}' in column 'value', unlike its"):
        read(cells)


def test_other_columns_settle_a_doubt(read):
    assert read("1.234|12", beside="0,5") == [1234, 12]
    assert read("1.234|12", beside="0.5") == [1.234, 12]
    assert read("1,234|12", beside="0.5") == [1234, 12]
    assert read("01/02/2024", beside="31/01/2024") == [date(2024, 2, 1)]
    assert read("01/02/2024", beside="01/31/2024") == [date(2024, 1, 2)]


def test_commas_between_fields_speak_for_a_decimal_point(saved):
    assert read_columns(saved("a,b\n1.234,x\n5.678,y\n")).X["a"].to_list() == [1.234, 5.678]
    with pytest.raises(ValueError, match="decimal="):
        read_columns(saved('a,b\n1.234,"1,2"\n5.678,"3,4"\n'))


def test_a_number_can_stand_for_missing(read):
    assert read("1|-999|3", missing=-999) == [1, None, 3]


def test_a_given_decimal_mark_is_not_overruled(read):
    with pytest.raises(ValueError, match=r"Line 2 has '1\.5'"):
        read("1.5|2.5", decimal=",")


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("place", [0, 2])
def test_one_odd_cell_late_among_clean_words(separator, end, place, saved):
    odd = {"tall ": "tall", " tall one": "tall one", "?": None, "#DIV/0!": None, "<NA>": None}
    odd |= {"cafe\u0301s": "caf\xe9s", '"tall\n"': "tall", '"tall "': "tall", "tall\0": "tall"}
    for cell, meant in odd.items():
        last = ["short"] * 3
        last[place] = cell
        rows = [["a", "b", "c"], *[["very tall", "short", "short"]] * 1200, last]
        X = read_columns(saved(end.join(map(separator.join, rows)))).X
        assert X.row(-1) == tuple(meant if i == place else "short" for i in range(3)), cell
