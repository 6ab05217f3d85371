import numpy as np
import polars as pl
import pytest

import visiplex as vx

RANDOM = np.random.default_rng(0)
FRAME = pl.DataFrame(
    {
        "group": RANDOM.integers(0, 7, 3000),
        "time": RANDOM.integers(1, 4, 3000).cumsum(),
        "price": RANDOM.integers(-3, 4, 3000).cumsum() + 2**60,
        "other": RANDOM.normal(size=3000),
    }
).with_columns(pl.when(pl.col("other") < 1.5).then("price"))
PRICE = pl.col("price").vx


def expected(frame, **options):
    found = vx.degrees(frame["price"], frame["time"], **options).tolist()
    return [None if price is None else k for price, k in zip(frame["price"], found, strict=True)]


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
@pytest.mark.parametrize(
    "options", [{}, {"kind": "horizontal"}, {"direction": "past", "max_span": 40.0}]
)
def test_select_over_and_group_by(engine, options):
    degree = PRICE.degree("time", **options)
    lazy = pl.concat(FRAME.iter_slices(250), rechunk=False).lazy()
    whole = lazy.select(degree).collect(engine=engine).to_series()
    assert (whole.name, whole.dtype, whole.to_list()) == (
        "price",
        pl.Int32,
        expected(FRAME, **options),
    )
    over = lazy.with_columns(k=degree.over("group")).collect(engine=engine)
    lists = dict(lazy.group_by("group").agg(degree).collect(engine=engine).rows())
    for (name,), group in over.group_by("group"):
        assert group["k"].to_list() == lists[name] == expected(group, **options)


def test_later_filters_and_slices_do_not_change_the_graph():
    lazy = FRAME.lazy().with_columns(k=PRICE.degree("time"))
    assert lazy.head(5).collect()["k"].to_list() == expected(FRAME)[:5]
    assert (
        lazy.filter(pl.col("group") == 1)
        .collect()
        .equals(lazy.collect().filter(pl.col("group") == 1))
    )


def test_each_group_has_its_own_spacing():
    months = (np.datetime64("2001-01") + np.arange(30)).astype("M8[D]")
    frame = pl.DataFrame(
        {
            "group": [0] * 30 + [1] * 30,
            "time": np.r_[months, months[0] + np.arange(30)],
            "price": range(60),
        }
    )
    assert frame.select(PRICE.degree("time").over("group")).max().item() == 2


def test_empty_frames_and_groups():
    assert FRAME.clear().select(PRICE.degree()).shape == (0, 1)
    none = pl.col("price").filter(pl.col("group") == 1).vx.degree()
    assert FRAME.group_by("group").agg(none.len())["price"].sum() == FRAME["group"].eq(1).sum()


def test_measures_give_one_value_a_group():
    names = [
        "mean_degree",
        "degree_entropy",
        "tail_slope",
        "irreversibility",
        "clustering",
        "assortativity",
    ]
    found = FRAME.group_by("group").agg(
        *(getattr(PRICE, name)("time").alias(name) for name in names),
        motif_02=PRICE.measure("motif_02", "time"),
    )
    assert found.sort("group").equals(
        vx.features(FRAME, by="group", value="price").select(found.columns)
    )


def test_mutual_information_of_two_columns():
    shared = PRICE.mutual_information("other")
    for name, value in FRAME.group_by("group").agg(shared).rows():
        layers = vx.multiplex(FRAME.filter(group=name), columns=["price", "other"])
        assert value == layers.mean_information()
    assert FRAME.head(5).select(shared).item() is None


def test_bad_input():
    with pytest.raises(vx.InputError, match="kind must be"):
        PRICE.degree(kind="vertical")
    with pytest.raises(vx.InputError, match="times must rise"):
        FRAME.reverse().select(PRICE.degree("time"))
    with pytest.raises(vx.InputError, match="must hold numbers"):
        FRAME.select(pl.col("other").cast(pl.String).vx.degree())


def test_the_past_is_final_when_monthly_stamps_stop_being_monthly():
    days = np.r_[
        (np.datetime64("2001-01") + np.arange(60)).astype("M8[D]"), np.datetime64("2005-12-15")
    ]
    frame = pl.DataFrame({"time": days, "price": np.arange(61)})
    past = PRICE.degree("time", direction="past")
    assert frame.select(past).head(60).equals(frame.head(60).select(past))
