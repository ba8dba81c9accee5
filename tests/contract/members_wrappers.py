"""The searches, with a model that has a fast scorer."""

from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featsift import SequentialSelector

MODEL = make_pipeline(SimpleImputer(), StandardScaler(with_mean=False), LogisticRegression())

MEMBERS = {"SequentialSelector": SequentialSelector(MODEL, cv=3)}
