use std::sync::{Mutex, mpsc};

use crate::support::*;

/// Each answer to `/go` makes one change that the top document's markup does not show.
const PAGE: &str =
    "<input id=field aria-label=Field><div id=host></div><iframe srcdoc='<p>frame'></iframe>
    <button>Save</button><script>
    const shadow = host.attachShadow({ mode: 'open' });
    const changes = [
      () => (field.value = 'new value'),
      () => (shadow.innerHTML = '<p>new shadow'),
      () => (frames[0].document.body.textContent = 'new frame'),
    ];
    (async () => { for (;;) { await fetch('/go'); changes.shift()(); } })();
    </script>";

#[test]
fn repeat_looks_hit_and_no_change_is_missed() {
    let (go, gone) = mpsc::channel::<()>();
    let gone = Mutex::new(gone);
    let site = Site::new(move |request| {
        if request.path == "/go" {
            _ = gone.lock().unwrap().recv();
        }
        Response::html(PAGE)
    });
    let home = Home::new();
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/"));
    let count = |name: &str| {
        let stats: Value = serde_json::from_str(&home.ok(&["stats", "--json"])).unwrap();
        stats["counters"][name].as_u64().unwrap_or_default()
    };
    let hit = |proxy: &mut Proxy| {
        let before = count("page: snapshot hits");
        proxy.ok("browser_snapshot", json!({})).has("Save");
        count("page: snapshot hits") > before
    };

    for (done, change) in ["new value", "new shadow", "new frame"].into_iter().enumerate() {
        eventually("a hit", || hit(&mut proxy).then_some(()));
        go.send(()).unwrap();
        eventually("the change", || (site.hits("/go") > done + 1).then_some(()));
        proxy.ok("browser_snapshot", json!({})).has(change);
    }
    eventually("a hit", || hit(&mut proxy).then_some(()));
    proxy.ok("clear_cache", json!({}));
    assert!(!hit(&mut proxy));

    proxy.click("button \"Save\"");
    proxy.click("button \"Save\"");
    assert_eq!(count("heal: description hits"), 1);
}
