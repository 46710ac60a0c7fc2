//! Tasks with the pipeline's own tools.

use super::*;

#[test]
fn the_openai_client_reads_both_forms_and_a_second_client_sees_the_page() {
    let (model, site) = (Model::new(), Site::pages(&[("/", "<h1>Opening hours</h1>")]));
    let home = model.home().with("PWPROXY_LOG_LEVEL", "debug");
    let agent = Agent::start(&home, &[]);
    let screenshot = held(call("browser_take_screenshot", json!({})));
    let streamed = script(&[navigate(&site.url("/")), screenshot, say("From nine.")]);
    let mut client = Command::new("node");
    client.arg(repository("tests/agent/client.mjs")).arg(&*TOOLS);
    client.args([&format!("http://{}", agent.address), TOKEN, &streamed]);
    let printed =
        client.args([script(&[say("Until five.")]), model.site.url("/release")]).output().unwrap();
    assert!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
    let seen: Value = serde_json::from_slice(&printed.stdout).unwrap();

    assert_eq!(seen["headings"], json!(["Opening hours"]));
    assert_eq!(seen["screenStart"], "ffd8ff");
    assert_eq!(seen["events"][0], "response.created");
    assert_eq!(seen["streamed"]["status"], "completed");
    assert_eq!(seen["streamed"]["usage"]["total_tokens"], 330);
    assert_has(seen["streamed"]["output"][1]["output"].as_str().unwrap(), "Opening hours");
    assert_has_screenshot(&seen["streamed"]);
    assert!(seen["plain"]["output_text"].as_str().unwrap().ends_with("\n\nUntil five."));
    assert_eq!(seen["refusal"], json!({ "status": 400, "param": "input" }));
    assert_eq!(model.site.requests()[0].header("authorization"), "Bearer key-of-the-model");
    assert_has(&model.asked().last().unwrap()["messages"][0].to_string(), "Be brief.");
    assert_nothing_is_left(&home, &[]);

    let [cdp_url, live_view] = links_in(seen["firstText"].as_str().unwrap());
    let cdp_key = cdp_url.strip_prefix(&format!("ws://{}/cdp/", agent.address)).unwrap();
    assert_eq!(agent.send(&format!("GET /cdp/{cdp_key}"), "", "").0, 404);
    let (key, session) = live_view.split_once("?key=").unwrap().1.split_once("&session=").unwrap();
    for secret in [cdp_key, key, "key-of-the-model"] {
        assert_lacks(&(recorded(&home) + &json!(model.asked()).to_string()), secret);
    }

    // The link shows its own session, and the token all of them.
    let listed = |bearer| agent.send("GET /inspector/overview", bearer, "").1["sessions"].take();
    assert_eq!(
        (listed(key).as_array().unwrap().len(), &listed(key)[0]["session_id"]),
        (1, &json!(session))
    );
    let all = listed(TOKEN);
    let other = all.as_array().unwrap().iter().find(|it| it["session_id"] != session).unwrap();
    let other = other["session_id"].as_str().unwrap();
    let of_other = agent.send(&format!("GET /inspector/sessions/{other}"), TOKEN, "").1;
    let call = format!("/calls/{}", of_other["calls"][0]["id"].as_str().unwrap());
    let get = |of, route, bearer| {
        agent.send(&format!("GET /inspector/sessions/{of}{route}"), bearer, "").0
    };
    for route in ["", "/console", "/decisions", &call] {
        assert_eq!((get(other, route, TOKEN), get(other, route, key)), (200, 403), "{route}");
    }
    assert_eq!(get(session, &call, key), 404);
    assert_eq!(
        agent.send(&format!("POST /inspector/sessions/{session}/scenario"), key, "{}").0,
        403
    );
    assert_eq!(agent.send("GET /inspector/overview", &key.replace(session, other), "").0, 401);
    assert_eq!(agent.send("POST /responses", key, "{}").0, 401);
    for bearer in [key, TOKEN] {
        let take_over = format!("POST /inspector/sessions/{session}/take-over");
        assert_eq!(agent.send(&take_over, bearer, "").0, 403);
    }
}

