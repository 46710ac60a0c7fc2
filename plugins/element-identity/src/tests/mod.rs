mod abridged;
mod descriptions;
mod generated;
mod generated_page;
mod sameness;
