"""Every public selector and function as work to be timed, with the name of its nearest peer."""

import contextlib
import io
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from lightgbm import LGBMClassifier
from numba.core.event import install_recorder
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import featsift as fs
from benchmarks import everywhere_cells as cells
from benchmarks.everywhere_cells import FOLDS, GRID, N_RESAMPLES, N_ROUNDS, N_SUBSETS, TREES, K
from featsift.cli.main import main
from featsift.cli.methods import METHODS, parameters_of
from featsift.data.recoding import TableEncoder
from featsift.models.named import named_model

TASK_NAMES = {"classes": "classification", "number": "regression", "labels": "multilabel"}
SIZED, FOLDED = {"n_features_to_select": K}, {"cv": FOLDS}
SEARCH = {**SIZED, **FOLDED, "max_evaluations": N_SUBSETS, "population_size": 6}
ELIMINATION = {**FOLDED, "step": 0.2}
LABELLED, SINGLE = ("classes", "labels"), ("classes", "number")
#: benchmarks/report.py times the first two, and benchmarks/partitions.py the last.
TIMED_ELSEWHERE = {"plot", "save_report", "open_folder"}


class Path(NamedTuple):
    """`prepare` turns a case into the work; `peer` is a function of peers/everywhere.py.

    A path that fits models gets the cut tables, and is not timed for every pair of task and
    container: each task is timed on pandas, and each container on the first task.
    """

    prepare: Callable
    peer: tuple = ()
    fits_models: bool = False
    tasks: tuple = cells.TASKS
    containers: tuple = cells.CONTAINERS
    tables: tuple = tuple(cells.SHAPES)
    peer_tasks: tuple = cells.TASKS
    peer_containers: tuple = cells.CONTAINERS


def fit(kind, *arguments, **settings):
    return lambda case: partial(kind(*arguments, **settings, n_jobs=1).fit, case.X, case.y)


def with_trees(kind, peer, **settings):
    return Path(fit(kind, TREES, **settings), peer, fits_models=True)


def with_linear(kind, peer, **settings):
    def prepare(case):
        model = named_model("linear", TASK_NAMES[case.task], {}, is_sparse=sparse.issparse(case.X))
        return fit(kind, model, **settings)(case)

    return Path(prepare, peer, fits_models=True)


def predicting(model, peer, tasks, **options):
    def prepare(case):
        is_raw = case.X.shape[1] == cells.SHAPES["tall"][0][1]
        whole = make_pipeline(TableEncoder(), SimpleImputer(), model) if is_raw else model
        return lambda: whole.fit(case.X, case.y).predict(case.X)

    return Path(prepare, (peer,), True, tasks, **options)


def judged(function, selectors, **options):
    options |= {"estimator": TREES, "cv": FOLDS, "n_jobs": 1}
    return lambda case: partial(function, selectors, case.X, case.y, **options)


def fitted(case):
    return fs.UnivariateSelector(**SIZED).fit(case.X, case.y)


def save_and_load(case):
    selector, file = fitted(case), cells.scratch("selection.json")
    return lambda: (fs.save_selection(selector, file), fs.load_selection(file))


def reading(function):
    def prepare(case):
        return partial(function, case.X, case.task)

    formats = ("csv", "parquet")
    return Path(prepare, ("read",), False, ("number",), formats, peer_containers=formats)


def metric(name, takes_scores, *peer):
    def prepare(case):
        truth, scores, predicted = cells.predictions(case)
        return partial(getattr(fs.metrics, name), truth, scores if takes_scores else predicted)

    return f"metrics.{name}", Path(prepare, peer and ("metric", *peer), tasks=("labels",))


