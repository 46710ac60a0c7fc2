//! Scales images down, and leaves out what cannot be made to fit.

use pwproxy_sdk::{Reply, Resized};

use crate::config::Config;

/// The fewest bytes that an image is squeezed into. Images that would get fewer are left out.
const MIN_IMAGE_BYTES: u64 = 50_000;

/// What JSON adds to a block's data.
const BLOCK_OVERHEAD_BYTES: u64 = 64;

/// Fits a reply's images and audio, and says what was done to them. Most replies have none.
///
/// A reply that loses every one of its images becomes an error.
pub fn fit(reply: &Reply, config: &Config) -> String {
    let blocks = reply.blocks();
    let media: Vec<_> = (0..)
        .zip(&blocks)
        .filter(|(_, block)| matches!(block.kind.as_str(), "image" | "audio"))
        .collect();
    let images: Vec<_> = media.iter().filter(|(_, block)| block.kind == "image").collect();
    let (limit, count) = (u64::from(config.max_image_bytes), media.len() as u64);
    let spare = limit.checked_sub(media.iter().map(|(_, block)| block.size).sum());
    // Scaling can make an image heavier, as when a WebP becomes a PNG.
    let share = |size: u64| match spare {
        Some(spare) => size + spare / count,
        None => (limit / count).max(MIN_IMAGE_BYTES.min(limit)),
    };

    let (mut scaled, mut unfit) = (Vec::new(), Vec::new());
    for &&(index, block) in &images {
        match reply.fit_image(index, config.max_image_side, share(block.size) as u32) {
            Ok(change) => scaled.extend(change.map(|change| (index, change))),
            Err(reason) => unfit.push((index, reason.to_string())),
        }
    }

    let sizes = if scaled.is_empty() { blocks.clone() } else { reply.blocks() };
    let (mut left, mut dropped) = (limit, Vec::from_iter(unfit.iter().map(|(index, _)| *index)));
    for &(index, _) in &media {
        if !dropped.contains(&index) {
            let size = sizes[index as usize].size.saturating_sub(BLOCK_OVERHEAD_BYTES);
            match left.checked_sub(size) {
                Some(rest) => left = rest,
                None => dropped.push(index),
            }
        }
    }
    dropped.sort_unstable();
    dropped.iter().rev().for_each(|&index| reply.remove_block(index));
    scaled.retain(|(index, _)| !dropped.contains(index));

    let unfit_note = match (unfit.as_slice(), images.len()) {
        ([], _) => String::new(),
        ([(_, reason)], 1) => format!("The tool ran, but its image was left out: {reason}."),
        ([(_, reason), ..], all) => {
            format!("{} of {all} images left out. The first of them: {reason}.", unfit.len())
        }
    };
    let heavy_note = match dropped.len() - unfit.len() {
        0 => String::new(),
        heavy => format!("{heavy} of {count} images or sounds left out: over {limit} bytes."),
    };
    if !images.is_empty() && images.iter().all(|(index, _)| dropped.contains(index)) {
        reply.set_error(true);
    }
    crate::join([&scaled_note(&scaled), &unfit_note, &heavy_note])
}

fn scaled_note(scaled: &[(u32, Resized)]) -> String {
    match scaled {
        [] => String::new(),
        [(_, only)] if only.from == only.to => "The image was compressed.".into(),
        [(_, only)] => {
            let [from, to] =
                [only.from, only.to].map(|[width, height]| format!("{width}x{height}"));
            format!("The image was scaled from {from} to {to}.")
        }
        all => format!("{} images were scaled down.", all.len()),
    }
}
