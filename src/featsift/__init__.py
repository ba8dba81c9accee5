"""Which columns to keep, and what dropping the rest costs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from featsift import metrics as metrics
    from featsift.data.files import read_table as read_table
    from featsift.models.mlknn import MLkNN as MLkNN
    from featsift.models.stratification import IterativeStratifiedKFold as IterativeStratifiedKFold
    from featsift.selectors.pggfe import PGGFE as PGGFE

# Names load on first use, so that `featsift --help` does not wait for scikit-learn.
_HOMES = {
    "AnnealingSelector": "selectors.wrappers.annealing",
    "AntColonySelector": "selectors.wrappers.ant_colony",
    "AutoSelector": "selectors.auto",
    "Boruta": "selectors.boosted.boruta",
    "GeneticSelector": "selectors.wrappers.genetic",
    "ImportanceSelector": "selectors.filters.importance",
    "InformationSelector": "selectors.filters.information",
    "IterativeStratifiedKFold": "models.stratification",
    "JointSparseSelector": "selectors.multilabel.joint_sparse",
    "LMNetworkRegressor": "models.lm_network",
    "MLACO": "selectors.multilabel.mlaco",
    "MLkNN": "models.mlknn",
    "MRMR": "selectors.filters.mrmr",
    "MRMRImportance": "selectors.filters.mrmr_importance",
    "NSGA2Selector": "selectors.wrappers.nsga2",
    "PGGFE": "selectors.pggfe",
    "ParticleSwarmSelector": "selectors.wrappers.particle_swarm",
    "PerLabel": "models.per_label",
    "RecursiveAddition": "selectors.boosted.addition",
    "RecursiveElimination": "selectors.boosted.elimination",
    "SequentialSelector": "selectors.wrappers.sequential",
    "StabilitySelector": "selectors.stability",
    "TimeOrderedSplit": "models.time_split",
    "TunedSelector": "selectors.tuned",
    "TwoStageFilter": "selectors.filters.two_stage",
    "UnivariateSelector": "selectors.filters.univariate",
    "assess": "assessment.nested",
    "audit": "assessment.column_audit",
    "compare": "assessment.comparison",
    "load_selection": "assessment.saved",
    "read_table": "data.files",
    "save_report": "reporting",
    "save_selection": "assessment.saved",
}
_MODULES = ["metrics", "plot"]

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"featsift.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"featsift.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("featsift")
    raise AttributeError(f"module 'featsift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
