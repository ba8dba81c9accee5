"""The metaheuristics against exhaustive and random search."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import Ridge

import featsift
from featsift import NSGA2Selector, SequentialSelector
from featsift.selectors.wrappers.nsga2 import number_fronts, rank_by_front
from tests.support import data_file

SINGLE_COST = [
    featsift.GeneticSelector,
    featsift.AnnealingSelector,
    featsift.AntColonySelector,
    featsift.ParticleSwarmSelector,
]
single_cost = pytest.mark.parametrize("method", SINGLE_COST)
every_method = pytest.mark.parametrize("method", [*SINGLE_COST, NSGA2Selector])


@pytest.fixture(scope="module")
def bodyfat():
    table = pl.read_csv(data_file("tabular/bodyfat.csv"), infer_schema_length=None)
    X, y = table.drop("BodyFat", "Density"), table["BodyFat"]
    return X, y, SequentialSelector(Ridge(), strategy="exhaustive").fit(X, y).path_


def planted(n_rows, n_columns, n_true):
    rng = np.random.default_rng(0)
    X, true = rng.normal(size=(n_rows, n_columns)), rng.choice(n_columns, n_true, replace=False)
    return X, X[:, true] @ rng.uniform(0.5, 1.5, n_true) + rng.normal(size=n_rows), set(true)


@single_cost
def test_finds_the_exhaustive_optimum_in_half_the_subsets(method, bodyfat):
    X, y, path = bodyfat
    search = method(Ridge(), n_features_to_select=6, max_evaluations=850).fit(X, y)
    assert (search.support_ == path[5].support).all()
    assert search.n_evaluations_ == len(search.history_) == 850


@single_cost
@pytest.mark.parametrize("penalty", [0.05, 0.5])
def test_free_size_minimises_the_penalised_error(method, penalty, bodyfat):
    X, y, path = bodyfat
    best = min(path, key=lambda point: (1 - point.score) * (1 + penalty * point.n_features / 13))
    search = method(Ridge(), size_penalty=penalty, max_evaluations=2000).fit(X, y)
    assert (search.support_ == best.support).all()


def test_nsga2_finds_the_true_front_and_hands_out_its_points(bodyfat):
    X, y, path = bodyfat
    front = [p for i, p in enumerate(path) if all(p.score > q.score for q in path[:i])]
    search = NSGA2Selector(Ridge(), max_evaluations=2000).fit(X, y)
    before = search.summary()
    assert [p.support.tolist() for p in search.pareto_front_] == [p.support.tolist() for p in front]
    for point in front:
        taken = search.at_size(point.n_features)
        assert taken.transform(X).columns == np.array(X.columns)[point.support].tolist()
        assert taken.ranking_[taken.selected_].tolist() == list(range(1, point.n_features + 1))
        assert (taken.summary()["reason"].str.starts_with("in").to_numpy() == point.support).all()
    assert search.summary().equals(before)
    with pytest.raises(ValueError, match="no subset of 14"):
        search.at_size(14)


def test_fronts_are_those_of_repeated_peeling():
    rng = np.random.default_rng(0)
    sizes, scores = rng.integers(1, 9, 60), rng.random(60)
    beats = (sizes[:, None] <= sizes) & (scores[:, None] > scores)
    expected, left = np.zeros(60, int), np.ones(60, bool)
    while left.any():
        left = beats[left].any(axis=0)
        expected += left
    assert number_fronts(sizes, scores).tolist() == expected.tolist()


def test_ends_of_a_front_come_first_and_crowded_points_last():
    sizes, scores = np.array([1, 2, 3, 8, 9, 9]), np.array([0.1, 0.2, 0.3, 0.7, 1.0, 0.5])
    assert rank_by_front(sizes, scores).tolist() == [0, 4, 3, 2, 1, 5]


@every_method
def test_recovers_ten_columns_among_five_hundred(method):
    X, y, true = planted(400, 500, 10)
    search = method(Ridge(), n_features_to_select=10, max_evaluations=4000).fit(X, y)
    assert len(true & set(search.selected_)) >= 9


def test_free_size_keeps_noise_out_of_five_hundred():
    X, y, true = planted(400, 500, 10)
    kept = set(featsift.GeneticSelector(Ridge(), max_evaluations=4000).fit(X, y).selected_)
    assert true <= kept
    assert len(kept) <= 13


@every_method
def test_size_cap_holds_from_the_first_population(method):
    X, y, _ = planted(60, 3000, 3)
    settings = {"n_features_to_select": 300, "max_evaluations": 20, "cv": 2, "keep": [7]}
    search = method(Ridge(), **settings).fit(X, y)
    sizes = {int(point.support.sum()) for point in search.history_}
    assert search.support_.sum() == max(sizes) == 300
    assert len(sizes) == 1 or method is NSGA2Selector
    assert all(point.support[7] for point in search.history_)


@every_method
def test_noise_on_two_columns_never_gives_an_empty_subset(method):
    X, y = np.split(np.random.default_rng(0).normal(size=(40, 3)), [2], axis=1)
    search = method(Ridge(), population_size=2).fit(X, y)
    assert sorted(point.n_features for point in search.history_) == [1, 1, 2]


@every_method
def test_iterations_bound_the_search_and_seeds_fix_it(method):
    X, y, _ = planted(60, 40, 3)
    settings = {"n_features_to_select": 5, "population_size": 6, "n_iterations": 4}
    runs = [method(Ridge(), random_state=seed, **settings).fit(X, y) for seed in (0, 0, 1)]
    first, same, other = ([point.support.tolist() for point in run.history_] for run in runs)
    assert first == same != other
    assert 6 * 4 < len(first) <= 6 * 5


def test_bodyfat_study_runs_all_five_searches(capsys):
    study = runpy.run_path(Path(__file__).parents[3] / "examples" / "bodyfat_study.py")
    study["main"](data_file("tabular/bodyfat.csv"))
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    for name in ("GA", "SA", "ACO", "PSO", "NSGA-II"):
        assert "Abdomen" in lines[name]
        assert "Density" not in lines[name]
        assert float(lines[name].split()[2]) < 25
