"""Whether the subset searches find the right subsets.

python -m benchmarks.wrappers_quality [greedy] [floating] [optimum] [random] [size]
"""

import sys

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsift
from benchmarks.harness import print_table
from benchmarks.wrappers import PEERS, five_folds, planted, table
from featsift.selectors.wrappers.metaheuristic import Metaheuristic

SINGLE_COST = [
    featsift.GeneticSelector,
    featsift.AnnealingSelector,
    featsift.AntColonySelector,
    featsift.ParticleSwarmSelector,
]


def sequential_cases(n_seeds=4):
    """Per model: strongly related columns without ties, on which greedy steps can go wrong."""
    converged = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    models = {
        "Ridge": (Ridge(), "r2"),
        "Logistic": (make_pipeline(StandardScaler(), converged), "neg_log_loss"),
        "kNN": (KNeighborsClassifier(9, weights="distance"), "roc_auc"),
    }
    for name, (model, scoring) in models.items():
        cases = []
        for seed in range(n_seeds):
            rng = np.random.default_rng(seed)
            X = rng.normal(size=(200, 5)) @ rng.normal(size=(5, 12)) + rng.normal(size=(200, 12))
            y = X @ rng.normal(size=12) + 3 * rng.normal(size=200)
            y = y if name == "Ridge" else y > 0
            cases += [
                (model, X, y, 5, forward, five_folds(X), scoring) for forward in (True, False)
            ]
        yield name, cases


def fit_case(model, X, y, k, forward, folds, scoring, prefix=""):
    strategy = prefix + ("forward" if forward else "backward")
    settings = {"n_features_to_select": k, "cv": folds, "scoring": scoring}
    return featsift.SequentialSelector(model, strategy=strategy, **settings).fit(X, y)


def greedy():
    from benchmarks.peers.wrappers import scikit_learn

    def row(name, cases):
        same = [sorted(fit_case(*c).selected_) == scikit_learn(*c, n_jobs=1)[1] for c in cases]
        return name, f"{sum(same)} of {len(same)}"

    header = ["Forward and backward", "The same columns as scikit-learn"]
    print_table(header, (row(*item) for item in sequential_cases()))


def floating():
    def lead(case, theirs):
        model, X, y, _, _, folds, scoring = case
        subsets = np.flatnonzero(fit_case(*case, prefix="floating_").support_), theirs
        scores = [cross_val_score(model, X[:, s], y, cv=folds, scoring=scoring) for s in subsets]
        return np.sign(np.round(scores[0].mean() - scores[1].mean(), 9))

    def row(name, cases):
        leads = list(map(lead, cases, PEERS.call("mlxtend_floating", cases)))
        return name, *(leads.count(sign) for sign in (1, 0, -1))

    header = ["Floating, against mlxtend", "Better", "Equal", "Worse"]
    print_table(header, (row(*item) for item in sequential_cases(10)))


def optimum():
    X, y = table("bodyfat", "BodyFat", "Density")
    seeds = range(20)
    exhaustive = featsift.SequentialSelector(Ridge(), strategy="exhaustive")
    paths = [exhaustive.set_params(random_state=seed).fit(X, y).path_ for seed in seeds]

    def finds_optimum(method, k, seed, budget):
        search = method(Ridge(), n_features_to_select=k, random_state=seed, max_evaluations=budget)
        return (search.fit(X, y).support_ == paths[seed][k - 1].support).all()

    def finds_front(seed, budget):
        path = paths[seed]
        front = [p for i, p in enumerate(path) if all(p.score > q.score for q in path[:i])]
        search = featsift.NSGA2Selector(Ridge(), random_state=seed, max_evaluations=budget)
        found = search.fit(X, y).pareto_front_
        return [p.support.tolist() for p in found] == [p.support.tolist() for p in front]

    def rows():
        for method in SINGLE_COST:
            for k in (4, 6):
                hits = [sum(finds_optimum(method, k, s, b) for s in seeds) for b in (None, 300)]
                yield f"{method.__name__}, k = {k}", hits[0], f"{hits[1]} with 300"
        hits = [sum(finds_front(seed, budget) for seed in seeds) for budget in (None, 1000)]
        yield "NSGA2Selector, the whole front", hits[0], f"{hits[1]} with 1,000"

    print_table(["Bodyfat, Ridge: seeds of 20 that find the optimum", "Default", "Fewer"], rows())


