//! An image is within the limits, or the reply says why it is not there.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{DynamicImage, ImageFormat};

use crate::support::*;

fn images(reply: &Reply) -> Vec<&Value> {
    let blocks = reply.result["content"].as_array().unwrap();
    blocks.iter().filter(|block| block["type"] == "image").collect()
}

/// The width and height of each image, which must be what its `mimeType` says.
fn sizes(reply: &Reply) -> Vec<(u32, u32)> {
    let size = |block: &Value| {
        let bytes = BASE64_STANDARD.decode(block["data"].as_str().unwrap()).unwrap();
        let format = ImageFormat::from_mime_type(block["mimeType"].as_str().unwrap()).unwrap();
        let image = image::load_from_memory_with_format(&bytes, format).unwrap();
        (image.width(), image.height())
    };
    images(reply).into_iter().map(size).collect()
}

fn encoded(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::new_rgb8(width, height).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn block(kind: &str, bytes: &[u8]) -> Value {
    json!({ "type": "image", "mimeType": format!("image/{kind}"), "data": BASE64_STANDARD.encode(bytes) })
}

/// The header of a BMP, which pwproxy can measure and cannot scale.
fn bitmap(width: u32) -> Vec<u8> {
    let fields = [0, 0, 54, 40, width, 1, 0x18_0001, 0, 0, 0, 0, 0, 0];
    [&b"BM"[..], &fields.map(u32::to_le_bytes).concat()].concat()
}

fn answered_with(proxy: &mut Proxy, blocks: &[Value]) -> Reply {
    proxy.call("verbatim", json!({ "content": blocks }))
}

#[test]
fn a_tall_screenshot_of_any_type_is_scaled_or_refused() {
    let page =
        |height| format!("<body style='margin: 0'><main style='height: {height}px'>Tall</main>");
    let site =
        Site::pages(&[("/12", &page(12_000)), ("/20", &page(20_000)), ("/70", &page(70_000))]);
    let home = Home::new();
    let mut proxy = home.proxy_with(&["--viewport-size", "300x300", "--timeout-action", "120000"]);
    let whole = |kind: &str| json!({ "fullPage": true, "type": kind });

    proxy.navigate(&site.url("/12"));
    for kind in ["webp", "png", "jpeg"] {
        let shot = proxy.ok("browser_take_screenshot", whole(kind));
        shot.has("scaled from 300x12000 to 50x2000");
        assert_eq!(sizes(&shot), [(50, 2000)]);
        assert_eq!(shot.text.matches(&format!(".{kind}")).count(), 1, "{}", shot.text);
    }

    proxy.navigate(&site.url("/20"));
    for arguments in [
        whole("webp"),
        json!({ "fullPage": true, "filename": "tall.webp" }),
        json!({ "target": "main", "type": "webp" }),
    ] {
        let refused = proxy.fails("browser_take_screenshot", arguments);
        refused.has("at most 16,383 pixels").has("type=\"png\"").lacks(".webp");
        assert!(images(&refused).is_empty());
    }
    assert!(!home.path("tall.webp").exists());
    assert_eq!(sizes(&proxy.ok("browser_take_screenshot", whole("png"))), [(30, 2000)]);

    proxy.navigate(&site.url("/70"));
    proxy.fails("browser_take_screenshot", whole("jpeg")).has("at most 65,500 pixels");
}

#[test]
fn another_servers_images_are_scaled_in_every_type_that_models_take() {
    let home = Home::new();
    let mut proxy = home.scripted();
    for (kind, format) in [
        ("png", ImageFormat::Png),
        ("jpeg", ImageFormat::Jpeg),
        ("webp", ImageFormat::WebP),
        ("gif", ImageFormat::Gif),
    ] {
        let mut wide = block(kind, &encoded(4000, 20, format));
        wide["annotations"] = json!({ "audience": ["user"] });
        let reply = answered_with(&mut proxy, &[wide]);
        assert_eq!((sizes(&reply), reply.is_error), (vec![(2000, 10)], false), "{kind}");
        assert_eq!(images(&reply)[0]["annotations"]["audience"][0], "user");
    }

    let data = BASE64_STANDARD.encode(encoded(4000, 20, ImageFormat::Png));
    let wrapped = format!("{}\r\n{}\n", &data[..76], data[76..].trim_end_matches('='));
    let wrapped = json!({ "type": "image", "mimeType": "image/png", "data": wrapped });
    assert_eq!(sizes(&answered_with(&mut proxy, &[wrapped])), [(2000, 10)]);

    for small in [
        block("webp", &encoded(20, 20, ImageFormat::WebP)),
        block("bmp", &bitmap(20)),
        block("svg+xml", b"<svg xmlns='http://www.w3.org/2000/svg'/>"),
    ] {
        let reply = answered_with(&mut proxy, std::slice::from_ref(&small));
        assert_eq!((images(&reply), reply.is_error), (vec![&small], false));
    }
}

#[test]
fn an_image_that_cannot_be_fitted_is_left_out_with_the_reason() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let wide = encoded(4000, 20, ImageFormat::Png);
    let mut vast = encoded(20, 20, ImageFormat::Gif);
    vast[6..10].fill(0xff);
    for (bad, reason) in [
        (block("png", b""), "it is empty"),
        (block("jpeg", b"<html>Not found</html>"), "damaged, or of an unknown type"),
        (json!({ "type": "image", "mimeType": "image/png", "data": "data:," }), "not base64"),
        (block("png", &wide[..wide.len() / 2]), "and damaged"),
        (block("bmp", &bitmap(4000)), "only PNG, JPEG, WebP and GIF can be scaled"),
        (block("gif", &vast), "too large to scale"),
        (block("svg+xml", &vec![b' '; 800_000]), "SVG cannot be scaled"),
    ] {
        let text = json!({ "type": "text", "text": "The chart:" });
        let reply = answered_with(&mut proxy, &[text, bad]);
        reply.has("The chart:").has("its image was left out").has(reason);
        assert!(reply.is_error && images(&reply).is_empty(), "{reason}");
    }

    let mixed = answered_with(&mut proxy, &[block("png", b""), block("png", &wide)]);
    mixed.has("1 of 2 images left out").has("scaled from 4000x20");
    assert_eq!((sizes(&mixed), mixed.is_error), (vec![(2000, 10)], false));
}
