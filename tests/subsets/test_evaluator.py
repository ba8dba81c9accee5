"""The evaluator, its history and its workers."""

import math
import os
import threading
import time

import joblib
import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_validate
from sklearn.tree import DecisionTreeRegressor

from featsift.data.dataset import Dataset
from featsift.models import workers
from featsift.models.learner import Learner
from featsift.models.scoring import Scoring
from featsift.parallel import core_count, using_cores
from featsift.subsets import evaluator as evaluator_module
from featsift.subsets import history as history_module
from featsift.subsets.batch import Batch
from featsift.subsets.evaluator import Evaluator, OutOfTime
from featsift.subsets.fast import find_fast_scorer
from featsift.subsets.history import History
from featsift.subsets.refit import Refitter, Trial
from tests.support import basic, signal

X, _ = basic()
Y = signal(X) + np.random.default_rng(1).normal(size=200)
FOLDS = list(KFold(3).split(X))
TREE = DecisionTreeRegressor(max_depth=3, random_state=0)


def refitter_of(model, train_weight=0.0):
    learner = Learner(model, Dataset.build(X, Y), 0)
    return Refitter(learner, FOLDS, Scoring.resolve(None, learner), train_weight)


def evaluator_of(model, unit_of=range(7), train_weight=0.0, deadline=math.inf):
    refitter = refitter_of(model, train_weight)
    return Evaluator(refitter, np.array(unit_of), find_fast_scorer(refitter), deadline)


def random_masks(count, width, seed=0):
    rng = np.random.default_rng(seed)
    masks = rng.random((count, width)) < 0.5
    masks[np.arange(count), rng.integers(width, size=count)] = True
    return masks


@pytest.mark.parametrize("train_weight", [0, 0.8])
@pytest.mark.parametrize("model", [Ridge(), TREE], ids=["ridge", "tree"])
def test_scores_of_grouped_units_are_cross_validation_scores(model, train_weight):
    unit_of, masks = np.array([0, -1, 1, 2, 0, 3, 2]), random_masks(4, 4)
    scores = evaluator_of(model, unit_of, train_weight).score(masks)
    for mask, score in zip(masks, scores, strict=True):
        columns = np.isin(unit_of, np.flatnonzero(mask))
        result = cross_validate(model, X[:, columns], Y, cv=FOLDS, return_train_score=True)
        mixed = train_weight * result["train_score"] + (1 - train_weight) * result["test_score"]
        assert score == pytest.approx(mixed.mean())


def test_a_subset_is_scored_once_however_it_is_written():
    evaluator, masks = evaluator_of(Ridge()), random_masks(300, 7)
    scores = evaluator.score(masks)
    assert evaluator.history.n_scored == len(np.unique(masks, axis=0))
    again = evaluator.score(Batch.of_masks(masks, base=masks[5]))
    assert (again == scores).all()
    assert evaluator.history.n_scored == len(np.unique(masks, axis=0))
    assert len(evaluator.unseen(masks)) == 0


def test_empty_subset_is_refused():
    with pytest.raises(ValueError, match="empty"):
        evaluator_of(Ridge()).score(np.zeros((1, 7), bool))


def test_cache_and_log_are_bounded(monkeypatch):
    monkeypatch.setattr(evaluator_module, "_MAX_CACHED", 16)
    monkeypatch.setattr(history_module, "_MAX_LOGGED", 40)
    evaluator, reference = evaluator_of(Ridge()), evaluator_of(Ridge())
    for seed in range(60):
        masks = random_masks(30, 7, seed)
        assert evaluator.score(masks) == pytest.approx(reference.score(masks))
        assert len(evaluator._cache) <= 16 + 30
    log = evaluator.history.log()
    assert 20 <= len(log) <= 40 < evaluator.history.n_scored / 10
    assert len({*np.diff([point.evaluation for point in log])}) == 1
    assert log[-1].score == pytest.approx(reference.score(log[-1].support[None])[0])


def test_history_agrees_with_a_plain_list():
    rng, history = np.random.default_rng(0), History(np.arange(6))
    masks, fold_scores = random_masks(60, 6), rng.normal(size=(60, 3))
    for rows in np.split(np.arange(60), [1, 20, 22]):
        history.add(Batch.of_masks(masks[rows]), fold_scores[rows])
    scores, sizes = fold_scores.mean(axis=1), masks.sum(axis=1)
    assert [point.support.tolist() for point in history.log()] == masks.tolist()
    assert [point.n_features for point in history.path()] == sorted(set(sizes))
    for point in history.path():
        best = np.where(sizes == point.n_features, scores, -np.inf).argmax()
        assert (point.evaluation, point.std) == (best, fold_scores[best].std())
        assert (point.support == masks[best]).all()
    assert history.merits() == pytest.approx([scores[c].max() - scores[~c].max() for c in masks.T])


def test_spent_budget_still_scores_one_subset():
    evaluator = evaluator_of(TREE, deadline=time.monotonic())
    with pytest.raises(OutOfTime):
        evaluator.score(np.eye(7, dtype=bool))
    assert evaluator.history.n_scored == 1


def test_worker_processes_give_the_same_scores_on_one_core_each(monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_WORTH_PROCESSES", 0)
    monkeypatch.setattr(workers, "_SECONDS_WORTH_A_CALL", 0)
    trials = [Trial(fold, np.array([column])) for fold in range(3) for column in range(4)]

    refitter = refitter_of(TREE)

    def attempt(trial):
        return refitter.score(refitter.fit(trial), trial), os.getpid(), core_count()

    def run(n_jobs):
        with using_cores(n_jobs):
            return list(workers.Workers().map(attempt, trials))

    serial, spread = run(1), run(2)
    assert [score for score, *_ in spread] == [score for score, *_ in serial]
    assert {result[1:] for result in serial} == {(os.getpid(), 1)}
    assert spread[-1][1] != os.getpid()
    assert spread[-1][2] == 1


@pytest.mark.parametrize(("model", "in_threads"), [(TREE, True), (Ridge(), False)])
def test_a_short_search_with_a_tree_gets_threads_and_waits_for_no_process(
    model, in_threads, monkeypatch
):
    monkeypatch.setattr(workers, "active_children", list)
    monkeypatch.setattr(workers.Workers, "_seconds_of_all", 0.0)
    monkeypatch.setattr(workers.Workers, "_seconds_per_job", 0.01)
    pool = workers.Workers.for_fits(refitter_of(model).learner)
    with using_cores(2):
        places = list(pool.map(lambda _: (os.getpid(), threading.get_ident()), range(20)))
    assert {process for process, _ in places} == {os.getpid()}
    assert (places[-1][1] != threading.get_ident()) == in_threads


def test_callers_backend_is_used_from_the_first_job():
    with using_cores(2), joblib.parallel_config(backend="threading"):
        threads = set(workers.Workers().map(lambda _: threading.get_ident(), range(4)))
    assert threading.get_ident() not in threads


@pytest.mark.parametrize(("cores", "expected"), [(1, 1), (2, -1)])
def test_a_models_own_threads_yield_to_ours(cores, expected):
    learner = Learner(RandomForestClassifier(n_jobs=-1), Dataset.build(X, Y > 0), 0)
    with using_cores(cores):
        assert learner.new_model(200).n_jobs == expected
