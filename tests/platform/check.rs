//! `pwproxy pipeline`

use super::*;

#[test]
fn init_writes_an_approved_file_and_a_schema_that_fits_it() {
    let home = Home::new();
    assert_has(&home.ok(&["pipeline", "show"]), "from the built-in default");
    home.ok(&["pipeline", "init"]);
    let text = read(&home, "pipeline.toml");
    assert!(text.starts_with("#:schema ./pipeline.schema.json\n"));
    assert_eq!(json_of(&home, &["pipeline", "show", "--json"])["origin"], "project");
    assert_eq!(json_of(&home, &["pipeline", "check", "--json"])["warnings"], json!([]));

    let schema = json_of(&home, &["pipeline", "schema"]);
    assert_eq!(read(&home, "pipeline.schema.json"), format!("{schema:#}\n"));
    let fits = |text: &str| jsonschema::is_valid(&schema, &toml_edit::de::from_str(text).unwrap());
    assert!(fits(&text.replace("# config", "config")));
    assert!(fits("interceptor = [{ name = 'shrink', source = 'mine.wasm', config.any = 1 }]"));
    assert!(!fits("interceptor = [{ name = 'shrink', config.any = 1 }]"));
    assert!(!fits("interceptor = [{ name = 'shirnk' }]"));

    home.write("pipeline.toml", SHORT);
    refused(&home, &["pipeline", "init"], "--force");
    home.ok(&["pipeline", "init", "--force"]);
    assert_eq!(read(&home, "pipeline.toml"), text);
}

#[test]
fn a_mistake_comes_with_file_line_and_a_suggestion() {
    for (entries, line, advice) in [
        ("name = 'shirnk'", 2, "Did you mean `shrink`?"),
        ("name = 'shrink'\nenabeld = true", 3, "Did you mean `enabled`?"),
        ("name = 'shrink'\nenabled = True", 3, "in lower case"),
        ("name = 'shrink'\n[interceptor.config]\nmax_byte = 1", 4, "Did you mean `max_bytes`?"),
        ("name = 'base-url'\nconfig.url = 'nowhere'", 3, "cannot start"),
        ("name =\u{a0}'shrink'", 2, "no-break"),
        ("<<<<<<< HEAD", 2, "merge conflict"),
        ("name = 'redact'", 2, "Add `page` below it"),
        ("name = 'redact'\non_error = 'skip'", 3, "cannot be skipped"),
        ("name = 'page'\n[[interceptor]]\nname = 'diff'", 4, "Move `page` below `diff`"),
        ("name = 'p'\nsource = 'https://localhost/p.wasm'", 3, "plugins update p"),
    ] {
        let home = Home::new().with_pipeline(&format!("[[interceptor]]\n{entries}\n"));
        let error = home.fails(&["pipeline", "check"]);
        assert_has(&error, &format!("pipeline.toml:{line}: "));
        assert_has(&error, advice);
    }
}

#[test]
fn what_works_but_is_unlikely_to_be_meant_is_a_warning() {
    let home = Home::new().with_pipeline(&format!(
        "[[interceptor]]\nname = 'storage'\n{SHORT}\n[[interceptor]]\nname = 'policy'\n\
         source = 'p.wasm'\ntools = ['browser_navgate', 'browser_*']\nallow = ['call:*']"
    ));
    build(&home, "p.wasm", "first");
    let printed = home.run(&["pipeline", "check"]);
    assert!(printed.success);
    assert_eq!(printed.stderr.lines().count(), 4, "{}", printed.stderr);
    assert_has(&printed.stderr, "wants history:read, which");
    assert_has(&printed.stderr, "has no `redact`");
    assert_has(&printed.stderr, "`shrink` is below `storage`");
    assert_has(&printed.stderr, "matches no tool. Did you mean `browser_navigate`?");
    home.fails(&["pipeline", "check", "--strict"]);
}
