"""Gaussian mixtures as plain numbers: fitted with scikit-learn, scored with NumPy."""

import warnings
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.arrays import Floats, log_sum
from models.result import Frozen

Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Positive = Annotated[float, Field(ge=1e-9, le=1e6)]
MOST_COMPONENTS = 64
MOST_SAMPLES = 20_000
"""More add nothing to a few Gaussians in two dimensions, so training time stays linear."""


def require_shape(values: object, shape: tuple[int, ...], name: str) -> None:
    if np.array(values, dtype=object).shape != shape:
        raise ValueError(f"{name} must have the shape {shape}")


class Mixture(Frozen):
    weights: list[Positive] = Field(min_length=1, max_length=MOST_COMPONENTS)
    means: list[list[Number]] = Field(min_length=1)
    covariances: list[list[list[Number]]]

    @property
    def dimensions(self) -> int:
        return len(self.means[0])

    @model_validator(mode="after")
    def _check(self) -> Self:
        count, dimensions = len(self.weights), self.dimensions
        if dimensions not in (1, 2):
            raise ValueError("a mixture has one or two dimensions")
        require_shape(self.means, (count, dimensions), "means")
        require_shape(self.covariances, (count, dimensions, dimensions), "covariances")
        covariances = np.array(self.covariances)
        if not np.allclose(covariances, covariances.mT) or np.linalg.eigvalsh(covariances).min() < 1e-9:
            raise ValueError("covariances must be symmetric and positive definite")
        if abs(sum(self.weights) - 1) > 1e-3:
            raise ValueError("weights must add up to 1")
        return self

    @classmethod
    def fit(cls, samples: Floats, *, components: int, covariance: Literal["diag", "full"] = "full") -> "Mixture":
        """By EM, from (samples, dimensions). The same samples give the same mixture."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        if len(samples) > MOST_SAMPLES:
            samples = np.random.default_rng(0).permutation(samples)[:MOST_SAMPLES]
        fitted = GaussianMixture(components, covariance_type=covariance, reg_covar=1e-3, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted.fit(samples.astype(np.float64))
        matrices = fitted.covariances_ if covariance == "full" else [np.diag(row) for row in fitted.covariances_]
        weights = np.maximum(fitted.weights_, 1e-6)
        return cls(weights=rounded(weights), means=rounded(fitted.means_), covariances=rounded(np.array(matrices)))

    def log_density(self, points: Floats) -> Floats:
        """(..., dimensions) to (...)."""
        covariances = np.array(self.covariances)
        flat = points.reshape(-1, self.dimensions).T
        apart = flat - np.array(self.means)[:, :, None]
        squares = (np.linalg.inv(covariances) @ apart * apart).sum(axis=1)
        scales = np.log(self.weights) - 0.5 * np.linalg.slogdet(2 * np.pi * covariances)[1]
        return log_sum(scales[:, None] - 0.5 * squares, axis=0).reshape(points.shape[:-1])

    def independent(self) -> "Mixture":
        """The product of a two-dimensional mixture's marginals: the same sound and motion, unrelated."""
        pairs = [(i, j) for i in range(len(self.weights)) for j in range(len(self.weights))]
        return Mixture(
            weights=[max(1e-9, self.weights[i] * self.weights[j]) for i, j in pairs],
            means=[[self.means[i][0], self.means[j][1]] for i, j in pairs],
            covariances=[[[self.covariances[i][0][0], 0], [0, self.covariances[j][1][1]]] for i, j in pairs],
        )


def rounded(values: Floats, digits: int = 7) -> Any:
    """Nested lists for a model file."""
    return np.round(values.astype(np.float64), digits).tolist()
