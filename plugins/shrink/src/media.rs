//! Scales images down, and leaves out what cannot be made to fit.

use pwproxy_sdk::Reply;

use crate::config::Config;

/// The fewest bytes that an image is squeezed into. Images that would get fewer are left out.
const MIN_IMAGE_BYTES: u32 = 50_000;

/// What JSON adds to a block's data.
const BLOCK_OVERHEAD_BYTES: u64 = 64;

/// Fits a reply's images and audio, and says what was done to them. Most replies have none.
pub fn fit(reply: &Reply, config: &Config) -> String {
    let blocks = reply.blocks();
    let media: Vec<_> = (0..)
        .zip(&blocks)
        .filter(|(_, block)| matches!(block.kind.as_str(), "image" | "audio"))
        .collect();
    let total: u64 = media.iter().map(|(_, block)| block.size).sum();
    let share = match total <= u64::from(config.max_image_bytes) {
        true => config.max_image_bytes,
        false => (config.max_image_bytes / media.len() as u32)
            .max(MIN_IMAGE_BYTES.min(config.max_image_bytes)),
    };

    let mut scaled = Vec::new();
    for &(index, _) in media.iter().filter(|(_, block)| block.kind == "image") {
        // A format that the host cannot scale is judged by its size alone.
        if let Ok(Some(change)) = reply.fit_image(index, config.max_image_side, share) {
            let [from, to] =
                [change.from, change.to].map(|[width, height]| format!("{width}x{height}"));
            scaled.push(if from == to {
                "compressed".into()
            } else {
                format!("scaled from {from} to {to}")
            });
        }
    }

    let blocks = if scaled.is_empty() { blocks.clone() } else { reply.blocks() };
    let mut left = u64::from(config.max_image_bytes);
    let mut dropped = Vec::new();
    for &(index, _) in &media {
        match left.checked_sub(blocks[index as usize].size.saturating_sub(BLOCK_OVERHEAD_BYTES)) {
            Some(rest) => left = rest,
            None => dropped.push(index),
        }
    }
    dropped.iter().rev().for_each(|&index| reply.remove_block(index));

    let scaled = match scaled.as_slice() {
        [] => String::new(),
        [only] => format!("The image was {only}."),
        all => format!("{} images were scaled down.", all.len()),
    };
    let dropped = match dropped.len() {
        0 => String::new(),
        count => format!(
            "{count} of {} images or sounds left out: over {} bytes.",
            media.len(),
            config.max_image_bytes
        ),
    };
    crate::join([&scaled, &dropped])
}
