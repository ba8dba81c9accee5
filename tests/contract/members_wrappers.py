"""The searches, with a model that has a fast scorer."""

from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsift

MODEL = make_pipeline(SimpleImputer(), StandardScaler(with_mean=False), LogisticRegression())
SMALL = {"cv": 2, "max_evaluations": 120, "population_size": 12}

MEMBERS = {
    "SequentialSelector": featsift.SequentialSelector(MODEL, cv=2),
    "GeneticSelector": featsift.GeneticSelector(MODEL, **SMALL),
    "AnnealingSelector": featsift.AnnealingSelector(MODEL, **SMALL),
    "AntColonySelector": featsift.AntColonySelector(MODEL, **SMALL),
    "ParticleSwarmSelector": featsift.ParticleSwarmSelector(MODEL, **SMALL),
    "NSGA2Selector": featsift.NSGA2Selector(MODEL, **SMALL),
}
