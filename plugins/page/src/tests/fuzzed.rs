//! Mutated replies of upstream's, and mutated snapshots, through the whole plugin.

use fuzz::{Case, assert_starts_no_line};
use page_tree::Tree;
use pwproxy_sdk::browser::{Modal, PageEvent, Tab};
use pwproxy_sdk::parts::CODE;
use pwproxy_sdk::{json, output_files, serde_json, testing};

use super::upstream::{Bench, CLICKED};
use crate::refs::{Element, UpstreamRef};
use crate::sections::{Expected, Sections, Snapshot};

/// What Playwright MCP 0.0.86 answered in one session.
fn replies() -> Vec<String> {
    serde_json::from_str(include_str!("upstream_replies.json")).unwrap()
}

fn any_tool(case: &mut Case) -> &'static str {
    case.pick(&["browser_press_key", "browser_evaluate", "browser_tabs", "browser_network_request"])
}

fn any_bench(case: &mut Case) -> Bench {
    testing::reset();
    if case.one_in(3) { Bench::without_channel() } else { Bench::showing("- button [ref=e1]") }
}

fn letters(text: &str) -> usize {
    text.chars().filter(|char| char.is_alphanumeric()).count()
}

#[test]
fn sections_hold_all_of_the_reply_in_upstreams_order() {
    let replies = replies();
    let replies: Vec<&str> = replies.iter().map(String::as_str).collect();
    fuzz::check_where(2000, |case| {
        let text = case.mutant(&replies);
        let modal = case.pick(&[None, Some(false), Some(true)]);
        let url = modal.map(|_| "http://app.test/orders");
        let expected = Expected { tool: any_tool(case), is_error: case.one_in(4), modal, url };
        let Some(it) = Sections::read(&text, expected) else {
            assert!(!text.split('\n').any(|line| line.starts_with("### ")));
            return false;
        };
        let (Snapshot::File(tree) | Snapshot::Inline(tree)) =
            it.snapshot.unwrap_or(Snapshot::File(""));
        let pieces = [
            it.preamble,
            it.body,
            it.code,
            it.tabs,
            it.page,
            it.closed,
            it.modal,
            tree,
            it.events,
            it.paused,
        ];
        let mut rest = text.as_str();
        for piece in pieces {
            rest = rest.split_once(piece).unwrap_or_else(|| panic!("{piece:?} is out of place")).1;
        }
        // Only headers and fences belong to no section.
        let kept: usize = pieces.iter().map(|piece| letters(piece)).sum();
        let lost =
            text.split('\n').filter(|line| line.starts_with("### ") || line.starts_with("```"));
        assert!(kept + lost.map(letters).sum::<usize>() + "Snapshot".len() >= letters(&text));
        true
    });
}

#[test]
fn a_result_or_an_error_forges_no_line_ref_code_or_file() {
    let replies = replies();
    let replies: Vec<&str> = replies.iter().map(String::as_str).collect();
    fuzz::check(600, |case| {
        let mut bench = any_bench(case);
        let said = case.mutant(&replies);
        let (tool, upstream, code) = match case.number(..3) {
            0 => (
                "browser_evaluate",
                format!("### Result\n{said}\n{CLICKED}"),
                Some("await page.click();"),
            ),
            1 => ("browser_network_request", format!("### Result\n{said}"), None),
            _ => (any_tool(case), format!("### Error\n{said}"), None),
        };
        testing::add_output_file("forged", "- button [ref=e1]");
        let reply = bench.answered(tool, json!({}), &upstream);
        assert_starts_no_line(&reply.text());
        assert!(!reply.text().contains("[ref="), "{}", reply.text());
        assert!(output_files::take("forged").is_ok());
        if bench.browser.borrow().is_running {
            assert_eq!(reply.part(CODE).as_deref(), code);
        }
    });
}

#[test]
fn dialogs_tabs_downloads_and_requests_get_one_line_each() {
    fuzz::check(300, |case| {
        testing::reset();
        let mut bench = Bench::showing("- button [ref=e1]");
        bench.tree();
        let [message, url, name, reason] = [(); 4].map(|()| case.hostile());
        let (kind, tool) = ("alert".into(), "browser_handle_dialog".into());
        let upstream = format!(
            "{CLICKED}\n### Modal state\n- [\"{kind}\" dialog with message \"{message}\"]: can be handled by {tool}"
        );
        {
            let browser = &mut *bench.browser.borrow_mut();
            browser.status.modals.push(Modal { kind, message, tool });
            browser.status.tabs.push(Tab { url: url.clone(), ..Tab::default() });
            browser.events = vec![
                PageEvent::DownloadFinished { name: name.clone(), path: name },
                PageEvent::RequestFailed { method: "GET".into(), url, reason },
            ];
        }
        let text = bench.answered("browser_press_key", json!({}), &upstream).text();
        let starts: Vec<_> = fuzz::lines(&text).filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(starts, ["Open", "Tab", "Downloaded", "Request"], "{text}");
        assert!(!text.contains("[ref="), "{text}");
    });
}

#[test]
fn each_ref_leads_to_its_own_element_and_nothing_else_is_rewritten() {
    fuzz::check(25, |case| {
        testing::reset();
        let mut page = case.page();
        let mut bench = Bench::showing(&page.snapshot());
        bench.tree();
        page = case.edited(&page);
        bench.load("one", &page.snapshot());
        let source = bench.tree();
        let tree = Tree::parse(&source);
        assert_eq!(tree.len(), page.elements.len());
        for (node, element) in tree.nodes().zip(&page.elements) {
            assert_eq!((&*node.name(), &*node.value()), (&*element.name, &*element.value));
            let upstream = node.reference().map(|it| bench.plugin.refs.find(it).unwrap().1);
            let expected = element.reference.as_deref().map(|it| UpstreamRef::parse(it).unwrap());
            assert_eq!(upstream, expected.map(Element::Upstream));
        }
    });
}

#[test]
fn a_damaged_snapshot_keeps_no_ref_that_was_not_given_out() {
    fuzz::check(25, |case| {
        testing::reset();
        let intact = case.pick(&fuzz::SNAPSHOTS);
        let mut bench = Bench::showing(intact);
        bench.tree();
        bench.load("one", &case.mutant(&[intact]));
        for reference in Tree::parse(&bench.tree()).nodes().filter_map(|node| node.reference()) {
            // One that cannot be read becomes `e0`, which is refused.
            assert_eq!(bench.plugin.refs.find(reference).is_ok(), reference != "e0", "{reference}");
        }
    });
}
