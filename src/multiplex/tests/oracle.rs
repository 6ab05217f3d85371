//! Mutual information on every instruction set, against a joint histogram in a map.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use visiplex_multiplex::{
    Dependence, Edge, MISSING, cross, heaviest_first, p_values, spanning_forest,
};
use visiplex_runtime::{Run, levels};

fn information(a: &[i32], b: &[i32], least_rows: usize) -> f64 {
    let pairs: Vec<_> = a.iter().zip(b).filter(|(a, b)| **a != MISSING && **b != MISSING).collect();
    let (mut joint, mut first, mut second) = (HashMap::new(), HashMap::new(), HashMap::new());
    for &(a, b) in &pairs {
        *joint.entry((a, b)).or_insert(0.0) += 1.0;
        *first.entry(a).or_insert(0.0) += 1.0;
        *second.entry(b).or_insert(0.0) += 1.0;
    }
    let rows = pairs.len() as f64;
    let terms = joint
        .iter()
        .map(|((a, b), count)| count / rows * (count * rows / (first[a] * second[b])).ln());
    if pairs.len() < least_rows { f64::NAN } else { terms.sum() }
}

fn present(sequence: &[i32]) -> Vec<usize> {
    (0..sequence.len()).filter(|&row| sequence[row] != MISSING).collect()
}

fn rotated(sequence: &[i32], shift: usize) -> Vec<i32> {
    let (present, mut result) = (present(sequence), sequence.to_vec());
    let inner = &present[1..present.len() - 1];
    for (place, &row) in inner.iter().enumerate() {
        result[inner[(place + shift) % inner.len()]] = sequence[row];
    }
    result
}

fn reversed(sequence: &[i32]) -> Vec<i32> {
    let (present, mut result) = (present(sequence), sequence.to_vec());
    present.iter().zip(present.iter().rev()).for_each(|(&to, &from)| result[to] = sequence[from]);
    result
}

fn sequence(rng: &mut Rng, len: usize) -> Vec<i32> {
    let (gaps, spread, lowest) = (
        rng.f64().powi(4),
        [0.0, 1.0, 3.0, 90.0][rng.usize(0..4)],
        [1, 1, 13, 28, 120, 300][rng.usize(0..6)],
    );
    let mut symbol = |_| {
        if rng.f64() < gaps { MISSING } else { lowest + (-spread * (1.0 - rng.f64()).ln()) as i32 }
    };
    (0..len).map(&mut symbol).collect()
}

fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() < 1e-11 || (found.is_nan() && expected.is_nan()),
        "{found} {expected}"
    );
}

#[test]
fn all_pairs_match_the_definition() {
    let (mut rng, never) = (Rng::with_seed(1), AtomicBool::new(false));
    let sizes = (1..140).map(|len| (len, 1 + len % 5)).chain([(70, 37), (4100, 4), (9000, 18)]);
    for (len, layers) in sizes {
        let sequences: Vec<_> = (0..layers).map(|_| sequence(&mut rng, len)).collect();
        let lines: Vec<_> = sequences.iter().map(Vec::as_slice).collect();
        let expected = |a: usize| lines.iter().map(|b| information(lines[a], b, 5)).collect();
        let expected: Vec<Vec<_>> = (0..layers).map(expected).collect();
        for (_, level) in levels() {
            let run = Run::new(level, &never);
            let found = cross(&lines, &lines, 5, |shared| shared.information, run).unwrap();
            found.concat().into_iter().zip(expected.concat()).for_each(|(a, b)| assert_close(a, b));
            let own = cross(&lines[..1], &lines[..1], 5, |shared| shared.entropy, run).unwrap();
            assert_close(own[0][0], expected[0][0]);
            let below = (0..layers).flat_map(|a| &expected[a][..a]);
            pairs(&lines, run)
                .iter()
                .zip(below)
                .for_each(|(pair, &plain)| assert_close(pair[0], plain));
        }
    }
}

fn pairs(lines: &[&[i32]], run: Run) -> Vec<[f64; 3]> {
    let mut pairs = vec![[f64::NAN; 3]; lines.len() * (lines.len() - 1) / 2];
    let numbers = Vec::from_iter(0..lines.len());
    Dependence::new(lines, None, 5, run).unwrap().write_pairs(&numbers, &mut pairs);
    pairs
}

#[test]
fn chance_is_a_weighted_mean_of_the_reversal_and_of_rotations() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        // So short that every rotation is used.
        let (a, b) = (sequence(&mut rng, 16), sequence(&mut rng, 16));
        let chance = |moved: &[i32], fixed: &[i32]| {
            let shifts = 1..present(moved).len() - 2;
            let each = shifts.clone().map(|shift| information(&rotated(moved, shift), fixed, 5));
            let mean = each.sum::<f64>() / shifts.len() as f64;
            (information(&reversed(moved), fixed, 5) + 10.0 * mean) / 11.0
        };
        let [plain, found, _] = pairs(&[&a, &b], Run::default())[0];
        let near = |expected: f64| (found - expected).abs() < 1e-6;
        assert!(plain.is_nan() || near(chance(&a, &b)) || near(chance(&b, &a)), "{a:?} {b:?}");
    }
}

#[test]
fn a_p_value_counts_each_rotation_once() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..50 {
        let (a, b) = (sequence(&mut rng, 90), sequence(&mut rng, 90));
        let found = p_values(&[&a, &b], None, 5, 9999, 0, Run::default()).unwrap()[0];
        let plain = information(&a, &b, 5);
        let agrees = |moved: &[i32], fixed: &[i32]| {
            let turn = present(moved).len() - 2;
            let each = (0..turn).map(|shift| information(&rotated(moved, shift), fixed, 5));
            let share =
                |least: f64| each.clone().filter(|&i| i >= least).count() as f64 / turn as f64;
            (share(plain + 1e-11)..=share(plain - 1e-11)).contains(&found)
        };
        assert!(if plain.is_nan() { found.is_nan() } else { agrees(&a, &b) || agrees(&b, &a) });
    }
}

#[test]
fn the_forest_is_kruskals() {
    let mut rng = Rng::with_seed(4);
    for nodes in 1..60 {
        let ends = Vec::from_iter((0..nodes).flat_map(|b| (0..b).map(move |a| [a, b])));
        let mut weight = |_| if rng.f64() < 0.8 { f64::NAN } else { rng.i8(-3..3).into() };
        let weights = Vec::from_iter(ends.iter().map(&mut weight));
        let order = heaviest_first(&weights, Run::default()).unwrap();
        let mut components = Vec::from_iter(0..nodes);
        let mut expected = order.clone();
        expected.retain(|&place| {
            let [a, b] = ends[place].map(|end| components[end]);
            components.iter_mut().filter(|c| **c == a).for_each(|c| *c = b);
            a != b
        });
        let edge = |&place: &usize| Edge { ends: ends[place], weight: weights[place], place };
        let forest = spanning_forest(nodes, || order.iter().rev().map(edge), Run::default());
        let mut found = Vec::from_iter(forest.unwrap().iter().map(|edge| edge.place));
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected);
    }
}
