//! Each capability, denied and granted, on a component that every release must go on running.

use sha2::{Digest, Sha256};

use super::*;

const FIXTURE: &str = "tests/fixtures/every-import-1.0.0.wasm";

/// Each capability, and what the fixture says when it has that one alone.
const GRANTED: [(&str, &str); 9] = [
    ("call:echo", r#"{"from":"probe"}"#),
    ("history:write", "8 ()"),
    ("history:read", "None None []"),
    ("checkpoints", r#"() Some("about:blank") () Some("{}") 1"#),
    ("secrets", r#"() false ["PROBE"] 13"#),
    ("browser:status", "None"),
    ("browser:wait", "()"),
    ("output-files", "from upstream"),
    ("http:127.0.0.1", "303 "),
];

fn entry(allow: &[&str]) -> String {
    let source = repository(FIXTURE);
    format!(
        "[[interceptor]]\nname = 'every-import'\nsource = {source:?}\nallow = {allow:?}\n\
         config.greeting = 'hello'\n\n"
    )
}

fn probe(allow: &[&str], site: &Site) -> Reply {
    let home = Home::new().with_pipeline(&entry(allow)).with("BASE_URL", "https://example.org");
    let secret = "[secrets.PROBE]\nvalue = 'a-long-secret'\norigins = ['https://example.org']";
    std::fs::write(home.data("config.toml"), secret).unwrap();
    let mut proxy = home.scripted();
    let session = proxy.ok("create_new_session", json!({})).field("session_id");
    let output = home.data(&format!("output/{}", &session[..8]));
    std::fs::create_dir_all(&output).unwrap();
    std::fs::write(output.join("probe.txt"), "from upstream").unwrap();
    let names = proxy.tool_names();
    assert!(names.contains(&"probe".into()) && !names.contains(&"crash".into()), "{names:?}");
    proxy.ok("probe", json!({ "url": site.url("/probe") }))
}

#[test]
fn the_component_of_the_first_release_still_runs() {
    assert_eq!(
        hex::encode(Sha256::digest(std::fs::read(repository(FIXTURE)).unwrap())),
        "7b4f12a4a6d3a2b1e869bb622153293bc5de68fa2b1e84dc99696d21954b5a76",
        "it stands for plugins that nobody will rebuild, so it is never rebuilt"
    );
    let site = Site::new(|request| Response::html(format!("{} {}", request.method, request.body)));
    let reply = probe(&GRANTED.map(|(capability, _)| capability), &site);
    assert_eq!(reply.text, include_str!("../fixtures/every-import-1.0.0.txt").trim_end());
    assert_eq!(site.requests()[0].header("x-probe"), "1");
}

#[test]
fn it_also_runs_inside_todays_default_chain() {
    let site = Site::pages(&[("/", "<button onclick='this.after(` pressed`)'>Pay</button>")]);
    let default = std::fs::read_to_string(repository("host/src/pipeline/default.toml")).unwrap();
    let checkpoint = "[[interceptor]]\nname = \"checkpoint\"";
    let home = Home::new().with_pipeline(&default.replace(checkpoint, &(entry(&[]) + checkpoint)));
    let mut proxy = home.proxy();
    let pay = proxy.navigate(&site.url("/")).ref_of("button \"Pay\"");
    proxy.click(&pay).has("pressed");
    proxy.ok("probe", json!({})).has("config: hello");
}

#[test]
fn each_capability_is_denied_until_granted_and_grants_no_other() {
    let site = Site::new(|_| Response::redirect("/elsewhere"));
    for granted in GRANTED.map(|(capability, _)| vec![capability]).into_iter().chain([vec![]]) {
        let reply = probe(&granted, &site);
        for (capability, answer) in GRANTED {
            match granted.contains(&capability) {
                true => assert_eq!(reply.field(capability), answer.trim()),
                false => assert_has(&reply.field(capability), &lacking(capability)),
            }
        }
    }
    assert_eq!([site.hits("/probe"), site.hits("/elsewhere")], [1, 0]);
}

#[test]
fn a_grant_for_one_port_is_not_one_for_another() {
    let [granted, other] = [(); 2].map(|()| Site::pages(&[("/probe", "reached")]));
    let grant = granted.origin.replace("://", ":");
    probe(&[&grant], &granted).has("200 reached");
    probe(&[&grant], &other).has(&lacking("http:127.0.0.1"));
    assert!(other.requests().is_empty());
}

#[test]
fn another_version_of_the_wit_is_refused_naming_both() {
    let (home, ours) = (Home::new(), b"pwproxy:plugin/interceptor@1.0.0");
    for version in ["2.0.0", "1.9.0", "0.9.0"] {
        let mut bytes = std::fs::read(repository(FIXTURE)).unwrap();
        while let Some(at) = bytes.windows(ours.len()).position(|found| found == ours) {
            bytes[at + ours.len() - 5..][..5].copy_from_slice(version.as_bytes());
        }
        home.write("other.wasm", bytes);
        let error = home.fails(&["plugins", "add", "other.wasm", "--yes"]);
        assert_has(&error, &format!("built for pwproxy:plugin@{version}"));
        assert_has(&error, "serves pwproxy:plugin@1.1.0");
    }
    assert!(!home.path("pipeline.toml").exists());
}

#[test]
fn a_tool_that_a_reload_adds_is_reached_without_listing_again() {
    let home = Home::new().with_pipeline(&builtin("toolset"));
    let mut proxy = home.scripted();
    assert!(proxy.tool_names().contains(&"more_tools".into()));
    let through = json!({ "name": "probe", "arguments": {} });
    proxy.fails("more_tools", through.clone());
    home.ok(&["plugins", "add", repository(FIXTURE).to_str().unwrap(), "--allow", "none"]);
    let call = || Some(proxy.call("more_tools", through.clone())).filter(|reply| !reply.is_error);
    eventually("the new tool", call).has("tools: true");
}
