use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pwproxy_sdk::secrets;

use super::*;

#[test]
fn a_secret_is_masked_before_it_could_be_cut_or_escaped() {
    // The paddings put it across the cuts of a notice's location and text, an overview and a wrap.
    for padding in [90, 190, 490, 3880] {
        let mut rig = Rig::new(json!({}));
        let secret = "sesame-sesame\tsesame-sesame";
        secrets::conceal(secret).unwrap();
        secrets::conceal("abracadabra-abracadabra-abracadabra").unwrap();
        for secret in [secret, "abracadabra-abracadabra-abracadabra"] {
            let text = format!("{}{secret}", "x".repeat(padding));
            rig.log_from("error", &text, &text, &text);
        }
        let mut replies = vec![rig.click(), rig.read(json!({}))];
        replies.extend(rig.read_pages(json!({ "search_for": "x" })));
        for reply in replies.into_iter().map(|text| page_text::masked(&text)) {
            assert!(!reply.contains("sesa") && !reply.contains("abra"), "{padding}: {reply}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_search_is_answered_within_the_budget(search in r"[/\\()\[\]{}*+?|^$.,9a é\n]{0,12}") {
        let mut rig = Rig::new(json!({}));
        rig.log("info", "a é (9)");
        let (Ok(text) | Err(text)) = rig.send("get_console_content", json!({ "search_for": search }));
        prop_assert!(text.len() < 400 && text.lines().count() <= 2, "{text}");
    }

    #[test]
    fn grouping_loses_no_entry(texts in prop::collection::vec("(a|é|[0-9]|beef| ){0,3}", 0..60)) {
        let mut rig = Rig::new(json!({}));
        texts.iter().for_each(|text| rig.log("info", text));
        rig.click();
        let entries = history::console(&session::id(), None).unwrap();
        let counted: usize = groups::near_repeats(entries.iter()).iter().map(|group| group.count).sum();
        prop_assert_eq!(counted, texts.len());
    }
}
