"""The parts of a stage, each against its definition."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse, special, stats
from sklearn.linear_model import Ridge
from sklearn.preprocessing import minmax_scale

from featsift.data.dataset import Dataset
from featsift.models.splits import make_folds
from featsift.selectors.candidates import Candidates
from featsift.selectors.pggfe import graph as graphs
from featsift.selectors.pggfe import worth as worths
from featsift.selectors.pggfe.confidence import rate_features
from featsift.selectors.pggfe.evolution import Fitness, evolve_mask
from featsift.selectors.pggfe.sample import take_sample
from featsift.selectors.pggfe.training import Trained

D = 14


def sample_of(X, Y):
    data = Dataset.build(X, Y)
    candidates = Candidates(np.arange(X.shape[1]), np.zeros(X.shape[1], bool), None)
    return take_sample(data, candidates, make_folds(5, data, 0), np.random.default_rng(0))[0]


def graph_of(X, Y):
    return graphs.build_graph(sample_of(X, Y), np.arange(X.shape[0]), np.random.default_rng(0))


def worth_of(trained):
    return worths.combined_worth(trained, np.zeros(D), 0)


def correlated_table(seed):
    rng = np.random.default_rng(seed)
    X = np.repeat(rng.normal(size=(300, D // 2)), 2, axis=1) + rng.normal(0, 0.3, (300, D))
    X = np.maximum(X - 1.8, 0) if seed % 2 else X
    return X, np.column_stack([X[:, 0] > 0, X[:, 4] > 0, X[:, 0] <= 0])


def made_up_training(seed):
    rng = np.random.default_rng(seed)
    embeddings = rng.normal(size=(D + 5, 4))
    return Trained(embeddings[:D], embeddings[D:], rng.uniform(0.3, 1.5, D), rng.random(D), 1.0)


@pytest.mark.parametrize("seed", [0, 1], ids=["dense", "sparse"])
def test_edges_are_the_strongest_squared_correlations(seed):
    X, Y = correlated_table(seed)
    graph = graph_of(X, Y)
    squared = np.corrcoef(np.hstack([X, Y]).T) ** 2
    among = squared[:D, :D] - np.eye(D)
    is_near = among >= np.sort(among, axis=1)[:, [-8]]
    assert graph.feature_feature.toarray() == pytest.approx(among * (is_near | is_near.T), abs=1e-4)
    assert graph.feature_label.toarray()[:, :3] == pytest.approx(squared[:D, D:], abs=1e-4)
    assert np.array_equal(graph.instance_label.toarray()[:, :3], Y)


def test_wide_tables_find_neighbours_among_features_of_one_label(monkeypatch):
    monkeypatch.setattr(graphs, "_WINDOW", 10)
    rng = np.random.default_rng(0)
    factors, factor_of = rng.normal(size=(400, 4)), rng.permutation(np.arange(40) % 4)
    X = factors[:, factor_of] + rng.normal(0, 0.3, (400, 40))
    starts, ends = graph_of(X, factors > 0).feature_feature.nonzero()
    assert len(starts) >= 40 * 8
    assert np.array_equal(factor_of[starts], factor_of[ends])


def test_gamma_zero_is_the_published_formula():
    graph, trained = graph_of(*correlated_table(0)), made_up_training(0)

    def cosine(a, b):
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    h, edges = trained.features, graph.feature_feature.toarray()
    agreement = [np.mean([cosine(h[i], other) for other in h[edges[i] > 0]]) for i in range(D)]
    uncertainty = [np.var([cosine(h[i], label) for label in trained.labels]) for i in range(D)]
    expected = special.expit(1.5 * stats.zscore(agreement) - 0.7 * stats.zscore(uncertainty))
    assert rate_features(trained, graph, worth_of(trained), 1.5, 0.7, 0).values == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("seed", range(6))
def test_evolution_finds_the_best_mask(seed):
    graph, trained = graph_of(*correlated_table(0)), made_up_training(seed)
    worth = worth_of(trained)
    fitness = Fitness.of(
        trained, graph, worth, rate_features(trained, graph, worth, 1, 1, 1), 0.5, 0.5
    )
    choices = [chosen for size in (3, 4, 5) for chosen in combinations(range(1, D), size)]
    masks = np.array([np.isin(np.arange(D), chosen) for chosen in choices])
    found = evolve_mask(fitness, np.arange(D) > 0, (3, 5), 0.3, 50, 100, np.random.default_rng(0))
    assert np.array_equal(found, masks[fitness(masks).argmin()])


def test_fitness_has_three_terms():
    graph, trained = graph_of(*correlated_table(0)), made_up_training(0)
    worth = worth_of(trained)
    confidence = rate_features(trained, graph, worth, 1, 1, 1)
    masks = np.array([np.isin(np.arange(D), chosen) for chosen in ([], [0], [1], [0, 1])])
    loss = Fitness.of(trained, graph, worth, confidence, 0, 0)(masks)
    assert loss[0] == 0
    assert loss[3] > loss[1] + loss[2] + 0.01  # Columns 0 and 1 stand in for each other.
    kept = Fitness.of(trained, graph, worth, confidence, 0, 1)(masks) - loss
    assert kept == pytest.approx(1 - masks.mean(axis=1))
    disturbed = Fitness.of(trained, graph, worth, confidence, 1, 0)(masks) - loss
    shaken = np.abs(sparse.csc_array(confidence.influence)[:, [0]]).sum()
    assert disturbed[1] == pytest.approx((confidence.values[0] + shaken) / D)


@pytest.mark.parametrize("seed", [0, 1], ids=["dense", "sparse"])
@pytest.mark.parametrize("is_joint", [True, False])
def test_linear_worth_is_the_loss_of_refitting_without_the_feature(seed, is_joint, monkeypatch):
    monkeypatch.setattr(worths, "_MAX_JOINT", D if is_joint else 2)
    X, Y = correlated_table(seed)
    points, sample = minmax_scale(X), sample_of(sparse.csr_array(X) if seed else X, Y)
    ridge = worths.Ridge(sample, np.arange(len(X)), np.random.default_rng(0))
    ridge.worth(sample)
    is_kept = np.arange(D) != 3
    ridge.keep(is_kept)
    penalty = worths.PENALTY * (points if is_joint else points[:, is_kept]).var(axis=0).mean()

    def loss(columns):
        model = Ridge(alpha=penalty * len(X)).fit(points[:, columns], Y)
        errors = model.predict(points[:, columns]) - Y
        return (errors**2).sum() / len(X) + penalty * (model.coef_**2).sum()

    kept = np.flatnonzero(is_kept)
    expected = [
        loss(kept[kept != j]) - loss(kept) if is_joint else Y.var(axis=0).sum() - loss([j])
        for j in kept
    ]
    assert ridge.worth(sample.keep_units(is_kept)) == pytest.approx(expected, rel=2e-3, abs=1e-7)
