"""Graph measures as a step of a scikit-learn pipeline."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from visiplex.base.errors import InputError, import_extra
from visiplex.base.forks import fork_safe
from visiplex.describe.measures import MeasurePlan, Views, plan_of
from visiplex.describe.samples import measure_samples, sample_columns
from visiplex.series.rule import Kind

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402


class VisibilityFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each time series into the measures of `visiplex.features`.

    X is samples × time, or samples × series × time, which adds the multiplex measures. NaN and
    masked entries are missing values, so shorter series can be padded with them. A measure that is
    not defined for a sample, as on a constant series, becomes `fill_value`. `views="all"` gives
    many more columns, on which classifiers do far better.
    """

    # A pipeline that was saved without these parameters finds their defaults here.
    views: Views = None
    measures: Sequence[str] = ()

    def __init__(
        self,
        kind: Kind = "natural",
        *,
        views: Views = None,
        measures: Sequence[str] = (),
        penetrable: int = 0,
        max_span: int | None = None,
        fill_value: float = 0.0,
    ) -> None:
        self.kind = kind
        self.views = views
        self.measures = measures
        self.penetrable = penetrable
        self.max_span = max_span
        self.fill_value = fill_value

    def fit(self, X: Any, y: Any = None) -> Self:
        """Only note the shape of X: there is nothing to learn."""
        self._plan()
        self.multivariate_ = self._samples(X, reset=True).shape[1] > 1
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        samples = self._samples(X, reset=False)
        if samples.shape[1] != self._series():
            raise InputError(
                f"X has {samples.shape[1]} series in a sample, but fit saw {self._series()}."
            )
        values = _measure(self._plan(), samples)
        values[np.isnan(values)] = self.fill_value
        return values

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        # This checks that the estimator is fitted, and `input_features` against what it saw.
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array(sample_columns(self._plan(), self._series()), dtype=object)

    def _plan(self) -> MeasurePlan:
        return plan_of(
            self.kind, self.views, self.measures, penetrable=self.penetrable, max_span=self.max_span
        )

    def _series(self) -> int:
        return int(self.n_features_in_) if self.multivariate_ else 1

    def _samples(self, X: Any, reset: bool) -> NDArray[Any]:
        """X as samples × series × time. scikit-learn's checks would drop its mask."""
        masked = _masked(X)
        given = X if masked is None else masked.filled(0)
        array = validate_data(
            self, given, reset=reset, allow_nd=True, ensure_all_finite="allow-nan"
        )
        if array.ndim > 3 or not array.shape[1]:
            raise InputError(
                f"X must be samples × time, or samples × series × time, not of shape {array.shape}."
            )
        samples: NDArray[Any] = array if masked is None else np.ma.array(array, mask=masked.mask)
        return samples if samples.ndim == 3 else samples[:, None]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags


def _masked(X: Any) -> Any:
    """X as one masked array, if it is one or is a list that holds any. Otherwise None."""
    if np.ma.isMaskedArray(X):
        return X
    if not isinstance(X, list | tuple) or not X or np.isscalar(X[0]):
        return None
    parts = list(map(_masked, X))
    if all(part is None for part in parts):
        return None
    return np.ma.stack([own if part is None else part for own, part in zip(X, parts, strict=True)])


@fork_safe
def _measure(plan: MeasurePlan, samples: NDArray[Any]) -> NDArray[np.float64]:
    # However short a series is, a number serves a model better than the fill value.
    return measure_samples(plan, samples, least_nodes=0)
