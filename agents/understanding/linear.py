"""A linear classifier over named features and a sentence vector. scikit-learn is loaded only to fit it."""

# pyright: reportUnknownMemberType=false, reportUnknownVariableType=false, reportUnknownArgumentType=false

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

# Turns the margins of a support-vector machine into usable probabilities.
_SHARPNESS = 4.5


@dataclass
class Linear:
    labels: list[str]
    features: dict[str, int]
    # One row for each feature, then for each dimension of the vector, then the bias.
    weights: Vectors

    @classmethod
    def fit(cls, rows: Sequence[Collection[str]], labels: Sequence[str], vectors: Vectors | None = None) -> Self:
        from scipy import sparse
        from sklearn.svm import LinearSVC

        counts = Counter(name for row in rows for name in row)
        features = {name: index for index, name in enumerate(sorted(n for n, count in counts.items() if count > 1))}
        # Sorted, since a set's order changes from run to run, and the fit would with it.
        columns = [sorted(features[name] for name in row if name in features) for row in rows]
        values = np.concatenate(
            [np.full(len(known), len(row) ** -0.5) for known, row in zip(columns, rows, strict=True)]
        )
        ends = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        matrix = sparse.csr_matrix((values, np.concatenate(columns), ends), shape=(len(rows), len(features)))
        if vectors is not None:
            matrix = sparse.hstack([matrix, sparse.csr_matrix(vectors)], format="csr")
        model: Any = LinearSVC(C=1, tol=0.05, random_state=0).fit(matrix, labels)
        weights = np.vstack([model.coef_.T, model.intercept_])
        if weights.shape[1] == 1:
            weights = np.hstack([-weights, weights]) / 2
        return cls([str(label) for label in model.classes_], features, weights.astype(np.float32))

    def chances(self, row: Collection[str], vector: Vectors | None = None) -> dict[str, float]:
        """The probability of each label, likeliest first."""
        known = [self.features[name] for name in row if name in self.features]
        scores = self.weights[known].sum(axis=0) * len(row) ** -0.5 + self.weights[-1]
        if vector is not None:
            scores = scores + vector @ self.weights[len(self.features) : -1]
        odds = np.exp(_SHARPNESS * (scores - scores.max()))
        return {self.labels[index]: float(odds[index] / odds.sum()) for index in np.argsort(-odds)}

    def save(self, path: Path) -> None:
        names = np.frombuffer("\n".join(self.features).encode(), dtype=np.uint8)
        np.savez(path, labels=self.labels, features=names, weights=self.weights)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            names = stored["features"].tobytes().decode().split("\n")
            return cls(stored["labels"].tolist(), {name: index for index, name in enumerate(names)}, stored["weights"])
