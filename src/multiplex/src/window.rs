//! One window, from its values to its summary.

use fearless_simd::dispatch;
use visiplex_runtime::{Result, Run, collected, filled, resize};
use visiplex_visibility::{Clock, Direction, Rule, Series, degrees, edge_overlap};

use crate::MISSING;
use crate::baselines::{Mean, participation, step_correlation, symbolic};
use crate::cycles::{Calendar, Cycle, Phases};
use crate::dependence::Dependence;
use crate::stale::Kept;
use crate::study::{Options, Panel, Window};
use crate::uncertainty::Interval;

/// The figures of one window. `None` if it has no pair, or if the figure was not asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// The rows that were studied.
    pub rows: usize,
    /// The rows that were left out, as no series has a new value in them.
    pub stale: usize,
    /// The missing values, among the rows that no earlier window holds.
    pub missing: usize,
    /// The series that have enough rows and are not constant.
    pub layers: usize,
    /// The share of cells that hold a value, among the series that have any and are not constant.
    pub coverage: Option<f64>,
    /// If the series rise and fall with the day, week or year: how many of those the window holds.
    pub cycles: Option<usize>,
    /// The mean mutual information of two layers.
    pub information: Option<f64>,
    /// The same with one of them moved in time.
    pub chance: Option<f64>,
    /// How well the difference between those two is known.
    pub interval: Option<Interval>,
    /// How often unrelated layers would give so large a difference.
    pub p_value: Option<f64>,
    /// The column with most edges in the maximum spanning tree, and their number.
    pub hub: Option<(usize, usize)>,
    /// The mean share of the layers that have an edge.
    pub edge_overlap: Option<f64>,
    /// The mean mutual information of the binned values.
    pub symbolic: Option<f64>,
    /// The mean Spearman correlation of the steps.
    pub correlation: Option<f64>,
    /// The mean participation of a row.
    pub participation: Option<f64>,
}

/// What became of a series in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// It is a layer.
    Whole,
    /// Its values from a closed market or a halt were left out.
    Paused,
    /// It is no layer, as it has one value throughout.
    Constant,
    /// It is no layer, as it has too few values.
    Short,
}

impl Treatment {
    /// How many there are.
    pub const COUNT: usize = 4;
}

pub(crate) struct Studied {
    pub summary: Summary,
    pub drivers: Vec<f64>,
    pub treatments: Vec<Treatment>,
}

/// What the first pass finds out about a series.
struct Candidate<'a> {
    degrees: &'a [i32],
    treatment: Treatment,
    present: usize,
    missing: usize,
}

/// Whether a series has several values, and all are the same.
pub fn is_constant(series: &Series) -> bool {
    let mut present = (0..series.len()).filter(|&row| series.is_present(row)).peekable();
    let Some(first) = present.next() else { return false };
    present.peek().is_some() && present.all(|row| series.compare(first, row).is_eq())
}

/// The values of a window, with the stale ones taken out.
struct Values<'a> {
    panel: &'a Panel<'a>,
    window: &'a Window,
    /// Before any transform, and from `lead` rows before the window.
    raw: Vec<Series<'a>>,
    lead: usize,
    kept: Kept,
    pauses: Vec<Vec<bool>>,
}

impl<'a> Values<'a> {
    fn new(panel: &'a Panel, window: &'a Window, keep_stale: bool, run: Run) -> Result<Self> {
        let (rows, lead) = (&window.rows, usize::from(window.continues));
        let raw = panel.raw.unwrap_or(panel.columns);
        let raw = raw.iter().map(|column| column.series(rows.start - lead..rows.end));
        let raw = raw.collect::<Result<Vec<_>>>()?;
        let kept = Kept::new(&raw, lead, keep_stale, run)?;
        let pauses = if keep_stale { vec![Vec::new(); raw.len()] } else { kept.pauses(&raw, run)? };
        Ok(Self { panel, window, raw, lead, kept, pauses })
    }

