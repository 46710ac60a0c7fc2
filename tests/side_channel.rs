//! The side channel on awkward pages, as seen through the default chain.

use crate::support::*;

fn evaluate(proxy: &mut Proxy, function: &str) -> Reply {
    proxy.ok("browser_evaluate", json!({ "function": function }))
}

fn look(proxy: &mut Proxy) -> Reply {
    proxy.ok("browser_snapshot", json!({}))
}

#[test]
fn dialogs_tabs_downloads_and_odd_documents_are_answered() {
    let page = r#"<title>Start</title><p id=out></p>
        <button id=ask onclick="setTimeout(() => confirm('Sure?') && setTimeout(() => out.append('Confirmed'), 200), 100)">Ask</button>
        <a id=tab href=/other target=_blank>Tab</a> <a id=save href=/other download=notes.txt>Save</a>
        <iframe sandbox srcdoc="Without scripts"></iframe>
        <iframe loading=lazy src=/other style="margin-top: 20000px"></iframe>"#;
    let site = Site::new(move |request| match request.path.as_str() {
        "/" => Response::html(page),
        "/picture" => {
            Response::new(200, "image/svg+xml", "<svg xmlns='http://www.w3.org/2000/svg'/>")
        }
        "/forward" => Response::html("<body onload=\"location = '/other'\">Passing through"),
        _ => Response::html("<title>Other tab</title>The other page"),
    });
    // Waiting for the lazy frame would take 30 s, and so time out.
    let home = Home::new().with("MCP_TIMEOUT_SECONDS", "28");
    let mut proxy = home.proxy();
    let blank = json!({ "url": "about:blank" });
    eventually("a browser", || {
        (!proxy.call("browser_navigate", blank.clone()).is_error).then_some(())
    });
    proxy.navigate(&site.url("/picture")).has("/picture");
    proxy.navigate(&site.url("/forward")).has("The other page");
    proxy.navigate(&site.url("/")).has("Without scripts").lacks("Blocked script");

    proxy.click("#ask").has("Sure?").has("browser_handle_dialog");
    proxy.ok("browser_handle_dialog", json!({ "accept": true })).has("Confirmed");
    proxy.click("#save").has("notes.txt");
    proxy.click("#tab").has("/other");
}

#[test]
fn the_page_behaves_as_it_does_without_the_probe() {
    let page = r#"<script>
        const natives = [setTimeout, fetch, SharedWorker, addEventListener, Function.prototype.toString];
        const seen = natives.map((native) => `${native.length} ${native}`);
        seen.push(Object.keys(window).filter((key) => /proxy|probe/.test(key)).length);
        clearTimeout(setTimeout(() => seen.push('cancelled')));
        clearTimeout(setInterval(() => seen.push('cancelled')));
        setTimeout(function (a, b) { 'use strict'; seen.push(`${this === window} ${a + b}`); }, 0, 1, 2);
        setTimeout("seen.push('text')");
        try { requestAnimationFrame('text'); } catch (error) { seen.push(error.name); }
        const unhandled = new Promise((resolve) => (onunhandledrejection = resolve));
        fetch('/', { signal: AbortSignal.abort() });
        setTimeout(function explode() { throw new RangeError('half a pair: \ud83d'); });
        const finished = unhandled.then(({ reason }) => new Promise((done) => setTimeout(done, 0, reason.name)));
        </script>"#;
    let (home, site) = (Home::new(), Site::pages(&[("/", page)]));
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/"));
    evaluate(&mut proxy, "async () => `${await finished}|${seen.join('|')}`").has(
        "AbortError|1 function setTimeout() { [native code] }|1 function fetch() { [native code] }|\
         1 function SharedWorker() { [native code] }|2 function addEventListener() { [native code] }|\
         0 function toString() { [native code] }|0|TypeError|true 3|text",
    );
    proxy
        .ok("get_console_content", json!({}))
        .has("RangeError: half a pair: \u{fffd}")
        .has("explode")
        .lacks("pwproxy-probe");
}

#[test]
fn a_look_is_never_stale() {
    // The page makes each change when the server answers, which no call through the proxy announces.
    let page = r#"<style>.hidden { display: none }</style>
        <input id=field aria-label=Field><input id=box type=checkbox aria-label=Box>
        <p class=hidden>Unhidden</p>
        <div id=host><template shadowrootmode=open><p>Shadow</p></template></div>
        <iframe srcdoc="<p>Frame</p>"></iframe>
        <script>
        const changes = [
            () => (field.value = 'Typed'),
            () => (box.checked = true),
            () => (host.shadowRoot.firstChild.textContent = 'Changed shadow'),
            () => (frames[0].document.body.textContent = 'Changed frame'),
            () => (document.styleSheets[0].cssRules[0].style.display = 'block'),
        ];
        const events = new EventSource('/next');
        events.onmessage = () => changes.shift()?.();
        </script>"#;
    let (permit, permits) = std::sync::mpsc::channel::<()>();
    let permits = std::sync::Mutex::new(permits);
    let site = Site::new(move |request| match request.path.as_str() {
        "/next" if permits.lock().unwrap().recv().is_ok() => {
            Response::new(200, "text/event-stream", "retry: 1\ndata: go\n\n")
        }
        _ => Response::html(page),
    });
    let home = Home::new();
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/"));
    let signs = ["Typed", "[checked]", "Changed shadow", "Changed frame", "Unhidden"];
    for (done, sign) in signs.into_iter().enumerate() {
        eventually("the page to listen", || (site.hits("/next") > done).then_some(()));
        look(&mut proxy).lacks(sign);
        permit.send(()).unwrap();
        eventually("the change", || (site.hits("/next") > done + 1).then_some(()));
        look(&mut proxy).has(sign);
    }
}
