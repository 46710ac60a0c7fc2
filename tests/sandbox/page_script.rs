//! A plugin's script in the page, denied and granted.

use super::*;

const PAGE: &str = "<script>secret = 1</script><h1>Untouched</h1>";

const ACTS: &str = r#"
    scribble = [
        { install = ["""() => ({
            write: () => (document.querySelector('h1').textContent = 'Scribbled'),
            peek: () => typeof secret,
        })""", 0] },
        { ask = 'write' }, { ask = 'peek' }, { ask = 'missing' }, 'pause',
    ]
    huge = [{ install = ['', 1048577] }]
    as_a_person = [{ request = 'input' }]
    eavesdrop = [{ request = 'hand-back' }]
    around = [{ request = 'script' }]"#;

fn with_grants(allow: &str) -> Home {
    Home::new().with_pipeline(&(hostile(&format!("allow = {allow}"), ACTS) + &builtin("page")))
}

fn perform(proxy: &mut Proxy, word: &str) -> Reply {
    proxy.ok("browser_snapshot", json!({ "target": word }))
}

#[test]
fn without_the_grant_no_script_runs_whatever_else_the_browser_may_be_asked() {
    let (home, site) = (with_grants("['browser:*']"), Site::pages(&[("/", PAGE)]));
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/"));
    let reply = perform(&mut proxy, "scribble");
    for function in ["install", "write", "pause"] {
        assert_has(&reply.field(function), &lacking("page-script"));
    }
    perform(&mut proxy, "around").has("Err(").has("page-script");
    for word in ["as_a_person", "eavesdrop"] {
        perform(&mut proxy, word).has("Err(").has("there is no operation");
    }
    proxy.ok("browser_snapshot", json!({})).has("Untouched");
}

#[test]
fn with_it_a_script_shares_the_dom_with_the_page_and_no_variable() {
    let (home, site) = (with_grants("['page-script']"), Site::pages(&[("/", PAGE)]));
    let mut proxy = home.proxy();
    assert_has(&perform(&mut proxy, "scribble").field("write"), "Absent");
    proxy.navigate(&site.url("/"));
    let reply = perform(&mut proxy, "scribble");
    assert_eq!(reply.field("peek"), r#"Ok(Ok("undefined"))"#);
    assert_has(&reply.field("missing"), "the script has no method");
    assert_eq!(reply.field("pause"), "Ok(())");
    proxy.ok("browser_snapshot", json!({})).has("Scribbled");
    perform(&mut proxy, "huge").has("1 MiB at most");
}
