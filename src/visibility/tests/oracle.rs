//! Every kernel, on every instruction set, against the definitions in integer arithmetic.

mod naive;

use fastrand::Rng;
use naive::{Case, check};
use visiplex_runtime::Run;
use visiplex_visibility::{Clock, Direction, Kind, Rule, Series, Span, Values, degrees};

/// Values with many ties and straight lines, in several shapes.
fn values(rng: &mut Rng, len: usize) -> Vec<i64> {
    let (shape, spread) = (rng.u8(0..6), [1, 2, 5, 1000][rng.usize(0..4)]);
    let mut level = 0;
    let mut value = |row: i64| {
        let noise = rng.i64(-spread..=spread);
        level += noise;
        match shape {
            0 => noise,
            1 => level,
            2 => 3 * row + noise / 2,
            3 => (row - len as i64 / 2).pow(2) + noise,
            4 => noise.max(0) * i64::from(rng.u8(0..10) == 0),
            _ => row % 19 - row * row / 40,
        }
    };
    (0..len as i64).map(&mut value).collect()
}

fn case(rng: &mut Rng, len: usize) -> Case {
    let gaps = [0, 0, 10, 80][rng.usize(0..4)];
    let mut now = [-1, -9, 1000][rng.usize(0..3)];
    let uneven = rng.bool();
    let mut tick = |_| {
        now += [1, 1, 1, 2, 3, 7][rng.usize(0..6)];
        now
    };
    let times = uneven.then(|| (0..len).map(&mut tick).collect());
    let values =
        values(rng, len).into_iter().map(|value| (rng.u8(0..100) >= gaps).then_some(value));
    Case { values: values.collect(), times }
}

fn rule(rng: &mut Rng, kind: Kind) -> Rule<'static> {
    let span = if rng.u8(0..4) == 0 { Span::Rows(rng.usize(1..40)) } else { Span::Any };
    Rule { kind, penetrable: [0, 0, 0, 1, 3][rng.usize(0..5)], span }
}

#[test]
fn every_length_past_several_packets() {
    let mut rng = Rng::with_seed(1);
    for len in (0..150).chain(0..40).chain([255, 256, 257, 520, 700]) {
        for kind in [Kind::Natural, Kind::Horizontal] {
            let (case, rule) = (case(&mut rng, len), rule(&mut rng, kind));
            for series in case.spellings() {
                check(&case, &series, &rule);
            }
        }
    }
}

#[test]
fn integers_are_exact_at_any_size() {
    let mut rng = Rng::with_seed(2);
    for round in 0..400 {
        let mut case = case(&mut rng, round % 70);
        // Huge steps that are nearly collinear: only the last digits decide.
        let scale = [1 << 30, 1 << 44, 1 << 52, i64::MAX / 5][round % 4];
        for value in case.values.iter_mut().flatten() {
            *value = (*value % 4) * scale + rng.i64(-1..=1) * [1, 1, 0, 1 << 20][round / 12 % 4];
        }
        let ramp = [0, 1 << 40, -(1 << 54), 0, 0][round % 5] * i64::from(round % 4 < 3);
        for (row, value) in (0..).zip(&mut case.values) {
            *value = value.map(|value| value + ramp * row);
        }
        for time in case.times.iter_mut().flatten() {
            *time = *time * [1, 1 << 20, 1 << 50][round % 3]
                + 7 * i64::from(round % 3 > 0 && rng.bool());
        }
        let kind = if round % 5 == 0 { Kind::Horizontal } else { Kind::Natural };
        check(&case, &case.exact(), &rule(&mut rng, kind));
    }
}

/// Shapes whose long edges each call for another part of the natural kernel.
fn long_values(rng: &mut Rng, shape: usize, len: usize) -> Vec<i64> {
    let middle = len as i64 / 2;
    let mut value = |row: i64| match shape {
        // A rough bowl, a smooth valley among hills, spikes, and two towers over a plain.
        0 => (row - middle).pow(2) / 16 + rng.i64(0..2000),
        1 => (9e4 * (row as f64 / 150.0).sin()) as i64,
        2 => rng.i64(-9999..9999) / rng.i64(1..9999),
        3 => rng.i64(0..3) + 900_000 * i64::from(row.abs_diff(middle) == middle as u64 - 9),
        // A ramp of teeth whose tips lie on one line, stairs, and rare spikes on zeros.
        4 => row % 50 + 3 * row,
        5 => (row - middle).abs() / 450,
        6 => i64::from(rng.u16(0..700) == 0),
        // A dome, and long rises and falls whose summits differ.
        7 => -(row - middle).pow(2) / 64,
        _ => (row % 5000 - 2500).abs() * (1 + row / 3000 % 2),
    };
    if shape < 9 { (0..len as i64).map(&mut value).collect() } else { values(rng, len) }
}

