"""scikit-multilearn-ng's MLkNN, and iterative-stratification's splitter."""

from benchmarks.harness import best_time


def time_mlknn(X, Y, X_new):
    from skmultilearn.adapt import MLkNN

    return best_time(lambda: MLkNN(k=10, n_jobs=-1).fit(X, Y).predict(X_new))[0]


def time_splitter(Y):
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

    splitter = MultilabelStratifiedKFold(10, shuffle=True, random_state=0)
    seconds, folds = best_time(lambda: list(splitter.split(Y, Y)))
    return seconds, folds
