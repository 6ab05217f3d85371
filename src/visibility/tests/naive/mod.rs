//! The definitions, and a check of every entry point against them. The fuzzer shares this file.

use std::sync::atomic::AtomicBool;

use visiplex_runtime::{Run, levels};
use visiplex_visibility::{
    Clock, Direction, Kind, Links, Rule, Series, Span, Stream, Values, Views, degrees,
};

/// Whole values at whole times.
#[derive(Debug)]
pub struct Case {
    pub values: Vec<Option<i64>>,
    pub times: Option<Vec<i64>>,
}

impl Case {
    fn point(&self, row: usize) -> Option<(i128, i128)> {
        let time = self.times.as_ref().map_or(row as i64, |times| times[row]);
        Some((time.into(), self.values[row]?.into()))
    }

    fn blocks(&self, kind: Kind, [a, c, b]: [usize; 3]) -> bool {
        let [Some(a), Some(c), Some(b)] = [a, c, b].map(|row| self.point(row)) else {
            return false;
        };
        match kind {
            Kind::Natural => (c.1 - a.1) * (b.0 - a.0) >= (b.1 - a.1) * (c.0 - a.0),
            Kind::Horizontal => c.1 >= a.1.min(b.1),
        }
    }

    fn present(&self) -> Vec<usize> {
        (0..self.values.len()).filter(|&row| self.values[row].is_some()).collect()
    }

    /// The case as 64-bit integers.
    pub fn exact(&self) -> Series<'static> {
        Series {
            values: Values::Longs(self.values.iter().map(|value| value.unwrap_or(-7)).collect()),
            masked: Some(self.values.iter().map(Option::is_none).collect()),
            clock: self.times.clone().map_or(Clock::Rows, |times| Clock::Ticks(times.into())),
        }
    }

    /// A case of small numbers in every type and in several units. All have one graph.
    pub fn spellings(&self) -> Vec<Series<'static>> {
        let exact = self.exact();
        let floats = |convert: fn(f64) -> f64| {
            self.values
                .iter()
                .map(move |value| value.map_or(f64::NAN, |value| convert(value as f64)))
        };
        let unmasked = |values| Series { values, masked: None, clock: exact.clock.clone() };
        let years = self.times.iter().flatten().map(|&time| 1850.0 + time as f64 / 12.0);
        let mut spellings = vec![
            unmasked(Values::Doubles(floats(|cents| (cents + 10000.0) / 100.0).collect())),
            unmasked(Values::Doubles(floats(|cents| cents * 1e-310).collect())),
            Series {
                clock: if self.times.is_some() {
                    Clock::Real(years.collect())
                } else {
                    Clock::Rows
                },
                ..unmasked(Values::Doubles(floats(|cents| cents * 1e298).collect()))
            },
            Series {
                values: Values::Ints(floats(|cents| cents).map(|v| v as i32).collect()),
                ..exact.clone()
            },
        ];
        if self.values.iter().flatten().all(|value| value.abs() < 1_000_000) {
            spellings.push(unmasked(Values::Singles(
                floats(|cents| cents / 100.0).map(|v| v as f32).collect(),
            )));
        }
        spellings.push(exact);
        spellings
    }
}

fn edges(case: &Case, rule: &Rule) -> Vec<[i64; 2]> {
    let longest = if let Span::Rows(rows) = rule.span { rows } else { usize::MAX };
    let (rows, mut edges) = (case.present(), Vec::new());
    for (place, &a) in rows.iter().enumerate() {
        for &b in rows[place + 1..].iter().filter(|&&b| b - a <= longest) {
            if (a + 1..b)
                .filter(|&c| case.blocks(rule.kind, [a, c, b]))
                .nth(rule.penetrable)
                .is_none()
            {
                edges.push([a as i64, b as i64]);
            }
        }
    }
    edges
}

/// The plain graph in quadratic time: only the last sample seen can block the next.
pub fn edges_by_sweep(case: &Case, kind: Kind) -> Vec<[i64; 2]> {
    let (rows, mut edges) = (case.present(), Vec::new());
    for (place, &a) in rows.iter().enumerate() {
        let mut last_seen = None;
        for &b in &rows[place + 1..] {
            if !last_seen.is_some_and(|c| case.blocks(kind, [a, c, b])) {
                edges.push([a as i64, b as i64]);
                last_seen = Some(b);
            }
        }
    }
    edges
}

/// Panics unless `series`, a spelling of `case`, has the graph of the definition.
pub fn check(case: &Case, series: &Series, rule: &Rule<'static>) {
    check_against(&edges(case, rule), series, rule);
}

fn found_edges(series: &Series, rule: &Rule, run: Run) -> Vec<[i64; 2]> {
    let links = Links::find(series, rule, usize::MAX, run).unwrap();
    let mut found = vec![[0; 2]; links.count()];
    links.write(run, &mut found).unwrap();
    found
}

fn found_degrees(series: &Series, rule: &Rule, direction: Direction, run: Run) -> Vec<i32> {
    let mut found = vec![-1; series.len()];
    degrees(series, rule, direction, run, &mut found).unwrap();
    found
}

