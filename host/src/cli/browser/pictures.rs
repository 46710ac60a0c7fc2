//! A terminal shows no images, so a reply names their files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::chain::{Block, Reply};
use crate::{clock, files};

/// Takes the images out of a reply, and gives the paths that it then has in their place.
///
/// Paths in it are relative to `base`. An image that has no file yet gets one in `output`, and the
/// last goes to `wanted` if that is given.
pub fn to_files(
    reply: &mut Reply,
    base: &Path,
    output: &Path,
    wanted: Option<&Path>,
) -> Result<Vec<PathBuf>> {
    let images = Vec::from_iter(reply.blocks.extract_if(.., |block| block.kind() == "image"));
    let (mut lines, mut paths) = (Vec::new(), Vec::new());
    // Upstream's own file is of the full size, where the image may have been scaled for a model.
    for line in reply.text().split('\n') {
        let saved = line.split_once("- [Screenshot of ").and_then(|(before, link)| {
            // A batch's step that is given a file has no image. What follows other words is a page's.
            let is_of_step = before.starts_with("Step ") && before.matches(' ').count() == 2;
            let is_expected = before.is_empty() && (!images.is_empty() || wanted.is_some());
            (is_of_step || is_expected).then_some(())?;
            let path = base.join(link.strip_suffix(')')?.rsplit_once("](")?.1);
            path.is_file().then(|| (before, files::in_real_folder(&path)))
        });
        match saved {
            Some((before, path)) => {
                let path = deliver(path, wanted)?;
                lines.push(format!("{before}{}", path.display()));
                paths.push(path);
            }
            None => lines.push(line.into()),
        }
    }
    if paths.is_empty() {
        for (index, image) in images.iter().enumerate() {
            let path = deliver(save(image, output, index)?, wanted)?;
            lines.push(path.display().to_string());
            paths.push(path);
        }
    }
    if !paths.is_empty() {
        reply.set_text(lines.join("\n").trim_start_matches('\n'));
    }
    Ok(paths)
}

fn save(image: &Block, output: &Path, index: usize) -> Result<PathBuf> {
    let image = image.to_json();
    let bytes = STANDARD.decode(image["data"].as_str().unwrap_or_default());
    let kind = image["mimeType"].as_str().unwrap_or_default().trim_start_matches("image/");
    let extension = String::from_iter(kind.chars().take_while(char::is_ascii_alphanumeric));
    let path = output.join(format!("image-{}-{index}.{extension}", clock::now()));
    files::replace(&path, &bytes.context("the reply's image is damaged")?).map(|()| path)
}

fn deliver(saved: PathBuf, wanted: Option<&Path>) -> Result<PathBuf> {
    let Some(wanted) = wanted else { return Ok(saved) };
    files::replace_shared(wanted, &fs_err::read(&saved)?)
        .with_context(|| format!("the picture is only at {}", saved.display()))?;
    Ok(std::path::absolute(wanted)?)
}
