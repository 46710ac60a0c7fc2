mod descriptions;
mod fuzzed;
mod generated;
mod generated_page;
mod sameness;