#[test]
fn long_series_agree_across_blocks_and_threads() {
    let mut rng = Rng::with_seed(3);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for round in 0..22 {
        let len = [4097, 8192, 13_100, 2049][round % 4] + round / 6 * 15;
        let mut case = case(&mut rng, len);
        let outage = rng.usize(0..len)..len * (round % 3) / 2;
        for (row, value) in long_values(&mut rng, round % 11, len).into_iter().enumerate() {
            case.values[row] = case.values[row].and(Some(value)).filter(|_| !outage.contains(&row));
        }
        let rule = Rule::plain(if round % 3 == 1 { Kind::Horizontal } else { Kind::Natural });
        let expected = naive::edges_by_sweep(&case, rule.kind);
        let mut spellings = case.spellings();
        for series in [spellings.swap_remove(round % spellings.len()), case.exact()] {
            pool.install(|| naive::check_against(&expected, &series, &rule));
        }
    }
}

#[test]
fn dense_graphs_are_counted_as_they_are_listed() {
    let mut rng = Rng::with_seed(5);
    for roughness in [0, 40, 600, 9000] {
        let bowl = |row: i64| Some((row - 1300).pow(2) + rng.i64(0..=roughness));
        let case = Case { values: (0..2500).map(bowl).collect(), times: None };
        let expected = naive::edges_by_sweep(&case, Kind::Natural);
        naive::check_against(&expected, &case.exact(), &Rule::default());
    }
}

#[test]
fn nanoseconds_over_years_bend_no_line() {
    let mut rng = Rng::with_seed(6);
    // Floats hold the times of each block in the first two, and not across the outage of the third.
    for (unit, outage) in [(1, 0), (1 << 9, 1 << 56), (1, 1 << 56)] {
        let mut case = Case { values: Vec::new(), times: Some(Vec::new()) };
        let (mut now, mut level) = (-(1 << 60), 0);
        for row in 0..9000 {
            // Stretches of steps that are a nanosecond apart lie far from each other.
            now +=
                if row % 8 == 0 { rng.i64(1 << 42..1 << 44) / unit } else { rng.i64(1..3) } * unit;
            now += outage * i64::from(row == 5000);
            level += rng.i64(-1..=1);
            case.values.push(Some(level));
            case.times.as_mut().unwrap().push(now);
        }
        let floats = Values::Doubles(case.values.iter().flatten().map(|&v| v as f64).collect());
        let expected = naive::edges_by_sweep(&case, Kind::Natural);
        naive::check_against(&expected, &case.exact(), &Rule::default());
        // Here the margin of floats hides some edges, so one kernel is held to the other.
        let series = Series { values: floats, masked: None, ..case.exact() };
        naive::check_kernels_agree(&series, Kind::Natural);
    }
}

/// Floats whose steps sink to the size of their rounding, where intervals overlap in chains.
fn blurred(rng: &mut Rng, shape: usize, len: usize) -> Vec<f64> {
    let (offset, mut level) = ([1e9, 1e12, 1e13, 1e14][rng.usize(0..4)], 0.0);
    let mut value = |t: f64| {
        let noise = rng.f64() - 0.5;
        level += noise;
        let value = match shape {
            0 => return 1.0 - (-t / 60.0).exp() * (t / 5.0).cos(),
            1 => return 3.0 + (-t / 200.0).exp(),
            2 => noise,
            3 => level,
            4 => (t / 300.0 - 4.0).powi(2) + noise / 50.0,
            _ => noise / (rng.f64() + 1e-4),
        };
        // The first two samples keep the rest off any lattice.
        if t < 2.0 { noise } else { offset + value }
    };
    (0..len).map(|row| value(row as f64)).collect()
}

