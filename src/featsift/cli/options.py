"""The options that several commands take."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from typer import Argument, Option

from featsift.models.named import MODELS

Text: TypeAlias = str | None
Texts: TypeAlias = list[str] | None

File = Annotated[
    Path,
    Argument(
        metavar="FILE", help="CSV, TSV, Excel, Parquet (or a folder), ARFF, svmlight, .mat or .npz."
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]


def option(metavar: str, meaning: str, *names: str, **checks: Any) -> Any:
    return Option(*names, metavar=metavar, help=meaning, **checks)


Checkpoint = Annotated[Path | None, option("PATH", "Keep finished scores here; resume from them.")]
Task = Annotated[
    Literal["auto", "classification", "regression", "multilabel"],
    option("NAME", "classification, regression or multilabel."),
]


def given(bundle: Any) -> dict[str, Any]:
    """The options of a bundle that were set."""
    return {name: value for name, value in asdict(bundle).items() if value not in (None, [])}


@dataclass(frozen=True)
class Roles:
    """The arguments of `read_study`."""

    target: Annotated[Texts, option("COL", "The column to predict; repeat it or use *.")] = None
    drop: Annotated[Texts, option("COL", "Never a candidate; repeat it or use *.")] = None
    groups: Annotated[Text, option("COL", "Rows of one group are held out together.")] = None
    time: Annotated[Text, option("COL", "Only later rows are held out.")] = None
    weights: Annotated[Text, option("COL", "How much each row counts.")] = None


@dataclass(frozen=True)
class Screening:
    """What settles the task and the candidates."""

    task: Task = "auto"
    keep: Annotated[Texts, option("COL", "Always selected; repeat it or use *.")] = None
    leaks: Annotated[
        Literal["auto", "drop", "keep"],
        option("RULE", "Suspected leaks: drop, keep, or auto, which drops most."),
    ] = "auto"
    seed: Annotated[int, option("N", "Fixes the result.", min=0, max=2**31 - 1)] = 0


@dataclass(frozen=True)
class Search:
    """How columns are chosen and scored, whatever the method."""

    size: Annotated[Text, option("N", "A count, a share such as 0.5, or auto.", "-k")] = None
    model: Annotated[str, option("NAME", f"One of: {', '.join(MODELS)}.")] = "lightgbm"
    scoring: Annotated[Text, option("NAME", "A scikit-learn metric, such as roc_auc.")] = None
    settings: Annotated[
        Texts, option("NAME=VALUE", "A parameter of the method, or model__NAME.", "--set")
    ] = None
    folds: Annotated[int, option("N", "The folds of the assessment.", min=2)] = 5
    time_budget: Annotated[float | None, option("SECONDS", "For all searches together.")] = None


@dataclass(frozen=True)
class Machine:
    """Where the work runs; none of these changes a result."""

    jobs: Annotated[int | None, option("N", "Cores to use; all by default.", min=1)] = None
    scheduler: Annotated[Text, option("ADDRESS", "Run on this Dask cluster.")] = None
    quiet: Annotated[bool, Option("--quiet", help="Show no progress.")] = False


@dataclass(frozen=True)
class Reading:
    """The options of `read_table`."""

    separator: Annotated[Text, option("CHAR", "The character between fields, or tab.")] = None
    decimal: Annotated[Text, option("CHAR", "The decimal mark.")] = None
    encoding: Annotated[Text, option("NAME", "The encoding, if it is not Unicode.")] = None
    date_order: Annotated[Text, option("ORDER", "dmy, mdy or ymd.")] = None
    header_row: Annotated[int | None, option("N", "The line of the names; 0 for none.")] = None
    skip_rows: Annotated[list[int] | None, option("N", "A line to leave out.")] = None
    missing: Annotated[Texts, option("TEXT", "A further spelling of a missing value.")] = None
    text: Annotated[Texts, option("COL", "A column that stays text.")] = None
    sheet: Annotated[Text, option("NAME", "The sheet of a workbook.")] = None
