import json
from html import unescape
from pathlib import Path

import polars as pl
import pytest

from featsift.cli.main import main
from tests.support import NAMES, basic


class Command:
    """Runs `featsift` in this process, in an empty folder."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, line, *more):
        """The status, stdout and stderr; `more` are arguments that may hold spaces."""
        with pytest.raises(SystemExit) as exit:
            main([*line.split(), *map(str, more)])
        return exit.value.code, *self.capsys.readouterr()

    def json(self, line, *more):
        status, out, err = self(line, *more, "--json")
        assert status == 0, err
        return json.loads(out, parse_constant=pytest.fail)

    def error(self, line, *more):
        """The one line that bad input must end in."""
        status, out, err = self(line, *more)
        assert (status, out, len(err.splitlines())) == (2, "", 1), err
        return err

    def code_of_report(self):
        """Run the code that out/report.html shows; returns its variables."""
        page, variables = Path("out/report.html").read_text("utf-8"), {}
        start = page.index("># featsift select") + 1
        code = unescape(page[start : page.index("</", start)])
        assert "from featsift." not in code  # Only the names at the top are public.
        exec(code, variables)
        return variables


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


@pytest.fixture
def table(run):
    """Saved as basic.csv; x2 and x4 decide churn."""
    X, y = basic()
    frame = pl.DataFrame(X, schema=NAMES).with_columns(churn=y)
    frame.write_csv("basic.csv")
    return frame
