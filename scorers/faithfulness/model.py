"""From measures of claims to the risk that an answer is unfaithful."""

from math import exp, log

import msgspec
import numpy as np

from scorers.faithfulness.support import Measures
from scorers.text.lexicon import WEIGHTS

MODEL_FILE = WEIGHTS / "faithfulness.json"


class Weights(msgspec.Struct):
    claim: dict[str, float]
    """By measure, for a claim's own risk. The riskiest claims weigh most."""
    average: dict[str, float]
    """By measure, for its mean over the answer."""
    count: float
    """For the log of the number of claims."""
    bias: float


class Model:
    def __init__(self, weights: Weights) -> None:
        tables = weights.claim, weights.average
        self._linear = np.array([[table[name] for table in tables] for name in Measures._fields])
        self._count, self._bias = weights.count, weights.bias

    def risks(self, claims: list[Measures]) -> tuple[float, list[float]]:
        """The answer's log-odds, where above 0 fails, and each claim's share in them."""
        own, average = (np.array(claims, float) @ self._linear).T.tolist()
        pooled = log(sum(map(exp, own))) + sum(average) / len(claims)
        return pooled + self._count * log(len(claims)) + self._bias, own


def load_model() -> Model:
    return Model(msgspec.json.decode(MODEL_FILE.read_bytes(), type=Weights))
