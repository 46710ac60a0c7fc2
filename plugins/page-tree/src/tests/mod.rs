mod abridged;
mod changes;
mod fuzzed;
mod listings;
mod pages;
mod parsing;
mod reader;
mod searches;
mod views;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
