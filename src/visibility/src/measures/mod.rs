//! Numbers that describe a whole graph.

mod distribution;
mod graph;
mod irreversibility;
mod paths;
mod spectrum;
mod transforms;
mod triangles;

use visiplex_runtime::{Result, Run};

use crate::rule::{Kind, Rule};
use crate::series::Series;
use graph::Graph;
pub use irreversibility::SurrogateTest;
pub use paths::closeness;
pub use transforms::Transform;
pub use triangles::sided_clustering;

/// A measure's name and its function, which gives NaN where the measure is not defined.
#[derive(Clone, Copy)]
pub struct Measure(&'static str, fn(&Graph) -> Result<f64>);

const MEASURES: &[Measure] = &[
    Measure("nodes", |graph| Ok(graph.size())),
    Measure("edges", |graph| Ok(graph.edges as f64)),
    Measure("mean_degree", |graph| Ok(graph.distribution.mean())),
    Measure("max_degree", |graph| Ok(graph.distribution.max())),
    Measure("degree_entropy", |graph| Ok(graph.distribution.entropy())),
    Measure("tail_slope", |graph| Ok(graph.distribution.tail_slope())),
    Measure("irreversibility", |graph| graph.irreversibility()),
    Measure("clustering", triangles::mean_clustering),
    Measure("assortativity", |graph| Ok(graph.assortativity())),
    Measure("motif_none", |graph| Ok(graph.motifs()[0])),
    Measure("motif_02", |graph| Ok(graph.motifs()[1])),
    Measure("motif_13", |graph| Ok(graph.motifs()[2])),
    Measure("motif_02_13", |graph| Ok(graph.motifs()[3])),
    Measure("motif_03", |graph| Ok(graph.motifs()[4])),
    Measure("motif_02_03", |graph| Ok(graph.motifs()[5])),
    Measure("motif_13_03", |graph| Ok(graph.motifs()[6])),
    Measure("motif_02_13_03", |graph| Ok(graph.motifs()[7])),
    Measure("degree_std", |graph| Ok(graph.distribution.standard_deviation())),
    Measure("mean_edge_length", |graph| Ok(graph.mean_edge_length())),
    Measure("degree_centroid", |graph| Ok(graph.degree_centroid())),
    Measure("hub_position", |graph| Ok(graph.hub_position())),
    Measure("power_law_exponent", |graph| Ok(graph.distribution.power_law_exponent())),
    // The exponent of fractional Brownian motion is 3 - 2H (Lacasa et al., 2009).
    Measure("hurst", |graph| Ok((3.0 - graph.distribution.power_law_exponent()) / 2.0)),
    Measure("mean_path_length", paths::mean_path_length),
    Measure("graph_index_complexity", spectrum::graph_index_complexity),
    Measure("mean_weighted_degree", |graph| graph.mean_weighted_degree()),
];

impl Measure {
    /// The measure of this name.
    pub fn named(name: &str) -> Option<Self> {
        MEASURES.iter().copied().find(|measure| measure.0 == name)
    }
}

/// One of the graphs of a series, and what to measure on it.
pub struct GraphRequest {
    /// It takes the place of the rule's kind.
    pub kind: Kind,
    /// What is done to the series first, in turn.
    pub transforms: [Transform; 2],
    /// In the order of their values.
    pub measures: Vec<Measure>,
}

/// Writes the measures of each request in turn. A slope's unit of time is `unit` clock steps.
pub fn describe(
    series: &Series,
    rule: &Rule,
    requests: &[GraphRequest],
    unit: f64,
    most_edges: usize,
    run: Run,
    out: &mut [f64],
) -> Result<()> {
    let mut out = out.iter_mut();
    // Neighbouring requests share what their transforms have in common.
    for family in requests.chunk_by(|a, b| a.transforms[0] == b.transforms[0]) {
        let (series, rule) = family[0].transforms[0].apply(series, rule, run)?;
        for alike in family.chunk_by(|a, b| a.transforms == b.transforms) {
            let (series, mut rule) = alike[0].transforms[1].apply(&series, &rule, run)?;
            for request in alike {
                rule.kind = request.kind;
                let graph = Graph::new(&series, &rule, unit, most_edges, run)?;
                for (measure, value) in request.measures.iter().zip(&mut out) {
                    *value = measure.1(&graph)?;
                }
            }
        }
    }
    Ok(())
}
