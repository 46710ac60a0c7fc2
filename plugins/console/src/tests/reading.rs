use super::*;

fn one_of_each() -> Rig {
    let rig = Rig::new(json!({}));
    ["debug", "info", "warn", "error"]
        .iter()
        .for_each(|level| rig.log(level, &format!("{level}!")));
    rig
}

#[test]
fn one_real_error_stands_out_of_fifty_thousand_lines() {
    let mut rig = Rig::new(json!({}));
    for number in 0..50_000 {
        if number == 31_000 {
            rig.log_from(
                "error",
                "TypeError: no cart",
                "app.js:9",
                "TypeError: no cart\n    at pay (app.js:9:3)",
            );
        }
        rig.log_from("info", &format!("frame {number} took {}ms", number % 17), "app.js:2", "");
    }
    assert_eq!(
        rig.read(json!({})),
        "Console: 1 error, 50000 info. get_console_content(search_for) shows entries whole.\n\
         [error] TypeError: no cart @ app.js:9\n  at pay (app.js:9:3)\n\
         [info x50000 similar] frame 0 took 0ms @ app.js:2\n  last: frame 49999 took 2ms @ app.js:2"
    );
    assert!(
        rig.read(json!({ "search_for": "FRAME 777 took" }))
            .ends_with("[info] frame 777 took 12ms @ app.js:2")
    );
}

#[test]
fn repeats_are_counted_and_a_few_similar_entries_are_all_shown() {
    let mut rig = Rig::new(json!({}));
    ["step 1", "step 2", "step 1"].iter().for_each(|text| rig.log("info", text));
    assert_eq!(rig.read(json!({})), "Console: 3 info.\n[info x2] step 1\n[info] step 2");
}

#[test]
fn a_level_is_a_threshold() {
    let mut rig = one_of_each();
    assert_eq!(
        rig.read(json!({ "level": "warn" })),
        "Console: 1 error, 1 warning.\n[error] error!\n[warn] warn!"
    );
    assert!(rig.read(json!({ "level": "" })).ends_with("[debug] debug!"));
}

#[test]
fn upstreams_tool_is_answered_from_the_same_store() {
    let mut rig = one_of_each();
    let mut ask = |arguments| rig.send("browser_console_messages", arguments).unwrap();
    assert!(ask(json!({})).ends_with("[info] info!"));
    assert!(ask(json!({ "level": "warning" })).ends_with("[warn] warn!"));
    assert_eq!(ask(json!({ "filename": "log.txt" })), "Done.");

    rig.load("second");
    let mut ask = |arguments| rig.send("browser_console_messages", arguments).unwrap();
    assert_eq!(ask(json!({})), "No console entries: nothing was logged.");
    assert!(ask(json!({ "all": true })).contains("error!"));

    testing::set_browser(|_, _| Ok(None));
    assert_eq!(ask(json!({})), "Done.");
}

#[test]
fn a_ref_id_reads_its_page_as_it_was_even_from_another_session() {
    let mut rig = Rig::new(json!({}));
    rig.log("info", "another page");
    rig.click();
    rig.load("second");
    rig.log("info", "in time");
    rig.click();
    let of_action = rig.ref_id.clone();
    rig.send("browser_network_requests", json!({})).unwrap();
    let of_read = rig.ref_id.clone();
    rig.log("info", "too late");
    rig.console.on_event(Event::Ending).unwrap();

    testing::enter_session(1);
    for ref_id in [of_action, of_read] {
        assert_eq!(rig.read(json!({ "ref_id": ref_id })), "Console: 1 info.\n[info] in time");
    }
}

#[test]
fn the_last_page_is_read_after_the_browser_is_gone() {
    let mut rig = one_of_each();
    rig.load("second");
    rig.log("info", "last words");
    rig.click();
    testing::set_browser(|_, _| Ok(None));
    assert_eq!(rig.read(json!({})), "Console: 1 info.\n[info] last words");
}

#[test]
fn a_search_covers_text_location_and_stack_and_says_when_nothing_matches() {
    let mut rig = Rig::new(json!({}));
    rig.log_from("warn", "Élan", "http://app.test/api/cart.js:1", "at pay");
    for search in ["éLAN", "/api/cart", "/P.y$/"] {
        assert!(rig.read(json!({ "search_for": search })).contains("[warn] Élan"), "{search}");
    }
    assert_eq!(
        rig.read(json!({ "search_for": "pay", "level": "error" })),
        "No console entries at level error matching \"pay\", of 1 logged."
    );
}

#[test]
fn pages_join_up_to_every_entry() {
    let mut rig = Rig::new(json!({}));
    (0..1000).for_each(|number| rig.log("warn", &format!("row {number}")));
    let arguments = json!({ "search_for": "row", "level": "warn" });
    assert!(
        rig.read(arguments.clone())
            .ends_with(r#"Next: get_console_content(level="warn", search_for="row", page=2)"#)
    );

    let whole = rig.read_pages(arguments).join("\n");
    assert!(whole.lines().skip(1).eq((0..1000).map(|number| format!("[warn] row {number}"))));
}

#[test]
fn a_huge_entry_is_cut_in_the_overview_and_whole_in_a_search() {
    let mut rig = Rig::new(json!({}));
    let text = "漢🙂".repeat(5000);
    rig.log_from("info", &text, "", &"at frame\n".repeat(8));
    assert!(rig.read(json!({})).contains("漢… (+34500 bytes)\n  at frame"));
    assert!(rig.read(json!({})).ends_with("\n  (+3 frames)"));

    let whole = rig.read_pages(json!({ "search_for": "漢" })).join("\n").replace("\n  + ", "");
    assert!(whole.ends_with(&format!("[info] {text}{}", "\n  at frame".repeat(8))));
}

#[test]
fn bad_arguments_are_clear_errors() {
    let mut rig = one_of_each();
    for (arguments, words) in [
        (json!({ "level": "loud" }), "Unknown level \"loud\". Use debug, info, warn or error."),
        (json!({ "level": 3 }), "`level` must be a string."),
        (json!({ "ref_id": "ffff" }), "No stored call"),
        (json!({ "page": 0 }), "`page` must be a whole number, from 1."),
        (json!({ "page": 2 }), "There is no page 2"),
        (json!({ "search_for": "/(/" }), "regex"),
        (json!({ "search_for": "x".repeat(1001) }), "longer than 1000 bytes"),
    ] {
        let problem = rig.send("get_console_content", arguments).unwrap_err();
        assert!(problem.contains(words), "{problem}");
    }
}
