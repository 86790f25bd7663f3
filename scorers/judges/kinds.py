"""The judged kinds of scorer."""

from scorers.judges.claims import ConsistencySettings, QagSettings
from scorers.judges.geval import GEvalSettings
from scorers.judges.method import JudgedSettings
from scorers.judges.pairwise import PairwiseSettings
from scorers.judges.rubric import ReferenceSettings, RubricSettings

JUDGED_KINDS: dict[str, type[JudgedSettings]] = {
    "qag": QagSettings,
    "geval": GEvalSettings,
    "rubric": RubricSettings,
    "consistency": ConsistencySettings,
    "reference": ReferenceSettings,
    "pairwise": PairwiseSettings,
}
