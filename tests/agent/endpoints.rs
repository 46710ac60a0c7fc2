//! Foundry's ways of signing in, and `pwproxy agent run`. A site on loopback stands in for Azure.

use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

const PROJECT_PATH: &str = "/api/projects/ours/openai/v1/responses";

#[test]
fn foundry_is_reached_by_key_or_managed_identity_and_asked_again_when_busy() {
    let was_busy = AtomicBool::new(false);
    let azure = Site::new(move |request| match request.path.as_str() {
        PROJECT_PATH if !was_busy.swap(true, Ordering::SeqCst) => {
            Response::new(429, "text/plain", "Busy").header("Retry-After", "0.01")
        }
        PROJECT_PATH => openai::answer(&request.path, &request.body),
        _ => {
            let token =
                json!({ "access_token": "token-of-the-identity", "expires_on": "99999999999" });
            Response::new(200, "application/json", token.to_string())
        }
    });
    let replies = [call("unknown", json!({})), say("The answer.")];
    let run = |home: &Home| {
        let (before, printed) =
            (azure.requests().len(), home.run(&["agent", "run", &script(&replies)]));
        assert_eq!(
            (printed.success, printed.stdout.as_str()),
            (true, "The answer.\n"),
            "{}",
            printed.stderr
        );
        for progress in [
            "Browser (CDP): ws://",
            "Live view: http://",
            "> unknown {}\n  failed: There is no tool",
            "Tokens: 200 in, 20 out",
        ] {
            assert_has(&printed.stderr, progress);
        }
        azure.requests().split_off(before)
    };

    let home = blank_home()
        .with("FOUNDRY_PROJECT_ENDPOINT", &azure.url("/api/projects/ours/"))
        .with("AZURE_AI_MODEL_DEPLOYMENT_NAME", "our-deployment")
        .with("AZURE_POD_IDENTITY_AUTHORITY_HOST", &azure.origin)
        .with("AZURE_AI_API_KEY", "key-of-the-project");
    let requests = run(&home);
    assert_eq!((requests.len(), requests[2].header("api-key")), (3, "key-of-the-project"));
    assert_has(&requests[2].body, r#""model":"our-deployment""#);
    assert_has(&home.log(), "trying again in 10 ms");

    let home = home.with("AZURE_AI_API_KEY", "").with("AZURE_CLIENT_ID", "ours");
    let requests = run(&home);
    let query = "resource=https%3A%2F%2Fai.azure.com&client_id=ours";
    assert_eq!(
        requests[0].path,
        format!("/metadata/identity/oauth2/token?api-version=2018-02-01&{query}")
    );
    assert_eq!((requests.len(), requests[0].header("metadata")), (3, "true"));

    let home =
        home.with("IDENTITY_ENDPOINT", &azure.url("/token")).with("IDENTITY_HEADER", "our-header");
    let (agent, before) = (Agent::start(&home, &[]), azure.requests().len());
    assert_eq!(agent.ask(&replies)["status"], "completed");
    let requests = azure.requests().split_off(before);
    assert_eq!(requests[2].header(CALL_ID), "call-1");
    assert_eq!(requests[0].path, format!("/token?api-version=2019-08-01&{query}"));
    assert_eq!(requests[0].header("x-identity-header"), "our-header");
    assert_eq!(requests[2].header("authorization"), "Bearer token-of-the-identity");
    assert_nothing_is_left(&home, &[]);
}