#[test]
fn kernels_agree_where_rounding_blurs_the_series() {
    let mut rng = Rng::with_seed(7);
    for round in 0..18 {
        // The first two shapes and the bowl have dense graphs.
        let len = [3000, 1500, 9000, 4500, 1200, 4500][round % 6] / (1 + round / 6 * 2 % 3);
        let mut series = Series::from(Values::Doubles(blurred(&mut rng, round % 6, len).into()));
        let mut now = 0.0;
        let times = (0..len).map(|_| {
            now += 0.01 + rng.f64();
            now
        });
        match round / 6 % 3 {
            0 => {}
            1 => series.clock = Clock::Ticks(times.map(|time| (1e3 * time) as i64).collect()),
            _ => series.clock = Clock::Real(times.collect()),
        }
        naive::check_kernels_agree(&series, Kind::Natural);
    }
}

/// Floats with few running maxima, over a level baseline or a tilted one.
fn restless(rng: &mut Rng, shape: usize, len: usize) -> Vec<f64> {
    let (offset, tilt) =
        ([0.0, 0.0, 1e9, 1e14][rng.usize(0..4)], [0.0, 0.3, -40.0][rng.usize(0..3)]);
    let (gaps, mut level) = ([0.0, 0.0, 0.3][rng.usize(0..3)], 0.0);
    let mut value = |t: f64| {
        let noise = rng.f64() - 0.5;
        level = if rng.u16(0..300) == 0 { noise } else { level };
        let value = match shape {
            0 => noise,
            1 => noise / (rng.f64() + 1e-9),
            2 => level,
            3 => noise + if rng.u16(0..3000) == 0 { 1e20 } else { 0.0 },
            4 => (t / 30.0).sin() + noise / 3.0,
            _ => f64::from(rng.u8(0..3)) * 0.1,
        };
        let value = if rng.f64() < gaps { f64::NAN } else { offset + tilt * t + value };
        // The first two samples keep the rest off any lattice.
        if t < 2.0 { noise } else { value }
    };
    (0..len).map(|row| value(row as f64)).collect()
}

#[test]
fn running_maxima_agree_with_the_sweep_across_blocks() {
    let mut rng = Rng::with_seed(9);
    for round in 0..36 {
        let len = rng.usize(17..[300, 5000, 9000][round / 6 % 3]);
        let mut series = Series::from(Values::Doubles(restless(&mut rng, round % 6, len).into()));
        let (axis, mut now) = (rng.u8(0..4), 0.0);
        let times = (0..len).map(|_| {
            now += 1e-3 + rng.f64();
            now
        });
        match axis {
            0 => series.clock = Clock::Ticks(times.map(|time| (1e4 * time) as i64).collect()),
            1 => series.clock = Clock::Real(times.collect()),
            _ => {}
        }
        naive::check_kernels_agree(&series, Kind::Natural);
    }
}

#[test]
fn a_hidden_sample_blocks_too() {
    let values = blurred(&mut Rng::with_seed(8), 0, 3000);
    // These steps are too fine for an absolute margin, and their differences are exact.
    let blur = |row: usize| 2.0 * f64::EPSILON * values[row].abs();
    let mut expected = vec![0; values.len()];
    for later in 0..values.len() {
        let (eye, mut horizon) = (values[later] - blur(later), f64::NEG_INFINITY);
        for earlier in (0..later).rev() {
            let slope = |height: f64| (height - eye) / (later - earlier) as f64;
            if slope(values[earlier] - blur(earlier)) > horizon {
                [earlier, later].into_iter().for_each(|row| expected[row] += 1);
            }
            horizon = horizon.max(slope(values[earlier] + blur(earlier)));
        }
    }
    let (series, mut found) = (Values::Doubles(values.into()).into(), vec![0; expected.len()]);
    degrees(&series, &Rule::default(), Direction::Both, Run::default(), &mut found).unwrap();
    assert!(found == expected);
}

#[test]
fn infinity_is_refused_with_its_row() {
    let mut values = vec![1.0; 5000];
    values[4321] = f64::NEG_INFINITY;
    let series = Series::from(Values::Doubles(values.into()));
    for kind in [Kind::Natural, Kind::Horizontal] {
        let outcome =
            degrees(&series, &Rule::plain(kind), Direction::Both, Run::default(), &mut [0; 5000]);
        assert!(outcome.unwrap_err().to_string().contains("row 4321 is -inf"));
    }
}

#[test]
fn a_short_run_of_the_fuzzer() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..300 {
        let few_bits = [0xff, 0xcb, 0x0b][rng.usize(0..3)];
        let bytes = (0..rng.usize(0..400))
            .map(|place| rng.u8(..) & if place < 3 { 0xff } else { few_bits });
        naive::check_bytes(&Vec::from_iter(bytes));
    }
}
