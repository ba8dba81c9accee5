"""The peers of the recursive selectors. Each function returns CPU seconds and chosen columns."""

import time
import warnings

import numpy as np

warnings.simplefilter("ignore")


def _timed(selector, *data, **options):
    start = time.process_time()
    selector.fit(*data, **options)
    return time.process_time() - start, np.flatnonzero(selector.support_).tolist()


def hypetune(name, model, step, train, validation):
    import shaphypetune

    selector = getattr(shaphypetune, name)(model, step=step, verbose=0)
    return _timed(selector, *train, eval_set=[validation])


def hypetune_search(model, step, space, n_trials, seed, train, validation):
    from shaphypetune import BoostRFE

    selector = BoostRFE(
        model, step=step, param_grid=space, n_iter=n_trials, sampling_seed=seed, verbose=0
    )
    return *_timed(selector, *train, eval_set=[validation]), selector.best_params_


def rfecv(model, scoring, folds, X, y):
    from sklearn.feature_selection import RFECV

    return _timed(RFECV(model, cv=folds, scoring=scoring), X, y)


def boruta(model, X, y):
    from boruta import BorutaPy

    return _timed(BorutaPy(model, n_estimators=model.n_estimators, random_state=0), X, y)
