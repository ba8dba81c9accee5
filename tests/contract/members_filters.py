"""The filters and embedded selectors."""

from featsift import (
    MRMR,
    ImportanceSelector,
    InformationSelector,
    MRMRImportance,
    TwoStageFilter,
    UnivariateSelector,
)

MEMBERS = {
    "UnivariateSelector": UnivariateSelector(),
    "MRMR": MRMR(),
    "MRMRImportance": MRMRImportance(),
    "TwoStageFilter": TwoStageFilter(),
    "InformationSelector": InformationSelector(),
    "ImportanceSelector": ImportanceSelector(),
}
