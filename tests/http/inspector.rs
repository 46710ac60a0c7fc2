use super::*;

/// A second proxy is the browser that looks at the first one's inspector.
#[test]
fn the_inspector_shows_a_session_live_and_a_pages_text_as_text() {
    let markup = "<img src=/forged onerror=alert(1)>";
    let page = format!(
        "<h1></h1><script>document.querySelector('h1').textContent = '{markup}'; console.error('{markup}')</script>"
    );
    let (home, site) = (Home::new().without(&[]), Site::pages(&[("/", &page)]));
    let server = Server::start(&home, &[]);
    let session = server.new_session();
    server.call(&session, "browser_navigate", json!({ "url": site.url("/") }));

    let viewer_home = Home::new();
    let mut viewer = viewer_home.proxy();
    viewer.navigate(&server.inspector_link);
    let evaluate = |viewer: &mut Proxy, expression: &str| {
        viewer.ok("browser_evaluate", json!({ "function": format!("() => {expression}") }))
    };
    let shows = |viewer: &mut Proxy, expression: &str, wanted: &str| {
        eventually(wanted, || evaluate(viewer, expression).text.contains(wanted).then_some(()));
    };
    shows(&mut viewer, "'width ' + document.querySelector('#screen').naturalWidth", "width 1280");
    shows(&mut viewer, "document.querySelector('#console').innerText", markup);
    let shown = evaluate(&mut viewer, "document.body.innerText");
    for wanted in [
        &session[..8],
        "browser_navigate",
        "changed the reply",
        "ran browser_navigate",
        "Tokens saved",
        "toolset",
    ] {
        shown.has(wanted);
    }
    evaluate(&mut viewer, "[...document.querySelectorAll('pre')].map((side) => side.innerText.includes('onerror')).join()").has("true,true");
    evaluate(&mut viewer, "'images: ' + document.images.length").has("images: 1");

    server.call(&session, "browser_take_screenshot", json!({}));
    shows(
        &mut viewer,
        "'width ' + document.querySelector('#call img')?.naturalWidth",
        "width 1280",
    );
    home.write("pipeline.toml", "[[interceptor]]\nname = \"shirnk\"");
    shows(&mut viewer, "document.querySelector('#problems').innerText", "Did you mean `shrink`?");
    viewer.ok("get_console_content", json!({ "level": "error" })).lacks("Content Security Policy");
}
