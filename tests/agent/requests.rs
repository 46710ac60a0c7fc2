//! What is refused before any browser starts.

use super::*;

#[test]
fn bad_requests_get_errors_in_the_responses_format() {
    let model = Model::new();
    let home = model.home();
    let agent = Agent::start(&home, &[]);
    let image = json!({ "role": "user", "content": [{ "type": "input_image" }] });
    for (body, param) in [
        (json!({}), "input"),
        (json!({ "input": " \n" }), "input"),
        (json!({ "input": [] }), "input"),
        (json!({ "input": 7 }), "input"),
        (json!({ "input": [{ "role": "system", "content": "Be brief." }] }), "input"),
        (json!({ "input": [{ "type": "telegram" }] }), "input[0].type"),
        (json!({ "input": ["Go."] }), "input[0].role"),
        (json!({ "input": [image] }), "input[0].content[0].type"),
        (json!({ "input": "Go.", "stream": "yes" }), "stream"),
        (json!({ "input": "Go.", "conversation": 7 }), "conversation"),
        (json!({ "input": "Go.", "previous_response_id": "resp_1" }), "previous_response_id"),
    ] {
        let (status, answer) = agent.send("POST /responses", TOKEN, &body.to_string());
        assert_eq!((status, &answer["error"]["param"]), (400, &json!(param)), "{body}");
    }
    let oversized = " ".repeat((4 << 20) + 1);
    for (route, bearer, body, wanted) in [
        ("POST /responses", TOKEN, "{", 400),
        ("POST /responses", TOKEN, &oversized, 413),
        ("POST /responses", "wrong", "", 401),
        ("GET /responses", TOKEN, "", 405),
        ("POST /proxy", TOKEN, "", 404),
        ("GET /cdp/guessed", TOKEN, "", 404),
    ] {
        let (status, answer) = agent.send(route, bearer, body);
        assert_eq!(
            (status, &answer["error"]["type"]),
            (wanted, &json!("invalid_request_error")),
            "{route}"
        );
    }
    assert!(model.asked().is_empty());

    let behind_gateway = Agent::start(&home, &["--behind-gateway"]);
    assert_eq!(behind_gateway.send("POST /responses", "", "{}").0, 400);
    assert_eq!(behind_gateway.send("GET /inspector/overview", "", "").0, 401);
    assert_has(&home.fails(&["agent", "--host", "0.0.0.0", "--no-auth"]), "loopback only");
}

#[test]
fn all_that_is_wrong_with_the_settings_is_named_at_once() {
    let home = blank_home().with("BROWSER_CLI_MODE", "lynx").with("BROWSER_MAX_COMMANDS", "many");
    let error = home.fails(&["agent"]);
    for name in ["PWPROXY_MODEL", "OPENAI_API_KEY", "BROWSER_CLI_MODE", "BROWSER_MAX_COMMANDS"] {
        assert_has(&error, name);
    }
    // A project's own key is neither used nor warned of.
    home.write(".env", "OPENAI_API_KEY=the-projects-own");
    assert_eq!(home.fails(&["agent"]), error);
    let home = home.with("AZURE_AI_MODEL_DEPLOYMENT_NAME", "any").with("AZURE_AI_API_KEY", "a-key");
    assert_has(&home.fails(&["agent", "run", "Go."]), "FOUNDRY_PROJECT_ENDPOINT is not set");
}
