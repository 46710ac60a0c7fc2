//! A frame's numbers and text, and the document that frames make.

use pwproxy_sdk::script::TOP;
use pwproxy_sdk::{Value, json, serde_json};

use crate::refs::{Child, Document, Edit, Frame};

/// With ten ids, whose numbers start after `base`.
fn frame(base: u64, text: &str, children: &[(u64, Option<u32>)]) -> Frame {
    let mut frame = Frame::new("reader");
    frame.extend(base + 1, 10);
    assert!(edit(&mut frame, 1, json!([text])));
    frame.children = children.iter().map(|&(id, frame)| Child { id, frame }).collect();
    frame
}

fn edit(frame: &mut Frame, version: u64, edits: Value) -> bool {
    frame.edit(version, &serde_json::from_value::<Vec<Edit>>(edits).unwrap())
}

fn document(frames: impl IntoIterator<Item = (u32, Frame)>) -> Document {
    let mut document = Document::new("one");
    document.frames.extend(frames);
    document.assemble(|_| true);
    document
}

#[test]
fn ids_and_numbers_lead_to_each_other_across_runs() {
    let mut frame = Frame::new("reader");
    for (first, count) in [(11, 2), (13, 1), (40, 2)] {
        frame.extend(first, count);
    }
    assert_eq!((&frame.runs[..], frame.highest_id()), (&[(1, 11, 3), (4, 40, 2)][..], 5));
    let pairs = [(1, 11), (2, 12), (3, 13), (4, 40), (5, 41)];
    assert_eq!(Vec::from_iter((0..50).filter_map(|id| Some((id, frame.number(id)?)))), pairs);
    assert_eq!(Vec::from_iter((0..50).filter_map(|it| Some((frame.id(it)?, it)))), pairs);
}

#[test]
fn only_a_lines_own_ref_is_renumbered() {
    let text = "- 'link \"a: [ref=e2]\" [ref=e1]':\n  - text: b [ref=e2]\n";
    assert_eq!(frame(100, text, &[]).text, text.replace("e1]", "e101]"));
}

#[test]
fn edits_keep_move_and_add_lines() {
    let mut frame = frame(100, "- a [ref=e1]\n- b [ref=e2]: é\n- c [ref=e3]\n", &[]);
    assert!(edit(&mut frame, 2, json!([[2, 1], "- d [ref=e4]\n", [0, 2]])));
    assert_eq!(frame.text, "- c [ref=e103]\n- d [ref=e104]\n- a [ref=e101]\n- b [ref=e102]: é\n");
    assert!(edit(&mut frame, 3, json!([[3, 1], [1, 1]])));
    assert_eq!((&*frame.text, frame.version), ("- b [ref=e102]: é\n- d [ref=e104]\n", Some(3)));
}

#[test]
fn an_edit_of_lines_that_are_not_there_leaves_no_version() {
    let mut short = frame(0, "- a\n- b\n", &[]);
    assert!(!edit(&mut short, 2, json!([[1, 2]])));
    assert_eq!(short.version, None);
    let mut forgotten = frame(0, "- a\n", &[]);
    forgotten.forget_text();
    assert!(!edit(&mut forgotten, 1, json!([[0, 1]])));
}

#[test]
fn each_frame_stands_under_its_iframe() {
    let top = "- main [ref=e1]:\n  - 'iframe \"a: b\" [ref=e2]'\n  - button [ref=e3]\n";
    let document = document([
        (TOP, frame(0, top, &[(2, Some(7))])),
        (7, frame(10, "- generic [ref=e1]:\n  - iframe [ref=e2]\n", &[(2, Some(3))])),
        (3, frame(20, "- link [ref=e1]\n", &[])),
    ]);
    let expected = r#"- main [ref=e1]:
  - 'iframe "a: b" [ref=e2]':
    - generic [ref=e11]:
      - iframe [ref=e12]:
        - link [ref=e21]
  - button [ref=e3]"#;
    assert_eq!(document.tree(), expected);
}

#[test]
fn a_frame_that_has_not_answered_is_marked_and_keeps_its_numbers() {
    let top = frame(0, "- iframe [ref=e1]\n- iframe [ref=e2]\n", &[(1, Some(1)), (2, None)]);
    let mut document = document([(TOP, top), (1, frame(10, "- link [ref=e1]\n", &[]))]);
    document.assemble(|frame| frame == TOP);
    assert_eq!(document.tree(), "- iframe [ref=e1] [unread]\n- iframe [ref=e2] [unread]");
    assert_eq!(document.frames[&1].number(1), Some(11));
}

#[test]
fn only_the_latest_of_the_frames_that_are_gone_are_kept() {
    let mut document = document((0..=200).map(|it| (it, frame(u64::from(it) * 10, "- a\n", &[]))));
    document.assemble(|frame| frame == TOP);
    assert!(document.frames.keys().copied().eq([TOP].into_iter().chain(151..=200)));
}

#[test]
fn a_pdf_is_named_in_place_of_its_viewer() {
    let mut viewer = frame(10, "- generic [ref=e1]\n", &[]);
    viewer.is_pdf = true;
    assert_eq!(document([(TOP, viewer)]).tree(), "- embed \"PDF document\" [ref=e11]");
}

#[test]
fn a_stored_document_has_its_numbers_and_none_of_its_text() {
    let stored = serde_json::to_string(&document([(TOP, frame(10, "- text: secret\n", &[]))]));
    let stored = stored.unwrap();
    assert!(!stored.contains("secret"));
    let loaded: Document = serde_json::from_str(&stored).unwrap();
    assert_eq!((loaded.frames[&TOP].number(3), loaded.frames[&TOP].version), (Some(13), None));
}
