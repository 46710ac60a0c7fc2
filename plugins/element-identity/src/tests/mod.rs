mod descriptions;
mod sameness;