class RandomSearch(Metaheuristic):
    """Distinct subsets of the size asked for, all equally likely."""

    def _weights(self, space):
        return np.ones(space.n_free)

    def _explore(self, space, population_size):
        for _ in space.iterations():
            space.score(space.draw(self._weights(space), np.full(100, space.high)))


class GuidedRandomSearch(RandomSearch):
    """Draws from the metaheuristics' own prior, to show that their lead is not the prior's."""

    def _weights(self, space):
        return space.prior


def random():
    knn = make_pipeline(StandardScaler(), KNeighborsClassifier())
    X, y, true = planted(500, 500, 10)
    problems = {
        "10 among 500, Ridge, R^2": (Ridge(), X, y, "r2"),
        "sonar, kNN, AUC": (knn, *table("sonar", "Class"), "roc_auc"),
        "ionosphere, kNN, AUC": (knn, *table("ionosphere", "class"), "roc_auc"),
    }

    def column(model, X, y, scoring):
        def fit(method, **budget):
            settings = {"n_features_to_select": 10, "scoring": scoring, **budget}
            return [method(model, random_state=seed, **settings).fit(X, y) for seed in range(5)]

        fits = [fit(method) for method in [*SINGLE_COST, featsift.NSGA2Selector]]
        (budget,) = {search.n_evaluations_ for searches in fits for search in searches}
        fits += [fit(kind, max_evaluations=budget) for kind in (RandomSearch, GuidedRandomSearch)]
        scores = np.array([[search.search_score_ for search in searches] for searches in fits])
        for searches, own in zip(fits, scores, strict=True):
            notes = (
                [] if isinstance(searches[0], RandomSearch) else [f"{sum(own > scores[-2])} wins"]
            )
            if X.shape[1] == 500:
                notes.append(f"{np.mean([s.support_[true].sum() for s in searches]):.1f} true")
            yield f"{own.mean():.3f}" + f" ({', '.join(notes)})" * bool(notes)
        yield f"{budget:,}"

    names = ["GA", "Annealing", "Ant colony", "Swarm", "NSGA-II", "Random", "Random, guided"]
    columns = [list(column(*problem)) for problem in problems.values()]
    print_table(["k = 10, 5 seeds", *problems], zip([*names, "Subsets"], *columns, strict=True))


def size():
    def row(n_rows, n_columns, n_true):
        found = []
        for seed in range(100, 105):
            X, y, true = planted(n_rows + 3000, n_columns, n_true, seed)
            search = featsift.NSGA2Selector(Ridge()).fit(X[:n_rows], y[:n_rows])
            model = Ridge().fit(search.transform(X[:n_rows]), y[:n_rows])
            score = model.score(search.transform(X[n_rows:]), y[n_rows:])
            found.append((search.support_[true].sum(), search.support_.sum(), score))
        n_found, n_kept, score = np.mean(found, axis=0)
        title = f"{n_true} true among {n_columns}, {n_rows} rows"
        return title, f"{n_found:.1f}", f"{n_kept - n_found:.1f}", f"{score:.3f}"

    shapes = [(500, 500, 10), (2000, 100, 15), (400, 60, 60)]
    header = ["NSGA-II at 'auto', 5 seeds", "True kept", "Noise kept", "R^2 on unseen rows"]
    print_table(header, (row(*shape) for shape in shapes))


if __name__ == "__main__":
    for check in (greedy, floating, optimum, random, size):
        if check.__name__ in sys.argv or len(sys.argv) == 1:
            check()
