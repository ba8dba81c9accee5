"""The selectors that the contract is run on. A new method adds one line."""

from importlib import import_module
from pathlib import Path

import pytest
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

MEMBERS = {}
for _file in sorted(Path(__file__).parent.glob("members_*.py")):
    try:
        MEMBERS |= import_module(f"tests.contract.{_file.stem}").MEMBERS
    except (ImportError, AttributeError, SyntaxError) as error:
        print(_file, error)


def members(*parameters, task=None, weighted=False):
    """Parametrise a test's `make` over the members that have these parameters and this task.

    `make(k, **parameters)` is a new selector asked for k columns, if it can be asked.
    """

    def maker(selector):
        def make(k=2, **overrides):
            if "n_features_to_select" in selector.get_params():
                overrides["n_features_to_select"] = k
            return clone(selector).set_params(**overrides)

        return make

    chosen = [
        pytest.param(maker(selector), id=name)
        for name, selector in MEMBERS.items()
        if set(parameters) <= set(selector.get_params())
        and task in (None, *selector._tasks)
        and (not weighted or has_fit_parameter(selector, "sample_weight"))
    ]
    return pytest.mark.parametrize("make", chosen)


def kept(selector):
    return set(selector.selected_.tolist())


every = members()
sized = members("n_features_to_select")
