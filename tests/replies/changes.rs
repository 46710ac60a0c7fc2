//! What the reply to an action says, in a real browser.

use crate::support::*;

const SHOP: &str = include_str!("shop.html");

fn site() -> Site {
    Site::new(|request| {
        let menu = SHOP.lines().nth(1).unwrap();
        let alert =
            if request.method == "POST" { "<p role=alert>Name is required</p>" } else { "" };
        let form = "<p>Tell us who you are.</p><form method=post><input aria-label=Name><button>Send</button></form>";
        match request.path.as_str() {
            "/" => Response::html(SHOP),
            "/form" => Response::html(format!("{menu}<main>{alert}{form}</main>")),
            _ => Response::new(404, "text/html", "<h1>No such page</h1>"),
        }
    })
}

#[test]
fn each_action_answers_with_its_effect_and_cursors_survive_a_restart() {
    let (site, home) = (site(), Home::new());
    let mut proxy = home.proxy();
    let view = proxy.navigate(&site.url("/"));
    view.has("Page: Shop")
        .has("link \"Help\"")
        .lacks("cursor")
        .lacks("/url")
        .lacks("\nref_id: forged");
    view.lacks("\"Pay\" [ref=");
    let first = proxy.ok("get_content", json!({})).has("listitem").text.clone();
    assert_has(&first, "Green");

    proxy.click(&view.ref_of("button \"Nothing\"")).has("No changes on the page.");
    let typed =
        proxy.ok("browser_type", json!({ "target": view.ref_of("textbox"), "text": "Par" }));
    typed.has("+   option \"Parma\" [ref=").lacks("Basket");
    let removed = proxy.click(&view.ref_of("button \"Remove\""));
    removed.has("\n- listitem: Green\n").lacks("Nothing");
    let remove = proxy.ok("browser_snapshot", json!({})).ref_of("button \"Remove\"");
    proxy.click(&view.ref_of("button \"Redraw\"")).has("No changes on the page.");

    let asked = proxy.click(&view.ref_of("button \"Ask\""));
    asked.has("+ dialog \"Sure?\"").lacks("\n- ");
    let closed = proxy.click(&asked.ref_of("button \"Close\""));
    closed.has("- dialog \"Sure?\"").lacks("\n+ ");

    // A scoped look leaves the refs outside it alone.
    let look = proxy.ok("browser_snapshot", json!({}));
    let scoped = proxy.ok("browser_snapshot", json!({ "target": look.ref_of("navigation") }));
    scoped.has("link \"Help\"").lacks("Basket");
    proxy.click(&remove).has("- listitem: Black").lacks("Healed");
    let routed = proxy.click(&look.ref_of("button \"Route\""));
    routed.has("Page: Paid").has("/paid").lacks("Basket");

    let form = proxy.click(&view.ref_of("link \"Form\""));
    form.has("navigation [ref=").has("… 5 lines").lacks("link \"Help\"");
    let refused = proxy.click(&form.ref_of("button \"Send\""));
    refused.has("+ alert [ref=").has("Name is required").has("button \"Send\" [ref=");
    proxy.navigate(&site.url("/gone")).has("HTTP status: 404").has("No such page");
    proxy.close();

    let mut proxy = home.proxy();
    let later = json!({ "ref_id": routed.field("ref_id") });
    let changes = proxy.ok("get_content", later.clone());
    changes.has(&format!("Changes since ref_id {}", view.field("ref_id"))).has("- listitem: Green");
    assert!(proxy.ok("get_content", later).text.starts_with("No changes"));
    let again = json!({ "ref_id": view.field("ref_id"), "reset_cursor": true });
    assert_eq!(proxy.ok("get_content", again).text, first);
}

#[test]
fn a_preview_of_nothing_gives_metadata_and_a_ref_id() {
    let default = std::fs::read_to_string(repository("host/src/pipeline/default.toml")).unwrap();
    let pipeline =
        default.replace("name = \"shrink\"", "name = \"shrink\"\nconfig = { preview_bytes = 0 }");
    let (site, home) = (site(), Home::new().with_pipeline(&pipeline));
    let mut proxy = home.proxy();
    let reply = proxy.navigate(&site.url("/"));
    reply.has("Page: Shop").lacks("[ref=");
    proxy
        .ok("get_content", json!({ "ref_id": reply.field("ref_id"), "view": "text" }))
        .has("# Basket");
}
