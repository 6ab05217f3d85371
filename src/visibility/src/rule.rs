//! Which graph to build.

use std::borrow::Cow;
use std::ops::Range;

use visiplex_runtime::{Result, collected};

/// What blocks the sight between two samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A sample on or above the line that joins them.
    #[default]
    Natural,
    /// A sample at least as high as either.
    Horizontal,
}

/// Which of a sample's neighbours count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// All of them.
    Both,
    /// The earlier ones.
    Past,
    /// The later ones.
    Future,
}

impl Direction {
    /// 1 or 0 for each of the earlier and the later neighbours.
    pub(crate) fn counts(self) -> (i32, i32) {
        (i32::from(self != Self::Future), i32::from(self != Self::Past))
    }
}

/// How long an edge may be.
#[derive(Clone, Debug, Default)]
pub enum Span<'a> {
    /// Any length.
    #[default]
    Any,
    /// At most this many rows.
    Rows(usize),
    /// For each row, the earliest row that it may see. These never fall.
    Since(Cow<'a, [i64]>),
}

impl Span<'_> {
    /// The earliest row that `row` may see.
    pub(crate) fn earliest(&self, row: usize) -> usize {
        match self {
            Self::Any => 0,
            Self::Rows(most) => row.saturating_sub(*most),
            Self::Since(rows) => rows[row].max(0) as usize,
        }
    }
}

/// The definition of a graph.
#[derive(Clone, Debug, Default)]
pub struct Rule<'a> {
    /// What blocks.
    pub kind: Kind,
    /// How many blocking samples an edge may pass through.
    pub penetrable: usize,
    /// How long an edge may be.
    pub span: Span<'a>,
}

impl Rule<'_> {
    /// The graph of this kind with no option.
    pub fn plain(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// The same rule for a stretch of the rows, counted from its start.
    pub fn within(&self, rows: Range<usize>) -> Result<Rule<'static>> {
        let span = match &self.span {
            Span::Any => Span::Any,
            Span::Rows(most) => Span::Rows(*most),
            Span::Since(earliest) => Span::Since(
                collected(earliest[rows.clone()].iter().map(|row| row - rows.start as i64))?.into(),
            ),
        };
        Ok(Rule { kind: self.kind, penetrable: self.penetrable, span })
    }

    /// Whether this is the graph of this kind with no option.
    pub fn is_plain(&self, kind: Kind) -> bool {
        self.kind == kind && self.penetrable == 0 && matches!(self.span, Span::Any)
    }

    /// Whether this is the horizontal graph with no option, which takes linear time on any input.
    pub fn is_plain_horizontal(&self) -> bool {
        self.is_plain(Kind::Horizontal)
    }
}
