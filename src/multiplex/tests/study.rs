//! The study of a window, and the rules for what it leaves out.

use fastrand::Rng;
use visiplex_multiplex::{Calendar, Column, Options, Panel, Study, Window, regimes, study};
use visiplex_runtime::Run;
use visiplex_visibility::{Clock, Kind, Series, Values};

/// Walks whose steps are `common` times one factor, plus their own.
fn walks(seed: u64, rows: usize, count: usize, common: f64) -> Vec<Vec<f64>> {
    let mut random = Rng::with_seed(seed);
    let factor = Vec::from_iter((0..rows).map(|_| common * (random.f64() - 0.5)));
    let walk = |_| {
        let step = |level: &mut f64, shared: &f64| {
            *level += shared + random.f64() - 0.5;
            Some(*level)
        };
        factor.iter().scan(0.0, step).collect()
    };
    (0..count).map(walk).collect()
}

fn studied(values: &[Vec<f64>], hours: Option<&[i64]>) -> Study {
    let series = Vec::from_iter(values.iter().map(|v| Series::from(Values::Doubles(v.into()))));
    let columns = Vec::from_iter(series.iter().map(|series| series as &dyn Column));
    let calendar = hours.map(|ticks| Calendar { ticks, day: 24.0 });
    let panel = Panel { columns: &columns, raw: None, clock: Clock::Rows, calendar };
    let window = Window { rows: 0..values[0].len(), continues: false, first_new: 0 };
    let options = Options { kind: Kind::Horizontal, inference: true, ..Options::default() };
    study(&panel, &[window], &options, Run::default()).unwrap()
}

fn excess(study: &Study) -> f64 {
    study.summaries[0].information.unwrap() - study.summaries[0].chance.unwrap()
}

/// The same values with each fifth one held for two more rows.
fn over_weekends(values: &[f64], fill: impl Fn(f64) -> f64) -> Vec<f64> {
    values.chunks(5).flat_map(|week| [week, &[fill(week[4]); 2]].concat()).collect()
}

#[test]
fn the_order_of_columns_changes_nothing() {
    let mut values = walks(1, 200, 13, 1.0);
    let before = studied(&values, None);
    values.reverse();
    let mut after = studied(&values, None);
    after.drivers.reverse();
    assert_eq!((excess(&before), &before.drivers), (excess(&after), &after.drivers));
    assert_eq!(before.summaries[0].p_value, after.summaries[0].p_value);
}

#[test]
fn rows_in_which_all_repeat_are_left_out() {
    let values = walks(2, 100, 4, 1.0);
    let filled = Vec::from_iter(values.iter().map(|v| over_weekends(v, |friday| friday)));
    let found = studied(&filled, None);
    assert_eq!((found.summaries[0].rows, found.summaries[0].stale), (100, 40));
    assert_eq!(excess(&found), excess(&studied(&values, None)));
}

#[test]
fn a_closed_market_counts_as_missing() {
    for (closed, open) in [(10, 1), (2, 7)] {
        let beside_open = |fill: fn(f64) -> f64| {
            let market = walks(3, 500, closed, 1.0).into_iter().map(|v| over_weekends(&v, fill));
            studied(&Vec::from_iter(market.chain(walks(4, 700, open, 0.0))), None)
        };
        assert_eq!(excess(&beside_open(|friday| friday)), excess(&beside_open(|_| f64::NAN)));
    }
}

#[test]
fn a_halt_counts_as_missing_and_a_constant_is_no_layer() {
    let (mut halted, mut gappy) = (walks(5, 100, 4, 1.0), walks(5, 100, 4, 1.0));
    let last = halted[0][39];
    halted[0][40..70].fill(last);
    halted.insert(2, vec![7.0; 100]);
    gappy[0][40..70].fill(f64::NAN);
    let found = studied(&halted, None);
    assert_eq!(excess(&found), excess(&studied(&gappy, None)));
    assert_eq!((found.summaries[0].layers, found.summaries[0].coverage), (4, Some(0.925)));
    assert_eq!(found.treatments[..3], [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]]);
}

#[test]
fn ordinary_ties_are_kept() {
    for seed in 0..200 {
        let coarse = |walk: &Vec<f64>| walk.iter().map(|level| (level * 4.0).round()).collect();
        let values = Vec::from_iter(walks(seed, 63, 8, 0.7).iter().map(coarse));
        assert_eq!(studied(&values, None).summaries[0].coverage, Some(1.0), "seed {seed}");
    }
}

#[test]
fn a_shared_day_counts_as_chance() {
    let (mut random, hours) = (Rng::with_seed(6), Vec::from_iter(0..2400));
    let mut value =
        |hour: &i64| 6.0 * (*hour as f64 * std::f64::consts::TAU / 24.0 + 0.8).cos() + random.f64();
    let values = Vec::from_iter((0..5).map(|_| hours.iter().map(&mut value).collect()));
    assert!(excess(&studied(&values, None)) > 0.02);
    assert!(excess(&studied(&values, Some(&hours))).abs() < 0.005);
}

#[test]
fn regimes_are_cut_where_the_level_changes() {
    for count in [40, 4000] {
        let mut random = Rng::with_seed(7);
        let expected = Vec::from_iter((0..count).map(|k| u32::from(k >= 25) + u32::from(k >= 28)));
        let levels = Vec::from_iter(expected.iter().map(|k| f64::from(k % 2) * 3.0 + random.f64()));
        let found = regimes(&levels, &vec![0.3; count], &vec![63.0; count], 1.0, Run::default());
        assert_eq!(found.unwrap(), expected);
    }
}
