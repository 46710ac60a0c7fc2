use super::*;

/// A second proxy is the browser that looks at the first one's inspector. This much runs on every
/// system, and tests/inspector has the rest.
#[test]
fn the_embedded_inspector_shows_a_session_live_and_a_pages_text_as_text() {
    let markup = "<img src=/forged onerror=alert(1)>";
    let page = format!("<h1></h1><script>document.querySelector('h1').append('{markup}')</script>");
    let (home, site) = (Home::new().without(&[]), Site::pages(&[("/", &page)]));
    let server = Server::start(&home, &[]);
    let session = server.new_session();
    server.call(&session, "browser_navigate", json!({ "url": site.url("/") }));

    let viewer_home = Home::new();
    let mut viewer = viewer_home.proxy();
    viewer.navigate(&server.inspector_link);
    for (expression, wanted) in [
        ("'width ' + document.querySelector('canvas')?.width", "width 1280"),
        ("document.querySelector('.sessions')?.innerText", &session[..8]),
        ("document.querySelector('.replies')?.innerText", markup),
        ("'images: ' + document.images.length", "images: 0"),
    ] {
        let function = json!({ "function": format!("() => {expression}") });
        let mut shown = || viewer.ok("browser_evaluate", function.clone()).text.contains(wanted);
        eventually(wanted, || shown().then_some(()));
    }
    viewer.ok("get_console_content", json!({ "level": "error" })).lacks("Content Security Policy");
}
