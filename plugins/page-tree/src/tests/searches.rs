use proptest::prelude::*;
use reply_budget::{Budget, Size};

use super::pages::*;
use crate::{Matches, PageLines, Query, Search, Tree};

fn search(query: &str) -> Search {
    Search::new(Query::parse(query).unwrap())
}

fn run(search: &Search, source: &str) -> Result<Matches, String> {
    search.in_page(&PageLines::of(&Tree::parse(&numbered(source, 1))), Budget::default())
}

fn find(query: &str, source: &str) -> String {
    run(&search(query), source).unwrap().text
}

#[test]
fn headings_and_controls_come_first() {
    let fill = "- paragraph [ref]: Other words\n".repeat(3);
    let page = format!(
        "- paragraph [ref]: About ÉTÉ\n- button \"Book été\" [ref]\n- heading \"Été\" [ref]\n{fill}"
    );
    let text = find("été", &page);
    let places = ["heading", "button", "About"].map(|word| text.find(word).unwrap());
    assert!(text.starts_with("3 matches") && places.is_sorted(), "{text}");
}

#[test]
fn a_match_comes_with_its_row() {
    let expected = "1 match for \"person 42\":\nrow [ref=e223]: Person 42 | active\n  button \"Delete\" [ref=e227]";
    assert_eq!(find("person 42", &people(100, "active")), expected);
}

#[test]
fn matches_are_capped_and_their_pages_hold_them_all() {
    let page = people(90, "active");
    let pages = (1..).map_while(|page_number| {
        run(&Search { page: page_number, ..search("active") }, &page).ok()
    });
    let pages: Vec<_> = pages.collect();
    assert_eq!(pages.iter().map(|page| page.rest).collect::<Vec<_>>(), [70, 50, 30, 10, 0]);
    assert_eq!(pages.iter().map(|page| page.text.matches("| active").count()).sum::<usize>(), 90);
}

#[test]
fn roles_urls_and_patterns_can_be_searched() {
    let page = people(3, "active");
    assert!(find("textbox", &page).contains("textbox \"Note\""));
    assert!(find("button \"save\"", &page).starts_with("1 match"));
    assert!(find("/menu/3", &page).contains("url: /menu/3"));
    assert!(find("/^person [12]/", &page).starts_with("2 matches"));
    assert_eq!(find("/(?-i)person/", &page), "No matches for \"/person/\".");
}

#[test]
fn lines_around_a_match_can_be_asked_for() {
    let page = repeat(9, |line| format!("- paragraph: line {line}\n"));
    let search = Search { before: Some(1), after: Some(2), ..search("line 4") };
    assert_eq!(
        run(&search, &page).unwrap().text.lines().skip(1).collect::<Vec<_>>(),
        ["text: line 3", "text: line 4", "text: line 5", "text: line 6"]
    );
    let text = search.in_text("line 3\nline 4\nline 4\nline 5", Budget::default()).unwrap().text;
    assert_eq!(text, "2 matches for \"line 4\":\n1- line 3\n2: line 4\n3: line 4\n4- line 5");
}

#[test]
fn a_match_far_into_a_long_line_is_shown() {
    let line = format!("{0}İ needle{0}needle{0}", "漢".repeat(50_000));
    assert!(find("NEEDLE", &format!("- paragraph: {line}")).contains("İ needle"));
    assert_eq!(
        search("needle")
            .in_text(&line, Budget::default())
            .unwrap()
            .text
            .matches("needle漢")
            .count(),
        2
    );
}

#[test]
fn a_phrase_in_quotes_finds_its_words_with_or_without_them() {
    let page = "- paragraph: At the north pier\n- paragraph: \"North\\npier\"\n- paragraph: North of the pier";
    for query in ["\"North pier\"", "'North pier'", "“North pier”", "「North pier」"] {
        assert!(find(query, page).starts_with("2 matches"), "{query}");
    }
    let span = |query: &str, text: &str| Query::parse(query).unwrap().find(text);
    assert_eq!(span("\"a\"", "a \"a\""), Some(2..5));
    assert_eq!((span("\"\"", "a"), span("\"", "a\"")), (None, Some(1..2)));
}

#[test]
fn a_bad_query_says_what_is_wrong() {
    let error = |query: &str| Query::parse(query).err().unwrap();
    assert!(error("/(a/").starts_with("Invalid regex \"/(a/\": "));
    assert!(error("/(a{999}){999}/").contains("size limit"));
    assert!(error(&"a".repeat(2000)).contains("longer than 1000"));
}

#[test]
fn a_match_is_whole_although_its_lower_case_is_shorter() {
    assert_eq!(Query::parse("straße 1").unwrap().find("STRAẞE 12"), Some(0.."STRAẞE 1".len()));
}

#[test]
fn a_sigma_is_found_wherever_it_stands_in_a_word() {
    for (query, text) in [("ΟΔΟΣ", "ΟΔΟΣΑ"), ("Σ", "ΟΔΟΣ"), ("οδοσ", "οδος")]
    {
        assert!(find(query, &format!("- paragraph: {text}")).starts_with("1 match"), "{query}");
    }
}

proptest! {
    #![proptest_config(super::seeded(150))]

    #[test]
    fn matches_fit_their_page(page in sketches(60), query in "[ab漢]|/[ab漢]\\*?/", bytes in 400..3000usize, around in prop::option::of(0..50usize)) {
        let source = draw((1..).zip(page));
        let budget = Budget { reply: Size { bytes, lines: 20 }, ..Budget::default() };
        let search = Search { before: around, after: around, ..search(&query) };
        for matches in [search.in_page(&PageLines::of(&Tree::parse(&source)), budget), search.in_text(&source, budget)] {
            prop_assert!(budget.page().holds(&matches.unwrap().text));
        }
    }
}
