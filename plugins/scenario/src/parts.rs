//! What `pwproxy test` reads from replies. Text is cut to a budget on its way out; parts are not.

use pwproxy_sdk::parts::Part;
use serde::{Deserialize, Serialize};

/// A scenario as a file or as Playwright code, in plain text.
pub const TEXT: &str = "test-text@1";

/// Why a call was refused, in plain text.
pub const ERROR: &str = "test-error@1";

/// How a replay went.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub name: String,
    pub steps: usize,
    pub failure: Option<Failure>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    /// Counted from 1.
    pub step: usize,
    pub action: String,
    pub reason: String,
    /// In the scenario's file.
    pub line: Option<usize>,
    /// If time ran out: which steps ran.
    pub out_of_time: Option<String>,
    /// Whether the reply's first image shows the page at the failure.
    pub has_screenshot: bool,
}

impl Part for Report {
    const NAME: &'static str = "test-report@1";
}

/// The scenarios that a reply lists or shows.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub scenarios: Vec<Summary>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub base_url: Option<String>,
    pub steps: usize,
    pub parameters: Vec<ParameterSummary>,
    /// Why a saved scenario cannot be read.
    pub problem: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ParameterSummary {
    pub name: String,
    pub required: bool,
}

impl Part for Listing {
    const NAME: &'static str = "test-list@1";
}
