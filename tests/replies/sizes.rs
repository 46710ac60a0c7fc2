//! Pages, results and images that are far over the budget.

use base64::Engine;

use super::{assert_in_budget, read_all};
use crate::support::*;

fn table() -> String {
    let rows: String = (0..5000).map(|row| format!("<tr><td>Item {row}<td>in stock")).collect();
    let sell = "for (const row of stock.rows) row.cells[1].textContent = 'sold'";
    format!(
        "<h1>Stock</h1><table id=stock>{rows}</table><button onclick=\"{sell}\">Sell all</button>"
    )
}

#[test]
fn everything_large_fits_the_budget_and_can_be_read_in_full() {
    // Mostly Latin, since a browser that lacks the fonts takes minutes over a megabyte of the rest.
    let line = "漢字😀".repeat(2000) + &" word".repeat(200_000);
    let site = Site::pages(&[
        ("/table", &table()),
        ("/line", &format!("<p>{line} needle</p>")),
        (
            "/tall",
            "<div style='height: 20000px; background: linear-gradient(red, blue)'>Tall</div>",
        ),
    ]);
    let home = Home::new();
    let mut proxy = home.proxy();

    let view = proxy.navigate(&site.url("/table"));
    assert!(view.has("Item 0 | in stock").has("more rows [ref=").text.len() < 2600);
    let whole = read_all(&mut proxy, json!({ "target": view.ref_of("more rows") }), 8000);
    let rows: Vec<_> = whole.lines().filter_map(|line| Some(line.split_once("]: ")?.1)).collect();
    assert_eq!(rows, (0..5000).map(|row| format!("Item {row} | in stock")).collect::<Vec<_>>());
    assert_in_budget(
        proxy.ok("get_content", json!({ "search_for": "item" })).has("4980 more matches"),
    );
    assert_in_budget(
        proxy.ok("browser_find", json!({ "text": "item 4321" })).has("Item 4321 | in stock"),
    );
    assert_in_budget(proxy.ok("browser_snapshot", json!({})).has("more rows"));
    proxy.ok("get_content", json!({}));
    // The button is below the table, so the last rows are the ones on screen.
    assert_in_budget(proxy.click(&view.ref_of("button \"Sell all\"")).has("Item 4980 | sold"));
    assert_in_budget(proxy.ok("get_content", json!({})).has("Changes since").has("lines left out"));

    assert_in_budget(proxy.navigate(&site.url("/line")).has("漢字😀").lacks("\u{fffd}"));
    assert_in_budget(proxy.ok("get_content", json!({ "search_for": "needle" })).has("word needle"));
    assert_in_budget(
        proxy.ok("get_content", json!({ "page": 2 })).has("cut in mid-line").lacks("\u{fffd}"),
    );

    proxy.navigate(&site.url("/tall"));
    let result = proxy.ok("browser_evaluate", json!({ "function": "() => '😀'.repeat(9000)" }));
    assert_in_budget(&result);
    let stored = read_all(&mut proxy, json!({ "ref_id": result.field("ref_id") }), 8000);
    assert_has(&stored, &"😀".repeat(9000));

    let shot = proxy.ok("browser_take_screenshot", json!({ "fullPage": true }));
    let again = proxy.ok("get_content", json!({ "ref_id": shot.field("ref_id") }));
    for reply in [&shot, &again] {
        // Both are scaled from the original, so that is what was stored.
        reply.has("scaled from 1280x200");
        let blocks = reply.result["content"].as_array().unwrap();
        let data = blocks.iter().find_map(|block| block["data"].as_str()).unwrap();
        let bytes = base64::prelude::BASE64_STANDARD.decode(data).unwrap();
        let image = image::load_from_memory(&bytes).unwrap();
        assert!(data.len() <= 1_000_000 && image.width().max(image.height()) == 2000);
    }
}
