"""Fits the name model's network by gradient descent."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sampler.redaction.names import WINDOW

_WIDTH, _HIDDEN, _BATCH, _EPOCHS = 20, 64, 512, 7
_MISSED, _INVENTED = 0.12, 0.015
"""About how often the labelling model misses a name, and marks another word as one."""


class Examples(NamedTuple):
    words: sparse.csr_matrix
    """A row for each word, with a 1 for each vector that it sums. Texts have empty rows between."""
    centres: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    guessed: np.ndarray
    """Whether the label comes from another model, and so may be wrong."""


def fit(examples: Examples) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    shapes = {
        "vectors": ((examples.words.shape[1], _WIDTH), 0.03),
        "hidden": ((len(WINDOW) * _WIDTH, _HIDDEN), 0.12),
        "hidden_bias": ((_HIDDEN,), 0.0),
        "output": ((_HIDDEN,), 0.1),
        "bias": ((), 0.0),
    }
    weights = {k: np.array(rng.normal(0, s, shape), np.float32) for k, (shape, s) in shapes.items()}
    mean, square = ({k: np.zeros_like(w) for k, w in weights.items()} for _ in range(2))
    steps = _EPOCHS * len(examples.centres) // _BATCH
    order = np.concatenate([rng.permutation(len(examples.centres)) for _ in range(_EPOCHS)])
    for step in range(steps):
        rate = 0.006 * min((step + 1) / 200, 1 - step / steps)
        batch = order[step * _BATCH : (step + 1) * _BATCH]
        for name, gradient in _gradients(weights, examples, batch, rng).items():  # AdamW
            mean[name] += 0.1 * (gradient - mean[name])
            square[name] += 0.005 * (gradient * gradient - square[name])
            weights[name] *= 1 - 0.05 * rate
            weights[name] -= rate * mean[name] / (np.sqrt(square[name]) + 1e-5)
    return weights


def _gradients(
    weights: dict[str, np.ndarray], examples: Examples, batch: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    words = examples.words[(examples.centres[batch, None] + WINDOW - len(WINDOW) // 2).ravel()]
    words.data *= (rng.random(len(words.data), np.float32) > 0.08) / np.float32(0.92)  # Dropout.
    windows = (words @ weights["vectors"]).reshape(len(batch), -1)
    hidden = np.maximum(windows @ weights["hidden"] + weights["hidden_bias"], 0)
    chance = 0.5 + 0.5 * np.tanh((hidden @ weights["output"] + weights["bias"]) / 2)
    # A guessed label is weighed against the network's own belief, so wrong ones do little harm.
    labels = examples.labels[batch]
    for_name = chance * np.where(labels, 1 - _MISSED, _MISSED)
    against = (1 - chance) * np.where(labels, _INVENTED, 1 - _INVENTED)
    targets = np.where(examples.guessed[batch], for_name / (for_name + against), labels)
    error = np.float32((chance - targets) * examples.weights[batch] / len(batch))
    hidden_error = np.outer(error, weights["output"]) * (hidden > 0)
    return {
        "vectors": words.T @ (hidden_error @ weights["hidden"].T).reshape(-1, _WIDTH),
        "hidden": windows.T @ hidden_error,
        "hidden_bias": hidden_error.sum(axis=0),
        "output": hidden.T @ error,
        "bias": error.sum(),
    }
