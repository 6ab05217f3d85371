//! Each loop against its definition, on one thread and on several.

use std::borrow::Cow;
use std::collections::BTreeMap;

use fastrand::Rng;
use visiplex_runtime::Run;
use visiplex_tables::{Rows, Transform, factorize, pivot, rank_on_grid, sort_rows, transform};

fn rows<'a, T: Clone + Sync>(column: &'a [T]) -> impl Rows<'a, T> {
    move |rows| Ok(Cow::from(&column[rows]))
}

fn each_case(test: impl Fn(&mut Rng, usize) + Sync) {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for (seed, length) in [0, 1, 2, 100, 8192, 8193, 40_000].repeat(3).into_iter().enumerate() {
            pool.install(|| test(&mut Rng::with_seed(seed as u64), length));
        }
    }
}

#[test]
fn codes_are_the_places_of_sorted_keys() {
    each_case(|rng, length| {
        let (shape, distinct) = (rng.u8(0..3), rng.i64(1..3000));
        let key =
            |row: i64| [rng.i64(0..distinct), -row / distinct, row % distinct][shape as usize];
        let keys: Vec<i64> = (0..length as i64).map(key).collect();
        let firsts: BTreeMap<_, _> = keys.iter().zip(0..length as u32).rev().collect();
        let mut codes = vec![0; length];
        let found = factorize(rows(&keys), Run::default(), &mut codes).unwrap();
        assert_eq!(found, Vec::from_iter(firsts.into_values()));
        assert!((0..length).all(|row| keys[found[codes[row] as usize] as usize] == keys[row]));
    });
}

#[test]
fn a_grid_gives_the_codes_of_any_other_keys() {
    each_case(|rng, length| {
        let (low, step) = (rng.i64(i64::MIN..0), rng.i64(1..1 << 20) << rng.u8(0..20));
        let points = rng.i64(1..2 + 3 * length as i64);
        let mut keys: Vec<_> = (0..length).map(|_| low + step * rng.i64(0..points)).collect();
        let (mut codes, mut expected) = (vec![0; length], vec![0; length]);
        let firsts = factorize(rows(&keys), Run::default(), &mut expected).unwrap();
        let distinct = Vec::from_iter(firsts.iter().map(|&row| keys[row as usize]));
        let found = rank_on_grid(rows(&keys), Run::default(), &mut codes).unwrap();
        assert_eq!((found, &codes), ((length > 0).then_some(distinct), &expected));
        if length > 2 {
            keys[length - 3..].copy_from_slice(&[i64::MIN, 1, i64::MAX]);
            assert_eq!(rank_on_grid(rows(&keys), Run::default(), &mut codes), Ok(None));
        }
    });
}

#[test]
fn rows_are_sorted_stably() {
    each_case(|rng, length| {
        let codes: Vec<_> = (0..length).map(|_| rng.u32(0..7)).collect();
        let times: Vec<_> = (0..length).map(|_| rng.i64(-50..50)).collect();
        let (mut order, mut expected) = (vec![0; length], Vec::from_iter(0..length as u32));
        sort_rows(&codes, 7, Some(&times), Run::default(), &mut order).unwrap();
        expected.sort_by_key(|&row| (codes[row as usize], times[row as usize]));
        assert_eq!(order, expected);
    });
}

#[test]
fn each_row_lands_in_its_cell() {
    each_case(|rng, count| {
        let length = count / rng.usize(1..6) + 1;
        let mut places = Vec::from_iter(0..5 * length);
        rng.shuffle(&mut places);
        places.truncate(count);
        let repeats = count > 1 && rng.bool();
        if repeats {
            places[0] = places[count - 1];
        }
        let (series, times): (Vec<_>, Vec<_>) =
            places.iter().map(|place| ((place / length) as u32, (place % length) as u32)).unzip();
        let (mut cells, mut expected) = (vec![7; 5 * length], vec![usize::MAX; 5 * length]);
        places.iter().for_each(|&place| expected[place] = place);
        let shape = (length, usize::MAX);
        let found = pivot(rows(&places), (&series, &times), shape, Run::default(), &mut cells);
        assert_eq!((found, cells), (Ok(repeats), expected));
    });
}

#[test]
fn steps_skip_gaps_and_stay_in_their_series() {
    each_case(|rng, length| {
        let (missing, spread) = ([0.0, 0.3, 0.9999][rng.usize(0..3)], [0.01, 1.0, 700.0]);
        let value = |row: usize| match rng.f64() < missing {
            true => f64::NAN,
            false => ((2.0 * rng.f64() - 1.0) * spread[row / 50 % 3]).exp(),
        };
        let values: Vec<_> = (0..length).map(value).collect();
        let starts: Vec<_> = (0..length as i64).filter(|&r| r == 8192 || r % 9001 < 2).collect();
        for kind in [Transform::Log, Transform::Diff, Transform::LogReturn] {
            let (mut out, mut last) = (vec![0.0; length], f64::NAN);
            assert_eq!(transform(rows(&values), &starts, kind, Run::default(), &mut out), Ok(None));
            for (row, (&value, found)) in values.iter().zip(out).enumerate() {
                last = if starts.contains(&(row as i64)) { f64::NAN } else { last };
                let expected = match kind {
                    Transform::Log => value.ln(),
                    Transform::Diff => value - last,
                    Transform::LogReturn => (value / last).ln(),
                };
                let near = found.to_bits().abs_diff(expected.to_bits()) <= 1;
                assert!(near || (found.is_nan() && expected.is_nan()), "{found} != {expected}");
                last = if value.is_nan() { last } else { value };
            }
        }
    });
}
