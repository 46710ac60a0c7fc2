//! Seeded mutation fuzzing, for ordinary tests of the plugins' parsers.
//!
//! `PWPROXY_FUZZ_CASES` sets how many cases each test runs, and `PWPROXY_FUZZ_SEED` the seed of the
//! first. A case depends on nothing but its seed, so a failure can be run again alone.

mod forgery;
mod page;
mod text;

use std::ops::RangeBounds;

pub use forgery::{assert_starts_no_line, lines};
pub use page::{Element, Page, SNAPSHOTS};

/// The source of one case's inputs. If the case panics, it prints them.
pub struct Case {
    seed: u64,
    random: fastrand::Rng,
    inputs: Vec<String>,
}

/// Checks a property on `cases` cases, unless the environment asks for another number.
pub fn check(cases: u64, mut property: impl FnMut(&mut Case)) {
    check_where(cases, |case| {
        property(case);
        true
    });
}

/// [`check`] for a property that holds only of some inputs, such as those that parse, and says
/// whether it applied. It fails if too few do: it would then prove little.
pub fn check_where(cases: u64, mut property: impl FnMut(&mut Case) -> bool) {
    let cases = setting("PWPROXY_FUZZ_CASES").unwrap_or(cases);
    let first = setting("PWPROXY_FUZZ_SEED").unwrap_or(0);
    let mut applied = 0;
    for seed in (0..cases).map(|offset| first.wrapping_add(offset)) {
        let mut case = Case { seed, random: fastrand::Rng::with_seed(seed), inputs: Vec::new() };
        applied += u64::from(property(&mut case));
    }
    assert!(cases < 100 || applied >= cases / 10, "it applied to only {applied} of {cases} cases");
}

fn setting(name: &str) -> Option<u64> {
    let value = std::env::var(name).ok()?;
    Some(value.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {value:?}")))
}

impl Case {
    pub fn number(&mut self, range: impl RangeBounds<usize>) -> usize {
        self.random.usize(range)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.number(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.number(..choices.len())].clone()
    }

    fn noted(&mut self, input: String) -> String {
        self.inputs.push(input.clone());
        input
    }
}

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("To run it again: PWPROXY_FUZZ_SEED={} PWPROXY_FUZZ_CASES=1", self.seed);
            self.inputs.iter().for_each(|input| eprintln!("Input: {input:?}"));
        }
    }
}
