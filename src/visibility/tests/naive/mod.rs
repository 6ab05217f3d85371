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

/// Panics unless every entry point gives the `expected` edges.
pub fn check_against(expected: &[[i64; 2]], series: &Series, rule: &Rule<'static>) {
    let len = series.len();
    let count = |ends: &[usize]| {
        let mut counts = vec![0; len];
        ends.iter()
            .for_each(|&end| expected.iter().for_each(|edge| counts[edge[end] as usize] += 1));
        counts
    };
    let never = AtomicBool::new(false);
    for (name, level) in levels() {
        let run = Run::new(level, &never);
        let links = Links::find(series, rule, usize::MAX, run).unwrap();
        let mut found = vec![[0; 2]; links.count()];
        links.write(run, &mut found).unwrap();
        assert!(found == expected, "edges on {name}: {rule:?} {series:?}");
        for (direction, ends) in
            [(Direction::Both, &[0, 1][..]), (Direction::Future, &[0]), (Direction::Past, &[1])]
        {
            let mut found = vec![-1; len];
            degrees(series, rule, direction, run, &mut found).unwrap();
            assert!(found == count(ends), "{direction:?} degrees on {name}: {rule:?} {series:?}");
        }
    }
    let run = Run::default();
    let (mut stream, mut found, mut start) = (Stream::new(rule.clone()), vec![0; len], 0);
    for size in [1, 1, 2, 13, 1, 40, len / 3, 5, len / 2].into_iter().cycle().take(len) {
        let rows = start..len.min(start + size);
        stream.push(&series.slice(rows.clone()), &[], run, &mut found[rows.clone()]).unwrap();
        start = rows.end;
    }
    assert!(found == count(&[1]), "stream: {rule:?} {series:?}");
    if rule.penetrable == 0 && matches!(rule.span, Span::Any) {
        let graph = Views::new(series, rule.kind, run).unwrap();
        let rows = Vec::from_iter((0..len).step_by(7 + len / 20));
        for (&row, mut seen) in rows.iter().zip(graph.views(&rows, Direction::Both, run).unwrap()) {
            let touching = expected.iter().filter(|edge| edge.contains(&(row as i64)));
            seen.sort_unstable();
            assert!(touching.map(|[a, b]| (a + b) as usize - row).eq(seen), "graph: {series:?}");
        }
    }
}

/// Reads any bytes as a rule and a series, and checks its graph.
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
}
