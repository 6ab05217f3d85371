//! Mutual information on every instruction set, against a joint histogram in a map.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use visiplex_multiplex::{MISSING, chance_turns, cross, hub, pairwise, spanning_tree};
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

fn rotated(sequence: &[i32], turn: f64) -> Vec<i32> {
    let present: Vec<_> = (0..sequence.len()).filter(|&row| sequence[row] != MISSING).collect();
    let inner = present.get(1..present.len().saturating_sub(1)).unwrap_or_default();
    let mut result = sequence.to_vec();
    for (place, &row) in inner.iter().enumerate() {
        result[inner[(place + (turn * inner.len() as f64) as usize) % inner.len()]] = sequence[row];
    }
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
        let turns = chance_turns(layers);
        let expected: Vec<_> = (0..layers)
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .map(|(a, b)| {
                [lines[a], &rotated(lines[a], turns[a])]
                    .map(|first| information(first, lines[b], 5))
            })
            .collect();
        for (_, level) in levels() {
            let run = Run::new(level, &never);
            let pairs = pairwise(&lines, &turns, 5, run).unwrap();
            assert_eq!(pairs.shared.len(), expected.len());
            for (pair, &[plain, chance]) in expected.iter().enumerate() {
                assert_close(pairs.shared[pair].information, plain);
                assert_close(pairs.rotated[pair], chance);
            }
            let own = cross(&lines[..1], &lines[..1], 5, run).unwrap()[0][0];
            assert_close(own.information, information(lines[0], lines[0], 5));
            assert_close(own.entropy, own.information);
        }
    }
}

#[test]
fn the_earlier_of_equal_edges_joins_the_tree() {
    let edges = [[0, 1], [0, 2], [1, 2], [0, 3], [1, 3], [2, 3]];
    let weights = [1.0, 1.0, 1.0, f64::NAN, 2.0, 0.5];
    assert_eq!(spanning_tree(&edges, &weights), [4, 0, 1]);
    assert_eq!(hub(&edges, &weights), Some((0, 2)));
}