def run(*arguments):
    """A command inside this process; benchmarks/command_line.py times the start of a new one."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            main(list(map(str, arguments)))
        except SystemExit as end:
            if end.code:
                raise RuntimeError(output.getvalue()) from None


def roles(task):
    names = {"classes": "classes", "number": "number", "labels": "label*"}
    return [f"--{'target' if own == task else 'drop'}={name}" for own, name in names.items()]


def command(name, *options, task="classes"):
    def prepare(case):
        return partial(run, name, case.X, *roles(case.task), *options)

    return Path(prepare, (), True, (task,), ("csv",))


def selecting(method):
    """`featsift select` with a small model and a short search, as in the paths above."""
    own = parameters_of({"tuned": "recursive-elimination"}.get(method, method))
    settings = {"max_evaluations": N_SUBSETS, "step": 0.2, **FOLDED}
    settings = {name: value for name, value in settings.items() if name in own}
    settings |= {"boruta": {"max_iter": N_ROUNDS}, "tuned": {"param_space": GRID}}.get(method, {})
    options = ["--method", method, "--no-assess", "--jobs=1", "--quiet"]
    options += ["-k", 2] * (method != "boruta")
    if "train_weight" in own:
        options.append("--model=linear")
    elif "estimator" in own:
        settings |= {f"model__{name}": value for name, value in TREES.items()}
    options += [f"--set={name}={value}" for name, value in settings.items()]
    task = "labels" if method in ("pggfe", "mlaco", "joint-sparse") else "number"
    return f"featsift select --method {method}", command("select", *options, task=task)


def applying(case):
    folder = cells.scratch("result")
    run("select", case.X, *roles(case.task), "--method=mrmr", "--no-assess", "--out", folder)
    return partial(run, "apply", folder, case.X, "--out", cells.scratch("kept.csv"))


_ON_PANDAS = {"peer_tasks": SINGLE, "peer_containers": ("pandas",)}
_UNIVARIATE = fs.UnivariateSelector(**SIZED)
_METAHEURISTICS = ["Genetic", "Annealing", "AntColony", "ParticleSwarm", "NSGA2"]
PATHS = {
    "UnivariateSelector": Path(fit(fs.UnivariateSelector, **SIZED), ("k_best",)),
    "MRMR": Path(fit(fs.MRMR, **SIZED), ("mrmr",), **_ON_PANDAS),
    "TwoStageFilter": Path(fit(fs.TwoStageFilter, **SIZED), ("mrmr",), **_ON_PANDAS),
    "InformationSelector": Path(
        fit(fs.InformationSelector, **SIZED), ("mutual_info",), **_ON_PANDAS
    ),
    "ImportanceSelector": with_trees(fs.ImportanceSelector, ("from_model",), **SIZED),
    "MRMRImportance": with_trees(fs.MRMRImportance, ("mrmr", True), **SIZED)._replace(**_ON_PANDAS),
    "RecursiveElimination": with_trees(fs.RecursiveElimination, ("rfecv",), **ELIMINATION),
    "RecursiveAddition": with_trees(fs.RecursiveAddition, ("rfecv",), **ELIMINATION),
    "Boruta": with_trees(fs.Boruta, ("boruta",), max_iter=N_ROUNDS)._replace(peer_tasks=SINGLE),
    "AutoSelector": with_trees(fs.AutoSelector, ("rfecv",), **FOLDED),
    "TunedSelector": Path(
        fit(fs.TunedSelector, fs.RecursiveElimination(TREES, **ELIMINATION), GRID),
        ("grid_search",),
        fits_models=True,
    ),
    "StabilitySelector": Path(
        fit(fs.StabilitySelector, _UNIVARIATE, n_resamples=N_RESAMPLES), ("resampled",), True
    ),
    "SequentialSelector": with_linear(
        fs.SequentialSelector, ("sequential",), n_features_to_select=2, **FOLDED
    )._replace(tasks=("number", "classes")),
    **{
        f"{name}Selector": with_linear(getattr(fs, f"{name}Selector"), ("subsets",), **SEARCH)
        for name in _METAHEURISTICS
    },
    "PGGFE": Path(fit(fs.PGGFE, **SIZED), (), True, LABELLED[::-1]),
    "MLACO": Path(fit(fs.MLACO, **SIZED), (), True, LABELLED[::-1]),
    "JointSparseSelector": Path(fit(fs.JointSparseSelector, **SIZED), ("lasso",), True),
    "MLkNN": predicting(fs.MLkNN(n_jobs=1), "neighbours", LABELLED[::-1]),
    "PerLabel": predicting(
        fs.PerLabel(LGBMClassifier(**TREES, n_jobs=1, force_col_wise=True, verbose=-1)),
        "per_label",
        ("labels",),
    ),
    "LMNetworkRegressor": predicting(
        fs.LMNetworkRegressor(), "perceptron", ("number",), containers=cells.CONTAINERS[:3]
    ),
    "IterativeStratifiedKFold": Path(
        lambda case: lambda: list(fs.IterativeStratifiedKFold().split(case.X, case.y)),
        ("stratified",),
        fits_models=True,
        tasks=("labels",),
    ),
    "TimeOrderedSplit": Path(
        lambda case: lambda: list(fs.TimeOrderedSplit().split(case.X)),
        ("time_series",),
        tasks=("number",),
    ),
    "audit": Path(lambda case: partial(fs.audit, case.X, case.y)),
    "assess": Path(judged(fs.assess, _UNIVARIATE, curve=False), ("cross_validated", [K], 2), True),
    "compare": Path(
        judged(fs.compare, {k: fs.UnivariateSelector(n_features_to_select=k) for k in (2, 5)}),
        ("cross_validated", [2, 5], 0),
        fits_models=True,
    ),
    "transform": Path(
        lambda case: partial(fitted(case).transform, case.X), ("transform",), tasks=("number",)
    ),
    "save_selection, load_selection": Path(save_and_load, (), False, ("number",), ("pandas",)),
    "NumericEncoder": Path(
        lambda case: partial(fs.NumericEncoder().fit_transform, case.X),
        ("one_hot",),
        tasks=("number",),
    ),
    "read_table": reading(fs.read_table),
    "read_study": reading(fs.read_study),
    **dict(
        [
            metric("average_precision", True, "label_ranking_average_precision_score"),
            metric("ranking_loss", True, "label_ranking_loss"),
            metric("coverage", True, "coverage_error"),
            metric("one_error", True),
            metric("multilabel_report", True),
            metric("hamming_loss", False, "hamming_loss"),
            metric("micro_f1", False, "f1_score", "micro"),
            metric("macro_f1", False, "f1_score", "macro"),
            metric("example_f1", False, "f1_score", "samples"),
        ]
    ),
    **dict(map(selecting, METHODS)),
    "featsift audit": command("audit"),
    "featsift compare": command(
        "compare", "--method=univariate,mrmr", "-k", K, "--model=linear", "--jobs=1", "--quiet"
    ),
    "featsift apply": Path(applying, (), True, ("number",), ("csv",)),
}


def untimed():
    """The public names that no path covers."""
    covered = {name for path in PATHS for name in path.split(", ")} | TIMED_ELSEWHERE
    public = {*fs.__all__, *(f"metrics.{name}" for name in fs.metrics.__all__)} - {"metrics"}
    return sorted(public - covered)


def measure(wanted):
    """Time these cells. A run that loads or compiles a kernel is not warm, and is repeated."""
    with install_recorder("numba:compiler_lock") as loads:

        def of_cell(cell):
            work = PATHS[cell.path].prepare(cells.case_of(cell))
            return cells.cpu_time(work, n_loaded=lambda: len(loads.buffer))

        cells.record("featsift", wanted, of_cell)
