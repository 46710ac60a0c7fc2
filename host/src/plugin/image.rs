//! Scaling an image into limits. It is the host's job so that no plugin has to carry codecs.

use std::io::Cursor;

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, ImageReader};
use serde_json::{Value, json};

/// If the block does not fit: the one to replace it, and how its size changed.
pub fn fit(block: &Value, max_side: u32, max_bytes: usize) -> Result<Option<(Value, Value)>> {
    let data = block["data"]
        .as_str()
        .filter(|_| block["type"] == "image")
        .context("the block is not an image")?;
    let bytes = BASE64_STANDARD.decode(data)?;
    let reader = || ImageReader::new(Cursor::new(&bytes)).with_guessed_format();
    let (width, height) = reader()?.into_dimensions()?;
    if width.max(height) <= max_side && data.len() <= max_bytes {
        return Ok(None);
    }
    let original = reader()?.decode()?;
    let mut side = width.max(height).min(max_side);
    while side > 0 {
        let scaled = original.thumbnail(side, side);
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            let data = BASE64_STANDARD.encode(encode(&scaled, format)?);
            if data.len() <= max_bytes {
                let change =
                    json!({ "from": [width, height], "to": [scaled.width(), scaled.height()] });
                return Ok(Some((
                    json!({ "type": "image", "data": data, "mimeType": format.to_mime_type() }),
                    change,
                )));
            }
        }
        side = side * 3 / 4;
    }
    bail!("no image fits in {max_bytes} bytes")
}

fn encode(image: &DynamicImage, format: ImageFormat) -> Result<Vec<u8>> {
    let mut encoded = Cursor::new(Vec::new());
    match format {
        ImageFormat::Jpeg => {
            JpegEncoder::new_with_quality(&mut encoded, 80).encode_image(&image.to_rgb8())?
        }
        _ => image.write_to(&mut encoded, format)?,
    }
    Ok(encoded.into_inner())
}