/// Panics unless the sweep, which a span selects, agrees with every other way to the plain graph.
/// This needs no oracle, so it holds for any floats.
pub fn check_kernels_agree(series: &Series, kind: Kind) {
    let swept = Rule { span: Span::Rows(series.len()), ..Rule::plain(kind) };
    let past = found_degrees(series, &swept, Direction::Past, Run::default());
    check_all(&found_edges(series, &swept, Run::default()), Some(past), series, &Rule::plain(kind));
}

/// Panics unless every entry point gives the `expected` edges.
pub fn check_against(expected: &[[i64; 2]], series: &Series, rule: &Rule<'static>) {
    check_all(expected, None, series, rule);
}

/// `past` degrees are given where a prefix of the series may be read otherwise than the whole.
fn check_all(expected: &[[i64; 2]], past: Option<Vec<i32>>, series: &Series, rule: &Rule<'static>) {
    let len = series.len();
    let count = |ends: &[usize]| {
        let mut counts = vec![0; len];
        ends.iter()
            .for_each(|&end| expected.iter().for_each(|edge| counts[edge[end] as usize] += 1));
        counts
    };
    // A view into the future may round otherwise than the graph.
    let views = if past.is_some() { Direction::Past } else { Direction::Both };
    let (past, never) = (past.unwrap_or_else(|| count(&[1])), AtomicBool::new(false));
    for (name, level) in levels() {
        let run = Run::new(level, &never);
        assert!(found_edges(series, rule, run) == expected, "edges on {name}: {rule:?} {series:?}");
        for (direction, expected) in [
            (Direction::Both, &count(&[0, 1])),
            (Direction::Future, &count(&[0])),
            (Direction::Past, &past),
        ] {
            let found = found_degrees(series, rule, direction, run);
            assert!(found == *expected, "{direction:?} degrees on {name}: {rule:?} {series:?}");
        }
    }
    let run = Run::default();
    let (mut stream, mut found, mut start) = (Stream::new(rule.clone()), vec![0; len], 0);
    for size in [1, 1, 2, 13, 1, 40, len / 3, 5, len / 2].into_iter().cycle().take(len) {
        let rows = start..len.min(start + size);
        stream.push(&series.slice(rows.clone()), &[], run, &mut found[rows.clone()]).unwrap();
        start = rows.end;
    }
    assert!(found == past, "stream: {rule:?} {series:?}");
    if rule.is_plain(Kind::Natural) {
        let graph = Views::new(series, run).unwrap();
        for (row, (_, level)) in (0..len).step_by(7 + len / 20).zip(levels().into_iter().cycle()) {
            let mut seen = Vec::new();
            graph.look(row, views, Run::new(level, &never), &mut seen).unwrap();
            let touching = expected.iter().filter(|edge| {
                edge[usize::from(views == Direction::Past)..].contains(&(row as i64))
            });
            seen.sort_unstable();
            assert!(touching.map(|[a, b]| (a + b) as usize - row).eq(seen), "graph: {series:?}");
        }
    }
}

/// The case as floats whose steps are about as small as their rounding, so that intervals overlap.
fn at_the_last_digits(case: &Case, style: u8) -> Series<'static> {
    let (offset, mut level) = ([1.0, -1e15 / 3.0][usize::from(style & 1)], 0.0);
    let step = offset * f64::EPSILON * [0.03, 0.4][usize::from(style >> 1 & 1)];
    let float = |(row, value): (usize, &Option<i64>)| {
        let Some(value) = value else { return f64::NAN };
        let (row, small) = (row as f64, (value % 131) as f64);
        level += small;
        // The first two samples keep the rest off any lattice.
        let start = if row < 2.0 { offset / (3.0 + row).sqrt() } else { 0.0 };
        offset
            + start
            + step
                * [small, level, level + row * row, small + row * row / 8.0]
                    [usize::from(style >> 2)]
    };
    let values = Values::Doubles(case.values.iter().enumerate().map(float).collect());
    Series { values, masked: None, ..case.exact() }
}

/// Reads any bytes as a rule and a series, and checks all kernels on it.
pub fn check_bytes(bytes: &[u8]) {
    let Some((&[options, span, scales], samples)) = bytes.split_first_chunk() else { return };
    let rule = Rule {
        kind: if options & 1 == 0 { Kind::Natural } else { Kind::Horizontal },
        penetrable: usize::from(options >> 1 & 3),
        span: if span < 128 { Span::Any } else { Span::Rows(usize::from(span - 127)) },
    };
    let scale = [1, 1, 1 << 40, 1 << 55][usize::from(scales & 3)];
    // A step of 1 among these keeps the times from passing for a rounded grid.
    let long_step = [2, 3, 1 << 30, 1 << 52][usize::from(scales >> 2 & 3)];
    let (mut case, mut now, mut times) = (Case { values: Vec::new(), times: None }, 0, Vec::new());
    for &[level, detail] in samples.as_chunks().0 {
        let value = i64::from(level as i8) * scale + i64::from(detail >> 6);
        case.values.push((detail & 7 != 7).then_some(value));
        now += if detail & 8 == 0 { 1 } else { long_step };
        times.push(now);
    }
    case.times = (options & 8 != 0).then_some(times);
    let small = scale == 1 && long_step < 4;
    for series in if small { case.spellings() } else { vec![case.exact()] } {
        check(&case, &series, &rule);
    }
    check_kernels_agree(&at_the_last_digits(&case, scales >> 4), rule.kind);
}
