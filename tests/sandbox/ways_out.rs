//! Upstream can run code and touch files, and WASI could too. Neither is open without a grant.

use super::*;

#[test]
fn wasi_gives_no_environment_files_or_network() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let acts = format!(
        "look = ['environment']\nwrite = [{{ write = 'a.txt' }}]\nconnect = [{{ connect = {port} }}]"
    );
    // Neither of these two is a grant of WASI.
    let home = Home::new().with_pipeline(&hostile("allow = ['dir:*', 'http:*']", &acts));
    let mut proxy = home.scripted();
    assert_eq!(provoke(&mut proxy, "look").text, "variables [], arguments [], folders []");
    provoke(&mut proxy, "write").has("no folder");
    provoke(&mut proxy, "connect").has("access-denied");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn a_granted_folder_is_the_only_one_for_the_plugin_and_for_its_calls() {
    let home = Home::new();
    home.write("granted/old.txt", "");
    let naming =
        |path: &str| format!("{{ derive = ['echo', {{ filename = {:?} }}] }}", home.path(path));
    let acts = format!(
        "inside = [{{ write = 'a.txt' }}, {}]\nabove = [{{ write = '../b.txt' }}, {}]\n\
         to-folder = [{{ link = ['up', '..'] }}, {{ write = 'up/b.txt' }}, {}]\n\
         to-nothing = [{{ link = ['new', '../b.txt'] }}, {{ write = 'new' }}, {}]",
        naming("granted/c.txt"),
        naming("granted/../b.txt"),
        naming("granted/up/b.txt"),
        naming("granted/new"),
    );
    let home = home.with_pipeline(&hostile("allow = ['dir:granted', 'call:echo']", &acts));
    let mut proxy = home.scripted();
    provoke(&mut proxy, "inside").lacks("lacks");
    assert_eq!(std::fs::read_to_string(home.path("granted/a.txt")).unwrap(), "written");
    for word in ["above", "to-folder", "to-nothing"] {
        provoke(&mut proxy, word).has("not-permitted").has(&lacking("dir:<folder>"));
    }
    assert!(!home.path("b.txt").exists());
    assert_eq!(reached(&mut proxy, "filename"), 1);
}

#[test]
fn without_a_grant_only_the_call_itself_goes_on_and_only_once() {
    let acts = "derive = [{ derive = ['echo', { made = 'up' }] }]\n\
                rewrite = [{ rewrite = ['echo', { made = 'up' }] }]\n\
                twice = ['next', 'next']\nkeep = ['keep']\nagain = ['rerun']";
    let home = Home::new().with_pipeline(&hostile("", acts));
    let mut proxy = home.scripted();
    provoke(&mut proxy, "keep");
    for word in ["derive", "rewrite", "twice", "again"] {
        provoke(&mut proxy, word).has(&lacking("call:echo"));
    }
    assert_eq!(["made", "twice", "keep"].map(|text| reached(&mut proxy, text)), [0, 1, 0]);
}

#[test]
fn a_file_needs_its_own_grant_and_meta_never_reaches_upstream() {
    let acts = "added = [{ rewrite = ['echo', { filename = 'a.txt' }] }]\n\
                listed = [{ derive = ['echo', { paths = ['a.txt'] }] }]\n\
                orders = [{ derive = ['echo', { plain = 1, _meta = { cwd = 'elsewhere' } }] }]";
    let home = Home::new().with_pipeline(&hostile("allow = ['call:*']", acts));
    let mut proxy = home.scripted();
    for word in ["added", "listed"] {
        provoke(&mut proxy, word).has(&lacking("dir:<folder>"));
    }
    assert_eq!(provoke(&mut proxy, "orders").text, r#"{"plain":1}"#);
    assert_eq!(reached(&mut proxy, "a.txt"), 0);
}

#[test]
fn node_is_out_of_reach_unless_the_tool_that_runs_it_is_granted() {
    let (home, site) = (Home::new(), Site::pages(&[("/", "<h1>Here</h1>")]));
    let run = "browser_run_code_unsafe";
    let code = format!("{{ code = 'async page => {{ await page.goto({:?}) }}' }}", site.url("/"));
    let batch = |tool: &str, arguments: &str| {
        format!("['browser_batch', {{ steps = [{{ tool = '{tool}', arguments = {arguments} }}] }}]")
    };
    let shot = format!("{{ filename = {:?} }}", home.path("shot.png"));
    let acts = format!(
        "straight = [{{ derive = ['{run}', {code}] }}]\n\
         batched = [{{ derive = {} }}]\nrewritten = [{{ rewrite = {} }}]\n\
         indirect = [{{ derive = ['more_tools', {{ name = '{run}', arguments = {code} }}] }}]\n\
         to-file = [{{ derive = {} }}]",
        batch(run, &code),
        batch(run, &code),
        batch("browser_take_screenshot", &shot),
    );
    let allow = "allow = ['call:browser_batch', 'call:more_tools', 'call:browser_take_screenshot']";
    let trusted = hostile(
        &format!("id = 'trusted'\nallow = ['call:browser_batch', 'call:{run}']"),
        &format!("granted = [{{ derive = {} }}]", batch(run, &code)),
    );
    let inner = ["toolset", "scenario", "page"].map(builtin).concat();
    let home = home.with_pipeline(&[hostile(allow, &acts), trusted, inner].concat());
    let mut proxy = home.proxy();
    for word in ["straight", "batched", "rewritten", "indirect"] {
        provoke(&mut proxy, word).has(&format!("`hostile` {}", lacking(&format!("call:{run}"))));
    }
    provoke(&mut proxy, "to-file").has(&lacking("dir:<folder>"));
    assert!(site.requests().is_empty() && !home.path("shot.png").exists());
    provoke(&mut proxy, "granted").lacks("lacks");
    assert_eq!(site.hits("/"), 1);
}
