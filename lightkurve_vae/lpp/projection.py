"""Locality Preserving Projections (He & Niyogi 2004) as a scikit-learn transformer."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted, validate_data

from ..numerics.arrays import Floats


class LocalityPreservingProjection(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """The linear projection that keeps neighbouring samples closest together.

    Parameters
    ----------
    n_components : int
        The dimensions to keep. Data of lower rank give fewer.
    n_neighbors : int
        Two samples are joined if either is among the other's this many nearest.
    weights : {"binary", "heat"}
        The weight of a join: 1, as in the paper, or ``exp(-d**2 / (2 max d**2))``, as in
        NASA's code.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
    eigenvalues_ : ndarray of shape (n_components,)
    mean_ : ndarray of shape (n_features,)
    """

    def __init__(
        self, n_components: int = 20, n_neighbors: int = 15, weights: str = "binary"
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.weights = weights

    def fit(self, X: Any, y: Any = None) -> Self:
        """Solve X'LX v = lambda X'DX v on the neighbour graph, for the smallest lambda.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
            The samples.
        y : None
            It is ignored, as in all of scikit-learn's unsupervised transformers.
        """
        for name in ("n_components", "n_neighbors"):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < 1:
                raise ValueError(f"{name} must be a positive whole number, not {value!r}.")
        if self.weights not in ("binary", "heat"):
            raise ValueError(f"weights must be 'binary' or 'heat', not {self.weights!r}.")
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.mean_ = X.mean(axis=0)
        X = X - self.mean_
        graph = self._graph(X)
        degree = np.asarray(graph.sum(axis=1)).reshape(-1, 1)

        # Whitening by X'DX first also copes with constant features and with few samples.
        spread, axes = linalg.eigh(X.T @ (degree * X))
        kept = spread > 1e-12 * spread[-1]
        if not kept.any():
            raise ValueError("All samples are the same, so there is nothing to project.")
        whitening = axes[:, kept] / np.sqrt(spread[kept])
        white = X @ whitening
        eigenvalues, vectors = linalg.eigh(white.T @ (degree * white - graph @ white))
        self.eigenvalues_ = eigenvalues[: self.n_components]
        components = (whitening @ vectors[:, : self.n_components]).T
        self.components_ = svd_flip(None, components, u_based_decision=False)[1]
        self._n_features_out = len(components)
        return self

    def transform(self, X: Any) -> Floats:
        """Project samples.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
            The samples, with the features that were fitted.
        """
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return (X - self.mean_) @ self.components_.T

    def _graph(self, X: Floats) -> sparse.csr_matrix:
        finder = NearestNeighbors(n_neighbors=min(self.n_neighbors, len(X) - 1)).fit(X)
        graph = finder.kneighbors_graph(
            mode="distance" if self.weights == "heat" else "connectivity"
        )
        if self.weights == "heat":
            graph.data = np.exp(-0.5 * (graph.data / (graph.data.max() or 1)) ** 2)
        return graph.maximum(graph.T)
