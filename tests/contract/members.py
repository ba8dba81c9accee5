"""The selectors that the contract is run on. A new method adds one line."""

import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

import featsift

LINEAR = make_pipeline(SimpleImputer(), StandardScaler(with_mean=False), LogisticRegression())
FEW_TREES = {"n_estimators": 10, "learning_rate": 0.4}
TREES = LGBMClassifier(
    **FEW_TREES, num_leaves=6, reg_lambda=1, min_child_samples=5, n_jobs=1, verbose=-1
)
SHORT_SEARCH = {"cv": 2, "max_evaluations": 120, "population_size": 12}

MEMBERS = [
    featsift.AutoSelector(cv=2),
    featsift.PGGFE(),
    featsift.MLACO(),
    featsift.JointSparseSelector(),
    featsift.UnivariateSelector(),
    featsift.MRMR(),
    featsift.MRMRImportance(),
    featsift.TwoStageFilter(),
    featsift.InformationSelector(),
    featsift.ImportanceSelector(),
    featsift.SequentialSelector(LINEAR, cv=2),
    featsift.GeneticSelector(LINEAR, **SHORT_SEARCH),
    featsift.AnnealingSelector(LINEAR, **SHORT_SEARCH),
    featsift.AntColonySelector(LINEAR, **SHORT_SEARCH),
    featsift.ParticleSwarmSelector(LINEAR, **SHORT_SEARCH),
    featsift.NSGA2Selector(LINEAR, **SHORT_SEARCH),
    featsift.RecursiveElimination(TREES, cv=2),
    featsift.RecursiveAddition(TREES, cv=2),
    featsift.Boruta(TREES),
    featsift.TunedSelector(featsift.RecursiveElimination(cv=2), FEW_TREES | {"num_leaves": [4, 6]}),
    featsift.StabilitySelector(featsift.UnivariateSelector(n_features_to_select=2), n_resamples=6),
]


def members(*parameters, task=None, weighted=False):
    """Parametrise a test's `make` over the members that have these parameters and this task.

    `make(k, **parameters)` is a new selector asked for k columns, if it can be asked.
    """

    def maker(selector):
        def make(k=2, **overrides):
            if "n_features_to_select" in selector.get_params():
                overrides["n_features_to_select"] = k
            elif "selector__n_features_to_select" in selector.get_params():
                overrides["selector__n_features_to_select"] = k
            return clone(selector).set_params(**overrides)

        return make

    chosen = [
        pytest.param(maker(selector), id=type(selector).__name__)
        for selector in MEMBERS
        if set(parameters) <= set(selector.get_params())
        and task in (None, *selector._tasks)
        and (not weighted or has_fit_parameter(selector, "sample_weight"))
    ]
    return pytest.mark.parametrize("make", chosen)


def kept(selector):
    return set(selector.selected_.tolist())


every = members()
sized = members("n_features_to_select")
