//! The plugin's `config` table.

use reply_budget::{Budget, Size};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    max_bytes: usize,
    max_lines: Option<usize>,
    preview_bytes: usize,
    pub max_image_side: u32,
    pub max_image_bytes: u32,
}

impl Default for Config {
    fn default() -> Self {
        let Budget { reply, preview_bytes } = Budget::default();
        Self {
            max_bytes: reply.bytes,
            max_lines: None,
            preview_bytes,
            max_image_side: 2000,
            max_image_bytes: 1_000_000,
        }
    }
}

impl Config {
    pub fn check(&self) -> Result<(), String> {
        let Size { bytes, lines } = Budget::LEAST;
        if self.max_bytes < bytes || self.max_lines.is_some_and(|given| given < lines) {
            return Err(format!(
                "max_bytes must be at least {bytes}, and max_lines at least {lines}"
            ));
        }
        Ok(())
    }

    /// The default limit on lines suits pages. Source files and listings are judged by bytes alone.
    pub fn budget(&self, fronts_browser: bool) -> Budget {
        let most_possible = self.max_bytes.saturating_add(1);
        let default = if fronts_browser { Budget::default().reply.lines } else { most_possible };
        Budget {
            reply: Size { bytes: self.max_bytes, lines: self.max_lines.unwrap_or(default) },
            preview_bytes: self.preview_bytes,
        }
    }
}
