//! The plugin's `config` table.

use reply_budget::{Budget, Size};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    max_bytes: usize,
    max_lines: usize,
    preview_bytes: usize,
    pub max_image_side: u32,
    pub max_image_bytes: u32,
}

impl Default for Config {
    fn default() -> Self {
        let Budget { reply, preview_bytes } = Budget::default();
        Self {
            max_bytes: reply.bytes,
            max_lines: reply.lines,
            preview_bytes,
            max_image_side: 2000,
            max_image_bytes: 1_000_000,
        }
    }
}

impl Config {
    pub fn budget(&self) -> Result<Budget, String> {
        let Size { bytes, lines } = Budget::LEAST;
        if self.max_bytes < bytes || self.max_lines < lines {
            return Err(format!(
                "max_bytes must be at least {bytes}, and max_lines at least {lines}"
            ));
        }
        Ok(Budget {
            reply: Size { bytes: self.max_bytes, lines: self.max_lines },
            preview_bytes: self.preview_bytes,
        })
    }
}
