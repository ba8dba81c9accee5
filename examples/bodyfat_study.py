"""The body-fat study of Heris (Yarpiz YPML122, 2015), and the test that it leaves to the reader.

Five searches choose among 13 measurements with the published network, error and budgets. Their
subsets are then scored on rows that no search saw. Run it on the Penrose body-fat table:

    python examples/bodyfat_study.py $FEATSIFT_DATA/tabular/bodyfat.csv
"""

import sys

import numpy as np
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import ShuffleSplit, train_test_split

import featsift

NETWORK = featsift.LMNetworkRegressor(
    n_hidden=10, max_epochs=50, validation_fraction=0.15, patience=6
)
N_REFITS = 10


def published_searches():
    """Each minimises 0.8 * training error + 0.2 * test error, over random 70/30 splits."""

    def settings(n_splits=3, **own):
        cv = ShuffleSplit(n_splits, test_size=0.3, random_state=0)
        return {"cv": cv, "scoring": "neg_mean_squared_error", "train_weight": 0.8, **own}

    four = settings(n_features_to_select=4, n_iterations=20)
    return {
        "GA": featsift.GeneticSelector(
            NETWORK, size_penalty=0.5, **settings(population_size=10, n_iterations=10)
        ),
        "SA": featsift.AnnealingSelector(
            NETWORK, population_size=5, temperature=10, cooling=0.99, **four
        ),
        "ACO": featsift.AntColonySelector(NETWORK, population_size=10, evaporation=0.05, **four),
        "PSO": featsift.ParticleSwarmSelector(
            NETWORK, population_size=20, inertia=0.7298, max_speed=0.1, **four
        ),
        "NSGA-II": featsift.NSGA2Selector(
            NETWORK, **settings(5, population_size=25, n_iterations=20)
        ),
    }


def main(path):
    X, y = featsift.read_table(path, target="BodyFat")
    # Body fat is computed from density, so that column would give the answer away.
    names = np.array([name for name in X.columns if name != "Density"])
    X, y = X[names.tolist()].to_numpy().astype(float), np.asarray(y)
    X_search, X_unseen, y_search, y_unseen = train_test_split(X, y, test_size=0.25, random_state=0)

    def report(title, support, own_error=np.nan):
        networks = (
            featsift.LMNetworkRegressor(**NETWORK.get_params() | {"random_state": seed})
            for seed in range(N_REFITS)
        )
        predictions = (
            network.fit(X_search[:, support], y_search).predict(X_unseen[:, support])
            for network in networks
        )
        error = np.mean([mean_squared_error(y_unseen, values) for values in predictions])
        own = "" if np.isnan(own_error) else f"{own_error:.1f}"
        columns = "all" if support.all() else ", ".join(names[support])
        print(f"{title:<12}{own:>12}{error:>12.1f}  {columns}")

    print(f"Mean squared error. The search's own is optimistic; {len(y_unseen)} rows were unseen.")
    print(f"{'Search':<12}{'its own':>12}{'unseen':>12}  columns")
    report("None", np.ones(len(names), dtype=bool))
    for title, search in published_searches().items():
        search.fit(X_search, y_search)
        report(title, search.support_, -search.search_score_)
        for point in getattr(search, "pareto_front_", []):
            report(f"  front, {point.n_features}", point.support, -point.score)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
