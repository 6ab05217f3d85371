import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils import estimator_checks

import visiplex as vx
from visiplex.sklearn import VisibilityFeatures

SAMPLES = np.random.default_rng(0).normal(size=(5, 3, 80))


@pytest.mark.slow
@pytest.mark.parametrize("views", [None, "all"])
def test_the_transformer_follows_scikit_learn(views):
    estimator_checks.check_estimator(VisibilityFeatures(views=views), on_skip=None)
    for check in (
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_dataframe_column_names_consistency",
        "check_set_output_transform",
    ):
        getattr(estimator_checks, check)("VisibilityFeatures", VisibilityFeatures(views=views))


@pytest.mark.parametrize("options", [{}, {"views": "all", "measures": ["mean_path_length"]}])
@pytest.mark.parametrize("samples", [SAMPLES, SAMPLES[:, :1], SAMPLES[:, 0]])
def test_it_gives_the_columns_of_features(samples, options):
    transformer = VisibilityFeatures("horizontal", **options).set_output(transform="polars")
    expected = vx.features(samples, axis=1, kind="horizontal", **options)
    expected = expected.drop("sample", "series", strict=False).cast(float).fill_null(0)
    assert transformer.fit_transform(samples).equals(expected)


@pytest.mark.parametrize("samples", [SAMPLES, SAMPLES[:, 0], (9 * SAMPLES).astype(int)])
def test_masks_are_missing_values(samples):
    masked, transform = np.ma.masked_greater(samples, 1), VisibilityFeatures().fit_transform
    expected = transform(masked.astype(float).filled(np.nan))
    assert expected[0, 0] < 80
    for given in (masked, list(masked)):
        assert (transform(given) == expected).all()


def test_a_sample_must_keep_its_number_of_series():
    with pytest.raises(vx.InputError, match="fit saw 3"):
        VisibilityFeatures().fit(SAMPLES).transform(SAMPLES[:, :, 0])


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_pipelines_saved_by_the_first_release_give_the_same_columns():
    saved = pickle.loads(Path(__file__).with_name("pipelines-0.1.0.pickle").read_bytes())
    for pipeline, samples, expected, names in saved:
        assert pipeline.get_feature_names_out().tolist() == names
        # `chance` is estimated from a few rotations, and which ones is not part of the format.
        estimated = np.isin(names, ["chance", "excess"])
        for found in (pipeline.transform(samples), clone(pipeline).fit_transform(samples)):
            assert found[:, ~estimated] == pytest.approx(expected[:, ~estimated], abs=1e-12)
            assert found[:, estimated] == pytest.approx(expected[:, estimated], abs=0.05)
        assert "VisibilityFeatures" in repr(pipeline)
