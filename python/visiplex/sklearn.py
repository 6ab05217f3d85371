"""Graph measures as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import import_extra
from visiplex.describe.study import MULTIPLEX_MEASURES, features
from visiplex.series.rule import Kind, rule_of

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402


class VisibilityFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each time series into the measures of `visiplex.features`.

    X is samples × time, or samples × series × time, which adds the multiplex measures. NaN is a
    missing value, so shorter series can be padded with it. A measure that is not defined for a
    sample, as on a constant series, becomes `fill_value`.
    """

    def __init__(
        self,
        kind: Kind = "natural",
        *,
        penetrable: int = 0,
        max_span: int | None = None,
        fill_value: float = 0.0,
    ) -> None:
        self.kind = kind
        self.penetrable = penetrable
        self.max_span = max_span
        self.fill_value = fill_value

    def fit(self, X: Any, y: Any = None) -> Self:
        """Only note the shape of X: there is nothing to learn."""
        rule_of(self.kind, self.penetrable, self.max_span)
        samples = self._validate(X, reset=True)
        self.multivariate_ = samples.ndim == 3 and samples.shape[1] > 1
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        samples = self._validate(X, reset=False)
        frame = features(
            samples, axis=1, kind=self.kind, penetrable=self.penetrable, max_span=self.max_span
        )
        values = np.column_stack([frame[name].to_numpy() for name in self.get_feature_names_out()])
        return np.where(np.isnan(values), self.fill_value, values)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([*_core.MEASURES, *MULTIPLEX_MEASURES * self.multivariate_], dtype=object)

    def _validate(self, X: Any, reset: bool) -> NDArray[Any]:
        return np.asarray(
            validate_data(self, X, reset=reset, allow_nd=True, ensure_all_finite="allow-nan")
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags
