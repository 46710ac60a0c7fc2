//! What a new pipeline file starts with.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files;
use crate::pipeline::{self, Loader};

fn schema_path(pipeline: &Path) -> PathBuf {
    pipeline.with_extension("schema.json")
}

/// The commented default, with the line that shows editors its schema.
pub fn new_file_text(loader: &Loader, path: &Path) -> String {
    let schema = schema_path(path);
    let name = schema.file_name().unwrap_or_default().display();
    format!("#:schema ./{name}\n\n{}", loader.default_text().replace("\r\n", "\n"))
}

pub fn write_schema(loader: &Loader, pipeline: &Path) -> Result<()> {
    let schema = format!("{:#}\n", pipeline::schema(loader)?);
    files::replace_shared(&schema_path(pipeline), schema.as_bytes())
}