    /// The series from which a layer is built.
    fn series(&self, column: usize) -> Result<Series<'_>> {
        let rows = &self.window.rows;
        let mut series = match self.panel.raw {
            None => self.raw[column].slice(self.lead..self.lead + rows.len()),
            Some(_) => self.panel.columns[column].series(rows.clone())?,
        };
        series.clock = self.panel.clock.slice(rows.clone());
        if let Some(kept) = &self.kept.rows {
            series = series.gather(kept)?;
            // With no times, a row that is left out takes up no room either.
            if matches!(self.panel.clock, Clock::Rows) {
                series.clock = Clock::Rows;
            }
        }
        if let paused @ [_, ..] = &self.pauses[column][..] {
            let masked = (0..).zip(paused).map(|(row, &paused)| paused || !series.is_present(row));
            series.masked = Some(collected(masked)?.into());
        }
        Ok(series)
    }

    #[inline(always)]
    fn candidate<'b>(
        &self,
        column: usize,
        rule: &Rule,
        least_rows: usize,
        out: &'b mut [i32],
        run: Run,
    ) -> Result<Candidate<'b>> {
        let (series, raw, rows) = (self.series(column)?, &self.raw[column], &self.window.rows);
        degrees(&series, rule, Direction::Both, run, out)?;
        let present = dispatch!(run.level, _simd => {
            out.iter().map(|&degree| u32::from(degree != MISSING)).sum::<u32>() as usize
        });
        let first_new = self.window.first_new.clamp(rows.start, rows.end) - rows.start;
        let missing = match present == rows.len() {
            true => 0,
            false => {
                dispatch!(run.level, _simd => raw.slice(self.lead + first_new..raw.len()).missing())
            }
        };
        let before = raw.slice(self.lead..raw.len());
        let constant =
            |series: &Series| is_constant(series).then(|| series.len() - series.missing());
        let treatment = match constant(&before).or_else(|| constant(&series)) {
            Some(values) if values >= least_rows => Treatment::Constant,
            None if !self.pauses[column].is_empty() => Treatment::Paused,
            _ if present < least_rows => Treatment::Short,
            _ => Treatment::Whole,
        };
        Ok(Candidate { degrees: out, treatment, present, missing })
    }

    fn cycle(&self, columns: &[usize], sequences: &[&[i32]], run: Run) -> Result<Option<Cycle>> {
        let Some(calendar) = self.panel.calendar else { return Ok(None) };
        let ticks = &calendar.ticks[self.window.rows.clone()];
        let kept =
            self.kept.rows.as_ref().map(|rows| collected(rows.iter().map(|&row| ticks[row])));
        let kept = kept.transpose()?;
        let calendar = Calendar { ticks: kept.as_deref().unwrap_or(ticks), ..calendar };
        let phases = Phases::find(|layer| self.series(columns[layer]), sequences, calendar, run)?;
        phases.map(|phases| Cycle::new(&phases.of_rows, phases.in_values)).transpose()
    }
}

/// `buffer` is room for the degrees, and `pairs` for the figures of each pair of columns.
pub(crate) fn study_window(
    panel: &Panel,
    window: &Window,
    options: &Options,
    buffer: &mut Vec<i32>,
    pairs: Option<&mut [[f64; 3]]>,
    run: Run,
) -> Result<Studied> {
    let values = Values::new(panel, window, options.keep_stale, run)?;
    let (rows, width, rule) = (values.kept.len, panel.columns.len(), Rule::plain(options.kind));
    // A month has 15 to 23 trading days.
    let least_rows = options.min_rows.unwrap_or((rows * 3 / 4).clamp(12, 20));
    resize(buffer, rows.max(1) * width, 0)?;
    let candidates = run.map(buffer.chunks_mut(rows.max(1)).enumerate(), |(column, out)| {
        values.candidate(column, &rule, least_rows, &mut out[..rows], run)
    })?;
    let varying =
        || candidates.iter().enumerate().filter(|(_, c)| c.treatment != Treatment::Constant);
    let layers = varying().filter(|(_, candidate)| candidate.present >= least_rows);
    let (columns, sequences): (Vec<_>, Vec<_>) = layers.map(|(k, c)| (k, c.degrees)).unzip();
    let shares = varying().filter(|(_, c)| c.present > 0).map(|(_, c)| c.present as f64);
    let mut found = Studied {
        summary: Summary {
            rows,
            stale: values.kept.stale,
            missing: candidates.iter().map(|candidate| candidate.missing).sum(),
            layers: columns.len(),
            coverage: Some(Mean::joined([Mean::of(shares)]) / rows as f64),
            ..Summary::default()
        },
        drivers: filled(width * usize::from(options.inference), f64::NAN)?,
        treatments: candidates.iter().map(|candidate| candidate.treatment).collect(),
    };
    let cycle = values.cycle(&columns, &sequences, run)?;
    found.summary.cycles =
        cycle.as_ref().filter(|cycle| cycle.pinned > 0).map(|cycle| cycle.repeats);
    let dependence = Dependence::new(&sequences, cycle.as_ref(), least_rows, run)?;
    if dependence.information.is_nan() {
        return Ok(found);
    }
    let summary = &mut found.summary;
    (summary.information, summary.chance) = (Some(dependence.information), Some(dependence.chance));
    if let Some(out) = pairs {
        dependence.write_pairs(&columns, out);
    }
    if options.inference {
        let drivers = dependence.drivers();
        summary.interval = Some(dependence.interval(&sequences, &drivers, run)?);
        summary.p_value = Some(dependence.p_value());
        summary.hub = dependence.hub(run)?.map(|(layer, degree)| (columns[layer], degree));
        columns.iter().zip(drivers).for_each(|(&k, excess)| found.drivers[k] = excess);
    }
    if options.participation {
        summary.participation = Some(Mean::joined([Mean::of(participation(&sequences, run)?)]));
    }
    if options.edge_overlap.or(options.symbolic).is_some() || options.correlation.is_some() {
        let series = run.map(&columns, |&column| values.series(column))?;
        add_baselines(summary, &series, options, least_rows, run)?;
    }
    Ok(found)
}

fn add_baselines(
    summary: &mut Summary,
    series: &[Series],
    options: &Options,
    least_rows: usize,
    run: Run,
) -> Result<()> {
    if let Some(most_edges) = options.edge_overlap {
        let rule = Rule::plain(options.kind);
        summary.edge_overlap = Some(edge_overlap(series, &rule, false, most_edges, run)?.mean);
    }
    if let Some(bins) = options.symbolic {
        summary.symbolic = Some(symbolic(series, bins, least_rows, run)?);
    }
    if let Some(are_steps) = options.correlation {
        summary.correlation = Some(step_correlation(series, are_steps, least_rows, run)?);
    }
    Ok(())
}
