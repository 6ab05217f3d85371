//! A graph with what most measures need of it, and the measures that take one pass.

use std::cell::OnceCell;

use visiplex_runtime::{Result, Run, collected, filled, reserve, resize};

use super::distribution::Distribution;
use crate::edges::{Adjacency, Links};
use crate::rule::{Rule, Span};
use crate::series::Series;
use crate::weights::{Weight, weigh};

pub(super) struct Graph<'a> {
    series: &'a Series<'a>,
    /// Clock steps in a slope's unit of time.
    unit: f64,
    pub run: Run<'a>,
    pub adjacency: Adjacency,
    pub edges: usize,
    /// Whether sight has no span and passes through nothing.
    pub plain: bool,
    /// The rows that have a value.
    pub nodes: Vec<u32>,
    /// One for each row.
    pub degrees: Vec<u32>,
    pub distribution: Distribution,
    /// The sum over the edges of the product of their ends' degrees.
    degree_products: f64,
    motifs: OnceCell<[f64; 8]>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(
        series: &'a Series,
        rule: &Rule,
        unit: f64,
        most_edges: usize,
        run: Run<'a>,
    ) -> Result<Self> {
        let links = Links::find(series, rule, most_edges, run)?;
        let (adjacency, rows) = (links.adjacency(run)?, series.len());
        let nodes = match series.missing() {
            0 => collected(0..rows as u32)?,
            _ => collected((0..rows as u32).filter(|&row| series.is_present(row as usize)))?,
        };
        // A row's degree is complete once the walk reaches it, and is then handed on to its later
        // neighbours. So one pass gives the products too.
        let (mut degrees, mut earlier_degrees) = (filled(rows, 0u32)?, filled(rows, 0u64)?);
        let mut degree_products = 0.0;
        for row in 0..rows {
            run.check()?;
            let degree = degrees[row] + adjacency.after(row).len() as u32;
            degrees[row] = degree;
            degree_products += f64::from(degree) * earlier_degrees[row] as f64;
            for &later in adjacency.after(row) {
                degrees[later as usize] += 1;
                earlier_degrees[later as usize] += u64::from(degree);
            }
        }
        let [distribution] =
            Distribution::each_of(degrees.iter().map(|&k| [k as usize]), rows - nodes.len())?;
        Ok(Self {
            series,
            unit,
            run,
            adjacency,
            edges: links.count(),
            plain: rule.penetrable == 0 && matches!(rule.span, Span::Any),
            distribution,
            nodes,
            degrees,
            degree_products,
            motifs: OnceCell::new(),
        })
    }

    /// The number of nodes.
    pub(super) fn size(&self) -> f64 {
        self.nodes.len() as f64
    }

    /// A row's numbers of earlier and of later neighbours.
    fn sides(&self, row: usize) -> [usize; 2] {
        let future = self.adjacency.after(row).len();
        [self.degrees[row] as usize - future, future]
    }

    pub(super) fn irreversibility(&self) -> Result<f64> {
        let (rows, missing) = (0..self.degrees.len(), self.degrees.len() - self.nodes.len());
        super::irreversibility::of_sides(rows.map(|row| self.sides(row)), missing)
    }

    /// The correlation between the degrees at the two ends of an edge.
    pub(super) fn assortativity(&self) -> f64 {
        let mean_degree = self.distribution.mean();
        // A node is the end of as many edges as its degree.
        let mean = self.distribution.mean_of(|k| k * k) / mean_degree;
        let variance = self.distribution.mean_of(|k| k * (k - mean).powi(2)) / mean_degree;
        let covariance = self.degree_products / self.edges as f64 - mean * mean;
        if variance > 0.0 { covariance / variance } else { f64::NAN }
    }

    /// The sum over the nodes of their place among the nodes times `weight(row)`.
    fn moment(&self, weight: impl Fn(usize) -> i64) -> f64 {
        let terms = (0..).zip(&self.nodes).map(|(place, &row)| place * weight(row as usize));
        terms.map(i128::from).sum::<i128>() as f64
    }

    /// In nodes. An edge adds the place of its later end, and takes off that of its earlier end.
    pub(super) fn mean_edge_length(&self) -> f64 {
        let balance = |[past, future]: [usize; 2]| past as i64 - future as i64;
        self.moment(|row| balance(self.sides(row))) / self.edges as f64
    }

    /// The mean place of the ends of the edges, from 0 at the first node to 1 at the last.
    pub(super) fn degree_centroid(&self) -> f64 {
        self.moment(|row| self.degrees[row].into()) / (2 * self.edges) as f64 / (self.size() - 1.0)
    }

    /// The place, from 0 to 1, of the first node of the highest degree.
    pub(super) fn hub_position(&self) -> f64 {
        let highest = self.distribution.max() as u32;
        let hub = self.nodes.iter().position(|&row| self.degrees[row as usize] == highest);
        hub.map_or(f64::NAN, |place| place as f64 / (self.size() - 1.0))
    }

    /// An edge weighs the absolute value of its angle (Supriya et al., 2016).
    pub(super) fn mean_weighted_degree(&self) -> Result<f64> {
        /// Edges that are weighed in one call, at least.
        const BATCH: usize = 1 << 16;
        let (mut edges, mut angles, mut sum) = (Vec::new(), Vec::new(), 0.0);
        for row in 0..self.degrees.len() {
            let laters = self.adjacency.after(row);
            reserve(&mut edges, laters.len())?;
            edges.extend(laters.iter().map(|&later| [row as i64, later.into()]));
            if edges.len() >= BATCH || row + 1 == self.degrees.len() {
                resize(&mut angles, edges.len(), 0.0)?;
                weigh(self.series, Weight::Angle, self.unit, &edges, self.run, &mut angles)?;
                sum += angles.iter().map(|angle| angle.abs()).sum::<f64>();
                edges.clear();
            }
        }
        Ok(2.0 * sum / self.size())
    }

    /// The share of each pattern among four consecutive nodes. The edges 0-2, 1-3 and 0-3 are
    /// worth 1, 2 and 4 in its index.
    pub(super) fn motifs(&self) -> &[f64; 8] {
        // Whether `a` sees each of two nodes. At most two others lie before them.
        let sees = |a: u32, others: [u32; 2]| {
            let laters = self.adjacency.after(a as usize);
            let Some(last) = laters.len().checked_sub(1) else { return [0; 2] };
            let nearest = [laters[0], laters[last.min(1)], laters[last.min(2)]];
            others.map(|b| usize::from((nearest[0] == b) | (nearest[1] == b) | (nearest[2] == b)))
        };
        self.motifs.get_or_init(|| {
            let [.., b, _, d] = self.nodes[..] else { return [f64::NAN; 8] };
            // Going backwards, the edge 0-2 of one window is the edge 1-3 of the next.
            let (mut counts, [mut second_fourth, _]) = ([0u32; 8], sees(b, [d, d]));
            for four in self.nodes.windows(4).rev() {
                let [first_third, first_fourth] = sees(four[0], [four[2], four[3]]);
                counts[first_third + 2 * second_fourth + 4 * first_fourth] += 1;
                second_fourth = first_third;
            }
            counts.map(|count| f64::from(count) / (self.size() - 3.0))
        })
    }
}
