mod descriptions;
mod generated;
mod generated_page;
mod sameness;
