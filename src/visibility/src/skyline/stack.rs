//! The long edges of the horizontal graph, by a stack that never branches.

use std::hint::select_unpredictable;

/// A sample that may have an edge beyond what has been searched.
#[derive(Clone, Copy)]
pub(super) struct Summit {
    /// In the order of heights. Integers compare sooner than floats.
    key: i64,
    pub place: u32,
    /// The index of a waiting summit: the one under this on the stack, or the last before this.
    link: u32,
}

/// The bottom of the stack, which is higher than any sample.
const FLOOR: Summit = Summit { key: i64::MAX, place: 0, link: 0 };

impl Summit {
    #[inline(always)]
    pub(super) fn new(height: f64, place: usize) -> Self {
        let bits = (height + 0.0).to_bits() as i64;
        Self { key: bits ^ (bits >> 63 & i64::MAX), place: place as u32, link: 0 }
    }

    /// A seeking summit that comes after so many waiting ones, the floor included.
    #[inline(always)]
    pub(super) fn after(self, waiting: usize) -> Self {
        Self { link: waiting as u32 - 1, ..self }
    }
}

/// The two ends of long edges, each in order of place.
pub(super) struct Summits {
    /// Those that look for an earlier end.
    pub seeking: Vec<Summit>,
    /// The floor, and those that wait for a later end. With no seeking summit between, they fall.
    pub waiting: Vec<Summit>,
}

impl Summits {
    pub(super) fn with_capacity(seeking: usize, waiting: usize) -> Self {
        let mut summits = Self {
            seeking: Vec::with_capacity(seeking + 1),
            waiting: Vec::with_capacity(waiting + 2),
        };
        summits.waiting.push(FLOOR);
        summits
    }

    /// Finds the edges, whose later ends never fall. Returns the summits that are still open,
    /// with no floor.
    #[inline(always)]
    pub(super) fn link(self, links: &mut Vec<[u32; 2]>) -> Self {
        let Self { mut seeking, mut waiting } = self;
        let seekers = seeking.len();
        seeking.push(FLOOR.after(waiting.len()));
        waiting.push(FLOOR);
        for (index, summit) in waiting.iter_mut().enumerate() {
            summit.link = index.saturating_sub(1) as u32;
        }
        // Those before the first waiting summit can only stay open.
        let mut open = seeking[..seekers].partition_point(|summit| summit.link == 0);
        *links = vec![[0; 2]; if open < seekers { seekers - open + waiting.len() } else { 0 }];
        let (mut seeker, mut top, mut found) = (open, seeking[open].link, 0);
        while seeker < seekers {
            let (later, earlier) = (seeking[seeker], waiting[top as usize]);
            let next_run = seeking[seeker + 1].link;
            links[found] = [earlier.place, later.place];
            found += usize::from(top != 0);
            seeking[open] = later;
            open += usize::from(top == 0);
            let rest = select_unpredictable(earlier.key <= later.key, earlier.link, top);
            // The summits that follow this seeker are already chained, so one link pushes them all.
            waiting[later.link as usize + 1].link = rest;
            let stopped = earlier.key >= later.key;
            top = select_unpredictable(stopped & (next_run != later.link), next_run, rest);
            seeker += usize::from(stopped);
        }
        links.truncate(found);
        seeking.truncate(open);
        // Moves the stack to the end of its vector.
        let mut start = waiting.len();
        while top != 0 {
            start -= 1;
            waiting[start] = waiting[top as usize];
            top = waiting[start].link;
        }
        Self { seeking: seeking.to_vec(), waiting: waiting[start..].to_vec() }
    }

    /// The edges between blocks, from what each left open.
    pub(super) fn link_between(blocks: &[Self]) -> Vec<[u32; 2]> {
        // The first waiting summit of a block is its highest sample.
        let raise = |highest: i64, block: &Self| {
            highest.max(block.waiting.first().map_or(i64::MIN, |s| s.key))
        };
        let mut later = vec![i64::MIN; blocks.len()];
        for number in (1..blocks.len()).rev() {
            later[number - 1] = raise(later[number], &blocks[number]);
        }
        let (mut all, mut earlier) = (Self::with_capacity(0, 0), i64::MIN);
        for (block, later) in blocks.iter().zip(later) {
            // Nothing lies behind a summit that tops all on that side, which in a trend is most.
            let seeking = block.seeking.partition_point(|summit| summit.key < earlier) + 1;
            let hidden =
                block.waiting.partition_point(|summit| summit.key > later).saturating_sub(1);
            all.seeking.extend(
                block.seeking.iter().take(seeking).map(|summit| summit.after(all.waiting.len())),
            );
            all.waiting.extend(&block.waiting[hidden..]);
            earlier = raise(earlier, block);
        }
        let mut links = Vec::new();
        if blocks.len() > 1 {
            all.link(&mut links);
        }
        links
    }
}
