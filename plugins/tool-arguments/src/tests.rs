mod mending;
mod names;
mod places;
