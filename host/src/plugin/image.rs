//! Scaling an image into limits. It is the host's job so that no plugin has to carry codecs.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use imagesize::ImageSize;
use serde_json::{Value, json};

/// If the block does not fit: the one to replace it, and how its size changed. An error means that
/// it is not known to fit, and cannot be made to.
pub fn fit(block: &Value, max_side: u32, max_bytes: usize) -> Result<Option<(Value, Value)>> {
    let data = block["data"]
        .as_str()
        .filter(|_| block["type"] == "image")
        .context("the block is not an image")?;
    let unwrapped: String = data.split_ascii_whitespace().collect();
    let bytes = BASE64.decode(unwrapped).ok().context("its data is not base64")?;
    ensure!(!bytes.is_empty(), "it is empty");
    // A drawing has no size in pixels.
    if block["mimeType"].as_str().is_some_and(|kind| kind.starts_with("image/svg")) {
        ensure!(data.len() <= max_bytes, "it is over {max_bytes} bytes, and SVG cannot be scaled");
        return Ok(None);
    }
    let ImageSize { width, height } =
        imagesize::blob_size(&bytes).ok().context("it is damaged, or of an unknown type")?;
    if width.max(height) <= max_side as usize && data.len() <= max_bytes {
        return Ok(None);
    }
    let original = decode(&bytes).or_else(|error| {
        let obstacle = match error {
            ImageError::Unsupported(_) => "only PNG, JPEG, WebP and GIF can be scaled",
            ImageError::Limits(_) => "too large to scale",
            _ => "damaged",
        };
        bail!("it is over the limits at {width}x{height} and {} bytes, and {obstacle}", data.len())
    })?;

    let mut side = original.width().max(original.height()).min(max_side);
    while side > 0 {
        let scaled = original.thumbnail(side, side);
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            // JPEG has no side over 65,535 pixels.
            let data = encode(&scaled, format).map(|encoded| BASE64.encode(encoded));
            if let Some(data) = data.ok().filter(|data| data.len() <= max_bytes) {
                let mut fitted = block.clone();
                fitted["data"] = data.into();
                fitted["mimeType"] = format.to_mime_type().into();
                let [from, to] = [&original, &scaled].map(|it| [it.width(), it.height()]);
                return Ok(Some((fitted, json!({ "from": from, "to": to }))));
            }
        }
        side = side * 3 / 4;
    }
    bail!("no image fits in {max_bytes} bytes")
}

/// A photo is turned as its metadata says, since the scaled one has none.
fn decode(bytes: &[u8]) -> Result<DynamicImage, ImageError> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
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
