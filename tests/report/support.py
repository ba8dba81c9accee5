"""Results and awkward names for the tests of plots and pages."""

from dataclasses import replace

import numpy as np
import pandas as pd

from featsift.assessment.result import Assessment, CurvePoint, Interval

#: Text that means something in HTML, SVG, a script, a template, TeX or a spreadsheet.
MARKUP = [
    "<script>document.title='ran'</script>",
    "<b>a & b</b>",
    'say "hi" </svg>',
    r"$\frac$ in US$",
    "{{ 1 + 1 }}",
    "=1+1",
    "_private",
]
FOREIGN = ["年齢", "Температура", "العمر", "आयु", "อายุ", "나이 🙂"]
LONG = ["temperature_of_the_second_boiler_" * 8 + "lag_12", "世帯あたりの年間所得" * 6, "W" * 60]


def table_with(names, n_columns=None, n_rows=150):
    """A frame that starts with these names, and a target that depends on each of them."""
    rng, n_columns = np.random.default_rng(0), n_columns or len(names)
    X = rng.normal(size=(n_rows, n_columns))
    X[:, : len(names)] += 1.5 * (y := rng.integers(2, size=n_rows))[:, None]
    others = [f"sensor_{column}" for column in range(len(names), n_columns)]
    return pd.DataFrame(X, columns=[*names, *others]), y


def assessment_of(names, **changes):
    """Invented results, each figure different, so that a test can tell where one ends up."""
    assessment = Assessment(
        task="classification",
        scoring="neg_log_loss",
        model="LightGBM",
        n_rows=1234,
        names=list(names),
        score=-0.31,
        score_all=-0.33,
        score_random=-0.52,
        score_none=-0.69,
        fold_scores={},
        versus_all=Interval(0.02, -0.01, 0.05),
        versus_random=Interval(0.21, 0.15, 0.27),
        versus_none=Interval(0.38, 0.35, 0.41),
        n_selected=[2, 3, 4],
        frequencies=[(column % 4) / 3 for column in range(len(names))],
        stability=0.77,
        curve=[
            CurvePoint(size, -0.3 - 0.2 / size, -0.32 - 0.2 / size, -0.28 - 0.2 / size)
            for size in (1, 2, 4, len(names))
        ],
        has_signal=True,
        outcome="no_loss",
        verdict="The selection does as well as all columns.",
    )
    return replace(assessment, **changes)
