//! A recorded task that is run again with other values, and what its failures say.

use std::sync::Mutex;

use super::*;

/// Makes repositories, each once, at `/r/SLUG`. A repository's page links to a search for its name.
fn forge() -> Site {
    let made = Mutex::new(Vec::<(String, String)>::new());
    Site::new(move |request| {
        let mut made = made.lock().unwrap();
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let name = url::form_urlencoded::parse(query.as_bytes()).next().map(|it| it.1.to_string());
        let name = name.unwrap_or_default();
        let words = name.split(|char: char| !char.is_alphanumeric()).filter(|it| !it.is_empty());
        let place = format!("/r/{}", Vec::from_iter(words).join("-").to_lowercase());
        let holder = |place: &str| made.iter().find(|it| it.0 == place).map(|it| it.1.clone());
        match (path, holder(path)) {
            ("/", _) => Response::html(
                "<form action=/make><input name=name aria-label=Name><button>Create</button></form>",
            ),
            ("/make", _) if holder(&place).is_some() => Response::html("<p>That name is taken"),
            ("/make", _) => {
                made.push((place.clone(), name));
                Response::redirect(&place)
            }
            ("/search", _) => Response::html(format!("<h1>Found {name}</h1>")),
            (_, Some(name)) => {
                Response::html(format!("<button>Star {name}</button><a href=#>Issues 0</a>"))
            }
            _ => Response::not_found(),
        }
    })
}

fn record(proxy: &mut Proxy, site: &Site, name: &str, in_query: &str) {
    proxy.navigate(&site.url("/"));
    proxy.ok("browser_type", json!({ "target": "Name", "text": name, "submit": true }));
    proxy.click(&format!("button \"Star {name}\""));
    proxy.click("link \"Issues 0\"");
    proxy.navigate(&site.url(&format!("/search?q={in_query}")));
}

#[test]
fn a_parameter_goes_wherever_its_value_stands() {
    let (home, site) = (Home::new(), forge());
    let mut proxy = home.proxy();
    let save = |name: &str, expect: Value| json!({ "name": "make", "overwrite": true, "parameters": { "repo": name }, "expect": expect });
    let run = |name: &str| json!({ "name": "make", "parameters": { "repo": name } });

    record(&mut proxy, &site, "qa-alpha", "qa-alpha");
    proxy.ok("browser_evaluate", json!({ "function": "() => 'qa-alpha'.length" }));
    let wrong = proxy.ok("browser_save_test", save("qa-alpha", json!({ "text": "Made qa-alpha" })));
    wrong.has("`expect` does not hold on the open page. Expected the text \"Made qa-alpha\"");
    let saved =
        proxy.ok("browser_save_test", save("qa-alpha", json!({ "text": "Found qa-alpha" })));
    saved.has("`expect` holds on the open page.").has("`repo` is in steps 2, 3, 5, 7.");
    saved.has("seems to be in step 6 (\"function\")").has("step 4 is brittle: link \"Issues 0\"");
    proxy.ok("browser_run_test", run("qa-beta")).has("Passed").has("Found qa-beta");

    let taken = proxy.fails("browser_run_test", run("qa-beta"));
    taken.has("Expected the URL \"/r/qa-beta\"").has("That name is taken");
    let blocks = taken.result["content"].as_array().unwrap();
    assert!(blocks.iter().any(|block| block["type"] == "image"), "{}", taken.text);

    proxy.ok("create_new_session", json!({}));
    record(&mut proxy, &site, "QA Gamma", "QA+Gamma");
    proxy.ok("browser_save_test", save("QA Gamma", json!({ "url": "/search?q=QA+Gamma" })));
    proxy.ok("browser_run_test", run("R&D Plan")).has("Found R&D Plan");
    assert_eq!(site.hits("/r/r-d-plan"), 1);
}

