use super::*;

const TOUR: &str = include_str!("../pages/staff/tour.scenario.toml");

/// It would pass if it got the session of the tour, which has logged in.
const STALE: &str = r#"version = 1
name = "stale <login>"
[[steps]]
tool = "browser_navigate"
arguments.url = "/staff/index.html"
expect.text = "Welcome, ada"
"#;

const AMBIGUOUS: &str = r#"version = 1
name = "ambiguous"
[[steps]]
tool = "browser_navigate"
arguments.url = "/staff/index.html"
[[steps]]
tool = "browser_click"
arguments.target = 'button "Delete"'
"#;

fn home_for_the_tour() -> Home {
    let home = Home::new();
    let photo = home.write("photo.txt", "a photo");
    home.with("PWPROXY_PARAM_PASSWORD", "tiger")
        .with("PWPROXY_PARAM_PHOTO", photo.to_str().unwrap())
}

#[test]
fn run_replays_a_folder_and_reports_in_junit() {
    let (home, site) = (home_for_the_tour(), staff_site(""));
    home.write("all/1.scenario.toml", format!("\u{feff}{}", TOUR.replace('\n', "\r\n")));
    home.write("all/2/stale.toml", STALE);
    home.write("all/3.scenario.toml", STALE.replace("expect.", "expct."));
    home.write("all/4.scenario.toml", format!("{STALE}[parameters]\ncode = {{}}"));
    home.write("all/other.toml", "[package]");

    let flags =
        ["--base-url", &site.origin, "--param", "person=Alice", "--junit", "out/report.xml"];
    let printed = home.run(&[&["test", "run", "all"], &flags[..]].concat());
    assert!(!printed.success);
    for wanted in [
        "ok     tour",
        "FAILED stale <login>",
        "line 6: unknown key \"expct\"",
        "PWPROXY_PARAM_CODE",
        "1 of 4 passed.",
    ] {
        assert_has(&printed.stdout, wanted);
    }
    let report = std::fs::read_to_string(home.path("out/report.xml")).unwrap();
    for wanted in [
        r#"<testsuite name="pwproxy" tests="4" failures="1" errors="2""#,
        r#"<testcase name="tour: &quot;*/ `${quotes}` &lt;&amp;&gt;" classname="all/1.scenario.toml""#,
        r#"<failure message="step 1, browser_navigate /staff/index.html: Expected the text &quot;Welcome"#,
    ] {
        assert_has(&report, wanted);
    }
    assert_no_password_is_stored(&home);

    home.write("passing.toml", STALE.replace(", ada", ""));
    assert_has(
        &home.ok(&["test", "run", "passing.toml", "--base-url", &site.origin]),
        "1 of 1 passed.",
    );
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    let home = Home::new();
    home.write("tour.toml", TOUR);
    home.write("empty/readme.txt", "");
    for (arguments, wanted) in [
        (&["run"][..], "no scenario is saved"),
        (&["run", "empty"], "has no *.scenario.toml file"),
        (&["run", "gone.toml"], "there is no file gone.toml"),
        (&["run", "tour.toml", "--param", "persn=A"], "Did you mean `person`?"),
        (&["run", "tour.toml", "--tag", "staf"], "the tag `staf`. Did you mean `staff`?"),
        (&["export", "nothing"], "No scenario is named \"nothing\""),
    ] {
        assert_has(&home.fails(&[&["test"], arguments].concat()), wanted);
    }
}

#[test]
fn an_export_runs_under_playwright_test() {
    let site = staff_site("");
    let home =
        home_for_the_tour().with("PWPROXY_PARAM_PERSON", "Alice").with("BASE_URL", &site.origin);
    for (name, text) in [("tour", TOUR), ("ambiguous", AMBIGUOUS)] {
        home.write("scenario.toml", text);
        home.ok(&["test", "export", "scenario.toml", "-o", &format!("{name}.spec.ts")]);
    }
    let printed = playwright_test(&home);
    for wanted in [
        "1 passed",
        "1 failed\n    ambiguous.spec.ts",
        "exactly one element must fit",
        "Received: 3",
    ] {
        assert_has(&printed, wanted);
    }
}
