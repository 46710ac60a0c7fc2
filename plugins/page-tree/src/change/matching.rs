//! Pairs the equal lines of two pages, in near-linear time whatever the input.
//!
//! Lines that occur once on each side fix the frame, as in a patience diff. Myers' algorithm, which
//! is quadratic at worst, only ever sees the gaps between them, and those a window at a time.

use std::convert::Infallible;
use std::ops::Range;

use similar::algorithms::{DiffHook, myers};

const WINDOW: usize = 64;

/// The places of equal keys, rising on both sides.
pub(super) fn pairs(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);

    let (old_sorted, new_sorted) = (sorted(old, head..old_end), sorted(new, head..new_end));
    let mut unique = Vec::new();
    for (place, key) in old.iter().enumerate().take(old_end).skip(head) {
        if let ([_], [(_, other)]) = (places(&old_sorted, *key), places(&new_sorted, *key)) {
            unique.push((place, *other));
        }
    }

    let mut pairs: Vec<_> = (0..head).map(|place| (place, place)).collect();
    let (mut old_at, mut new_at) = (head, head);
    for (old_stop, new_stop) in longest_rising(&unique).into_iter().chain([(old_end, new_end)]) {
        // A line that the other side lacks cannot be paired, and would only use up the window.
        let old_gap: Vec<_> =
            (old_at..old_stop).filter(|&at| !places(&new_sorted, old[at]).is_empty()).collect();
        let new_gap: Vec<_> =
            (new_at..new_stop).filter(|&at| !places(&old_sorted, new[at]).is_empty()).collect();
        let [old_keys, new_keys] = [(old, &old_gap), (new, &new_gap)]
            .map(|(keys, gap)| gap.iter().map(|&at| keys[at]).collect::<Vec<_>>());
        pairs.extend(
            in_windows(&old_keys, &new_keys)
                .into_iter()
                .map(|(old, new)| (old_gap[old], new_gap[new])),
        );
        pairs.push((old_stop, new_stop));
        (old_at, new_at) = (old_stop + 1, new_stop + 1);
    }
    pairs.pop();
    pairs.extend((old_end..old.len()).zip(new_end..));
    pairs
}

fn sorted(keys: &[u64], range: Range<usize>) -> Vec<(u64, usize)> {
    let mut sorted: Vec<_> = range.map(|place| (keys[place], place)).collect();
    sorted.sort_unstable();
    sorted
}

fn places(sorted: &[(u64, usize)], key: u64) -> &[(u64, usize)] {
    let from = &sorted[sorted.partition_point(|&(other, _)| other < key)..];
    &from[..from.partition_point(|&(other, _)| other == key)]
}

/// The longest subsequence whose second numbers rise too.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, &(_, place)) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail].1 < place);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let chain = std::iter::successors(tails.last().copied(), |&index| previous[index]);
    let mut rising: Vec<_> = chain.map(|index| pairs[index]).collect();
    rising.reverse();
    rising
}

fn in_windows(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    let mut equal = Equal(Vec::new());
    let (mut old_at, mut new_at) = (0, 0);
    while old_at < old.len() && new_at < new.len() {
        let (old_end, new_end) = (old.len().min(old_at + WINDOW), new.len().min(new_at + WINDOW));
        let Ok(()) =
            myers::diff_deadline_raw(&mut equal, old, old_at..old_end, new, new_at..new_end, None);
        // What follows the last pair gets a second chance, as long as the window moves on by half.
        let moves_on = |&&(old, new): &&(usize, usize)| old + new >= old_at + new_at + WINDOW / 2;
        (old_at, new_at) = equal
            .0
            .last()
            .filter(moves_on)
            .map_or((old_end, new_end), |&(old, new)| (old + 1, new + 1));
    }
    equal.0
}

struct Equal(Vec<(usize, usize)>);

impl DiffHook for Equal {
    type Error = Infallible;

    fn equal(&mut self, old: usize, new: usize, length: usize) -> Result<(), Infallible> {
        self.0.extend((old..old + length).zip(new..));
        Ok(())
    }
}