#[test]
fn a_unique_value_lets_ci_and_an_export_run_again_and_again() {
    let site = forge();
    let home = Home::new().with("BASE_URL", &site.origin);
    let mut proxy = home.proxy();
    record(&mut proxy, &site, "R&D Plan", "R%26D%20Plan");
    let task = json!({
        "name": "make",
        "tags": ["smoke"],
        "parameters": { "repo": "R&D Plan" },
        "unique": ["repo"],
        "expect": { "text": "Found R&D Plan" },
    });
    proxy.ok("browser_save_test", task).has("`expect` holds");
    let other = json!({ "name": "other", "steps": [step("navigate", json!({ "url": "/gone" }))] });
    proxy.ok("browser_save_test", other);
    proxy.close();

    assert_has(&home.ok(&["test", "run", "--tag", "smoke"]), "1 of 1 passed.");
    home.ok(&["test", "run", "--tag", "@smoke", "--param", "unique=job7"]);
    assert_eq!(site.hits("/r/r-d-plan-job7"), 1);
    home.ok(&["test", "export", "make"]);
    assert_has(&playwright_test(&home), "1 passed");
    let made = site.requests().into_iter().filter(|it| it.path.starts_with("/r/r-d-plan-"));
    assert_eq!(std::collections::BTreeSet::from_iter(made.map(|it| it.path)).len(), 3);
}

const SEARCH: &str = r#"version = 1
name = "search"

[parameters]
word = { default = "plums" }
code = {}

[[steps]]
tool = "browser_navigate"
arguments.url = "/search?q={{word}}"
expect.status = 200
expect.text = "No {{word}} for {{code}}"
"#;

#[test]
fn a_failure_in_ci_has_values_a_line_and_a_screenshot() {
    let site = forge();
    let home = Home::new().with("BASE_URL", &site.origin).with("PWPROXY_PARAM_CODE", "tiger");
    home.write("all/a.scenario.toml", format!("# Mine\r\n{}", SEARCH.replace('\n', "\r\n")));
    home.write("all/b.scenario.toml", SEARCH);
    let printed =
        home.run(&["test", "run", "all", "-p", "word=pears", "--junit", "report.xml"]).stdout;
    let report = std::fs::read_to_string(home.path("report.xml")).unwrap();
    assert_has(&printed, "browser_navigate /search?q=pears");
    assert_has(&printed, "Expected the text \"No pears for {{code}}\"");
    for (file, line, image) in [("a", 13, "search-step-1.png"), ("b", 12, "search-step-1.2.png")] {
        let (file, image) = (format!("all/{file}.scenario.toml"), format!("test-results/{image}"));
        assert_has(&printed, &format!("({file}:{line}, "));
        assert_has(&printed, &format!("Screenshot: {image}"));
        assert_has(&report, &format!("file=\"{file}\" line=\"{line}\""));
        assert_has(&report, &format!("<system-out>[[ATTACHMENT|{image}]]</system-out>"));
        assert!(std::fs::read(home.path(&image)).unwrap().starts_with(b"\x89PNG"));
    }
    assert_lacks(&(printed + &report), "tiger");
}

#[test]
fn no_screenshot_shows_a_secret_or_gets_round_the_tool_policy() {
    let form = "<input type=password aria-label=Password><p></p>\
        <button onclick=\"document.querySelector('p').textContent = document.querySelector('input').value\">Show</button>";
    let site = Site::pages(&[("/", form)]);
    let has_image = |proxy: &mut Proxy, more: &str| {
        let file = format!(
            "version = 1\nname = 'it'\nparameters.password = {{}}\nsteps = [\n\
             {{ tool = 'browser_navigate', arguments.url = '{}' }},\n\
             {{ tool = 'browser_type', arguments = {{ target = 'Password', text = '{{{{password}}}}' }} }},\n\
             {more}{{ expect.title = 'Welcome' }}]",
            site.url("/")
        );
        let asked = json!({ "scenario": file, "parameters": { "password": "Tr0ub4dor-7x" } });
        let reply = proxy.fails("browser_run_test", asked);
        reply.has("Expected \"Welcome\" in the title").lacks("Tr0ub4dor");
        reply.result["content"].as_array().unwrap().iter().any(|block| block["type"] == "image")
    };
    let home = Home::new();
    let mut proxy = home.proxy();
    assert!(has_image(&mut proxy, ""));
    assert!(!has_image(&mut proxy, "{ tool = 'browser_click', arguments.target = 'Show' },"));
    proxy.close();

    // The replay's own looks and pauses need no permission.
    let default = std::fs::read_to_string(repository("host/src/pipeline/default.toml")).unwrap();
    let allow = "config.allow = ['browser_run_test', 'browser_navigate', 'browser_type']";
    let narrow = default.replace("name = \"toolset\"", &format!("name = \"toolset\"\n{allow}"));
    let home = home.with_pipeline(&narrow);
    assert!(!has_image(&mut home.proxy(), ""));
    assert_lacks(&home.log(), "turned off");
}