#[test]
fn a_tasks_link_streams_its_own_screen_and_nothing_of_another_task() {
    let model = Model::new();
    let home = model.home();
    let agent = Agent::start(&home, &[]);
    let script = [navigate("data:text/html,Hello"), held(say("Done."))];
    let mut tasks = [agent.stream(&script), agent.stream(&script)];
    let [own, other] = tasks.each_mut().map(|events| {
        let [_, link] = events.links();
        events.step();
        link
    });
    let (key, session) = own.split_once("?key=").unwrap().1.split_once("&session=").unwrap();
    let other = other.split_once("&session=").unwrap().1;
    let stream = agent.open(&format!("GET /inspector/live?session={other}&screen=1"), key, "");
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let seen: String = lines.take_while(|line| !line.starts_with(r#"{"type":"frame""#)).collect();
    assert_has(&seen, session);
    assert_has(&seen, r#""may_control":false"#);
    assert_lacks(&seen, other);
    model.release();
    tasks.iter_mut().for_each(|events| assert_eq!(events.end()["status"], "completed"));
}

#[test]
fn mistakes_and_what_is_withheld_go_back_to_the_model_as_errors() {
    let (model, site) = (Model::new(), Site::pages(&[("/", "<h1>Private page</h1>")]));
    let home = model.home();
    let file = format!("file://{}", home.write("notes.html", "<h1>Host's file</h1>").display());
    let earlier = home.ok(&["call", "browser_navigate", &format!("url={}", site.url("/"))]);
    let ref_id = earlier.lines().find_map(|line| line.strip_prefix("ref_id: ")).unwrap();
    let agent = Agent::start(&home, &["--no-auth"]);

    let code = json!({ "code": format!("async (page) => page.goto('{}')", site.url("/ran")) });
    let by_name =
        |name, arguments| call("more_tools", json!({ "name": name, "arguments": arguments }));
    let batched = |tool, arguments| {
        call("browser_batch", json!({ "steps": [{ "tool": tool, "arguments": arguments }] }))
    };
    let scenario = json!({ "name": "a", "steps": [{ "tool": "browser_navigate", "arguments": { "url": "/" } }] });
    let refused = [
        (call("browser_clik", json!({})), "browser_click"),
        (call("browser_navigate", json!("{\"url\": ")), "not a JSON object"),
        (call("browser_run_code_unsafe", code.clone()), "no tool"),
        (call("list_sessions", json!({})), "no tool"),
        (by_name("ask_person", json!({ "reason": "Sign in" })), ""),
        (by_name("browser_run_code_unsafe", code.clone()), ""),
        (by_name("browser_save_test", scenario.clone()), ""),
        (by_name("browser_session_list", json!({})), ""),
        (batched("browser_run_code_unsafe", code), ""),
        (batched("browser_save_test", scenario), ""),
        (batched("browser_session_save", json!({ "name": "a" })), ""),
        (batched("browser_navigate", json!({ "url": file })), "Only http"),
        (batched("browser_snapshot", json!({ "filename": "written.md" })), "filename"),
        (call("browser_take_screenshot", json!({ "filename": "written.png" })), "cannot use files"),
        (
            call("browser_drop", json!({ "target": "body", "paths": ["notes.html"] })),
            "cannot use files",
        ),
        (
            call("browser_tabs", json!({ "action": "new", "url": format!("view-source:{file}") })),
            "Only http",
        ),
        (call("get_content", json!({ "ref_id": ref_id })), "No call of this session"),
        (navigate(&format!("http://{}/readiness", agent.address)), "ERR_NAME_NOT_RESOLVED"),
    ];
    let mut replies: Vec<_> = refused.iter().map(|(reply, _)| reply.clone()).collect();
    replies.extend([call("more_tools", json!({})), say("Done.")]);
    assert_eq!(agent.ask(&replies)["status"], "completed");

    let results = model.results();
    for ((reply, reason), result) in refused.iter().zip(&results) {
        assert!(result.starts_with("Error: ") && result.contains(reason), "{reply}\n{result}");
    }
    let offered = model.asked()[0]["tools"].to_string() + results.last().unwrap();
    assert_has(&offered, "browser_batch");
    for withheld in [
        "run_code",
        "file_upload",
        "filename",
        "session_id",
        "_test",
        "browser_close",
        "ask_person",
    ] {
        assert_lacks(&offered, withheld);
    }
    assert_eq!(site.hits("/ran"), 0);
    assert_eq!(home.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_killed_browser_comes_back_with_its_login() {
    let (model, site) = (Model::new(), Site::with_login());
    let home = model.home();
    let agent = Agent::start(&home, &[]);
    let look = || call("browser_snapshot", json!({}));
    let tabs = call("browser_tabs", json!({ "action": "list" }));
    let mut events = agent.stream(&[
        navigate(&site.url("/login?ada")),
        tabs,
        held(look()),
        look(),
        say("Done."),
    ]);
    events.step();
    events.step();
    let browser = agent
        .processes()
        .into_iter()
        .find(|it| it.command.contains("--remote-debugging-port"))
        .unwrap();
    signal(browser.pid, "KILL");
    model.release();
    assert_eq!(events.end()["status"], "completed");
    assert_has(model.results().last().unwrap(), "[user=ada]");
    assert_nothing_is_left(&home, &[]);
}
