use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pwproxy_sdk::{Reply, json, testing};

use super::*;

#[test]
fn the_budget_travels_with_the_call() {
    let call = testing::call("get_content", json!({}));
    assert_eq!(Budget::of(&call), Budget::default());
    let budget = Budget { reply: Size { bytes: 900, lines: 12 }, preview_bytes: 0 };
    budget.announce(&call);
    assert_eq!(Budget::of(&call), budget);
}

#[test]
fn pages_end_with_a_line_unless_it_is_long() {
    let room = Size { bytes: 10, lines: 2 };
    assert_eq!(room.pages("abcd\nabc\nabc"), ["abcd\nabc\n", "abc"]);
    assert_eq!(room.pages("abcdefg\nabc"), ["abcdefg\n", "abc"]);
    assert_eq!(room.pages("abc\n😀😀😀"), ["abc\n😀", "😀😀"]);
    assert_eq!(room.pages(""), [""]);
}

#[test]
fn resources_are_read_as_text() {
    let reply = Reply::new("Found:");
    let resource = json!({ "uri": "file:///a", "text": "one" });
    reply.add_block(&json!({ "type": "resource", "resource": resource })).unwrap();
    reply.add_block(&json!({ "type": "resource_link", "uri": "file:///b", "name": "b" })).unwrap();
    assert_eq!(readable(&reply), "Found:\nResource file:///a:\none\nResource file:///b b");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn pages_fit_and_join_up(text in "([a漢😀]{0,60}\r?\n?){0,30}", bytes in 8..200usize, lines in 1..9usize) {
        let pages = Size { bytes, lines }.pages(&text);
        prop_assert!(pages.iter().all(|page| page.len() <= bytes && page.lines().count() <= lines));
        prop_assert_eq!(pages.concat(), text);
    }
}

#[test]
fn a_long_line_is_not_cut_where_its_rest_would_pass_for_an_id_line() {
    for padding in 1..60 {
        let text = format!("{}  ref_id: abcd1234 ### Page {}", "x".repeat(padding), "y".repeat(60));
        let pages = Size { bytes: 40, lines: 5 }.pages(&text);
        assert_eq!(pages.concat(), text);
        assert!(!pages.iter().any(|page| starts_like_ours(page)), "{pages:?}");
    }
}
