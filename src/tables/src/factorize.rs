//! Numbers the distinct keys of a column in their sorted order.

use std::hash::Hash;

use foldhash::HashMap;
use visiplex_runtime::{Error, Result, Run, collected, filled, pieces, reserve};

use crate::{BLOCK, Rows};

/// Writes the number of each row's key to `codes`, and returns the first row of each key.
///
/// Each thread numbers the keys of its own rows as it meets them. Those numbers are then replaced
/// by the places of the keys among all.
pub fn factorize<'a, K: Copy + Ord + Hash + Send + Sync + 'a>(
    keys: impl Rows<'a, K>,
    run: Run,
    codes: &mut [u32],
) -> Result<Vec<u32>> {
    let share = codes.len().div_ceil(run.threads()).max(BLOCK);
    let shares = run.map(codes.chunks_mut(share).enumerate(), |(number, codes)| {
        let mut seen = Seen { codes: HashMap::default(), keys: Vec::new() };
        for rows in pieces(0..codes.len(), BLOCK) {
            run.check()?;
            let start = number * share + rows.start;
            seen.encode(&keys(start..start + rows.len())?, start, &mut codes[rows])?;
        }
        Ok(seen.keys)
    })?;
    let mut all = Vec::new();
    reserve(&mut all, shares.iter().map(Vec::len).sum())?;
    all.extend(shares.iter().flatten().copied());
    all.sort_unstable();
    all.dedup_by_key(|(key, _)| *key);
    // The first row of a key in a share holds its old code, so sorting a share pairs old and new.
    run.each(codes.chunks_mut(share).zip(shares).enumerate(), |(number, (codes, mut keys))| {
        keys.sort_unstable();
        let (mut places, mut place) = (filled(keys.len(), 0)?, 0);
        for (key, row) in keys {
            place += all[place..].iter().take_while(|(other, _)| *other < key).count();
            places[codes[row as usize - number * share] as usize] = place as u32;
        }
        if places.iter().zip(0..).any(|(&new, old)| new != old) {
            codes.iter_mut().for_each(|code| *code = places[*code as usize]);
        }
        Ok(())
    })?;
    collected(all.iter().map(|&(_, row)| row))
}

/// The keys that one thread has met, each with its first row.
struct Seen<K> {
    codes: HashMap<K, u32>,
    keys: Vec<(K, u32)>,
}

impl<K: Copy + Eq + Hash> Seen<K> {
    fn encode(&mut self, keys: &[K], start: usize, codes: &mut [u32]) -> Result<()> {
        // In a sorted table a key is mostly the one before or its successor, and needs no hashing.
        let (mut last, mut misses) = (0, 0);
        for (row, (&key, code)) in keys.iter().zip(codes).enumerate() {
            let is_at = |code: usize| self.keys.get(code).is_some_and(|known| known.0 == key);
            let orderly = misses < 8 + row / 2;
            if orderly && is_at(last + 1) {
                last += 1;
            } else if !(orderly && is_at(last)) {
                misses += 1;
                last = match self.codes.get(&key) {
                    Some(&code) => code as usize,
                    None => self.insert(key, start + row)?,
                };
            }
            *code = last as u32;
        }
        Ok(())
    }

    #[cold]
    fn insert(&mut self, key: K, row: usize) -> Result<usize> {
        let code = self.keys.len();
        reserve(&mut self.keys, 1)?;
        self.codes.try_reserve(1).map_err(|_| Error::Memory(2 * code * size_of::<(K, u32)>()))?;
        self.codes.insert(key, code as u32);
        self.keys.push((key, row as u32));
        Ok(code)
    }
}
