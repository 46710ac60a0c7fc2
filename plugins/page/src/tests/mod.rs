mod fuzzed;
mod looks;
mod refs;
mod replies;
mod sections;
mod upstream;
