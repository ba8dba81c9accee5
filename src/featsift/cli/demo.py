"""`featsift demo`: `select` on a generated table whose truth is known."""

import csv
import io
import tempfile
from pathlib import Path
from typing import Annotated, Any

from featsift.cli.options import Machine, Reading, Roles, Screening, Search, option
from featsift.cli.wording import say

_N_ROWS, _N_NOISE = 10_000, 12
CAUSES = ("months_subscribed", "contract", "support_calls", "monthly_fee")


def demo(
    *,
    out: Annotated[
        Path | None, option("DIR", "Write here, not to a new temporary folder.", "--out", "-o")
    ] = None,
) -> None:
    """Run select on a generated table of customers."""
    from featsift.cli.request import Request
    from featsift.cli.run import run_selection
    from featsift.data.files.atomic import write_text

    out = out or Path(tempfile.mkdtemp(prefix="featsift-demo-"))
    file, text = out / "demo-customers.csv", io.StringIO()
    columns = customers()
    csv.writer(text, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    out.mkdir(parents=True, exist_ok=True)
    write_text(file, text.getvalue())

    roles = Roles(target=["churned"])
    request = Request(file, "auto", roles, Search(), Screening(), Reading(), out=out)
    say(
        [
            f"Four of {len(columns) - 1} columns decide who leaves: {', '.join(CAUSES)}.",
            "The others are noise, an identifier, a constant, a copy and a leak.",
            "",
            f"$ {request.command()} --out {out}",
            "",
        ]
    )
    run_selection(request, Machine()).finish(as_json=False)


def customers() -> dict[str, Any]:
    """The columns by name; the last is the target."""
    import numpy as np

    rng = np.random.default_rng(0)
    months, calls = rng.integers(1, 73, _N_ROWS), rng.poisson(1.5, _N_ROWS)
    contract = rng.choice(["monthly", "one year", "two years"], _N_ROWS, p=[0.5, 0.3, 0.2])
    fee = rng.uniform(20, 110, _N_ROWS).round(2)
    risk = 2.2 * (contract == "monthly") - 0.05 * months + 0.8 * calls + 0.04 * fee - 4.2
    churned = risk + rng.logistic(size=_N_ROWS) > 0
    left_on = np.datetime64("2024-01-01") + rng.integers(0, 365, _N_ROWS)
    age = rng.integers(18, 80, _N_ROWS)
    return {
        "customer_id": [f"{number:06}" for number in rng.permutation(_N_ROWS)],
        "country": ["NL"] * _N_ROWS,
        "region": rng.choice(["north", "east", "south", "west"], _N_ROWS),
        "age": np.where(rng.random(_N_ROWS) < 0.1, "", age.astype(str)),
        **dict(zip(CAUSES, (months, contract, calls, fee), strict=True)),
        "yearly_fee": (12 * fee).round(2),
        **{f"usage_{n + 1}": rng.gamma(2, 5, _N_ROWS).round(1) for n in range(_N_NOISE)},
        "cancelled_on": np.where(churned, left_on.astype(str), ""),
        "churned": np.where(churned, "yes", "no"),
    }
