use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn every_route_but_health_needs_the_token() {
    let home = Home::new();
    let server = Server::scripted(&home);
    assert_eq!(home.data("token").metadata().unwrap().permissions().mode() & 0o077, 0);
    let described = server.send("GET /openapi.json", "").json(200);
    let mut routes =
        ["POST /mcp", "GET /", "GET /openapi.json", "GET /inspector/overview", "GET /nowhere"]
            .map(String::from)
            .to_vec();
    for (path, methods) in
        described["paths"].as_object().unwrap().iter().filter(|(path, _)| *path != "/health")
    {
        for method in methods.as_object().unwrap().keys() {
            let route = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            assert_lacks(&server.send(&route, "").body, "No such route");
            routes.push(route);
        }
    }
    for route in routes {
        for authorization in ["", "Bearer wrong", &server.token] {
            server
                .send_with(&route, &[("Authorization", authorization)], "")
                .refuses(401, "Bearer");
        }
    }
    assert_eq!(
        server.send_with("GET /health", &[("Authorization", "")], "").json(200)["status"],
        "healthy"
    );
    assert_lacks(&home.log(), &server.token);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let home = Home::new().with("PWPROXY_ALLOWED_HOSTS", "browsers.test");
    let server = Server::scripted(&home);
    for route in ["GET /health", "POST /sessions", "POST /mcp"] {
        for host in ["rebound.test", "localhost.rebound.test", "192.0.2.1"] {
            server.send_with(route, &[("Host", host)], "").refuses(403, "Host");
        }
        for origin in ["http://elsewhere.test", "null", "http://127.0.0.1:1"] {
            server.send_with(route, &[("Origin", origin)], "").refuses(403, "other web pages");
        }
    }
    server.send_with("GET /sessions", &[("Origin", &server.url())], "").json(200);
    server.send_with("GET /sessions", &[("Host", "browsers.test:8080")], "").json(200);
}

#[test]
fn the_inspectors_key_only_watches() {
    let home = Home::new();
    let server = Server::scripted(&home);
    let key = server.inspector_link.split_once("?key=").unwrap().1;
    let with_key = |route: &str| {
        server.send_with(&format!("{route}?key={key}"), &[("Authorization", "")], "").status
    };
    assert_eq!(
        ["GET /", "GET /inspector/overview", "GET /sessions", "POST /sessions", "POST /mcp"]
            .map(with_key),
        [200, 200, 401, 401, 401]
    );
}

#[test]
fn a_token_can_be_given_and_none_is_allowed_only_on_loopback() {
    let home = Home::new().with("PWPROXY_TOKEN", "chosen-token");
    let server = Server::scripted(&home);
    server.send_with("GET /sessions", &[("Authorization", "bearer chosen-token")], "").json(200);
    assert_has(
        &home.fails(&[
            "serve",
            "--host",
            "127.0.0.1",
            "--port",
            server.address.split(':').nth(1).unwrap(),
        ]),
        "--port chooses another",
    );
    assert_has(&home.fails(&["serve", "--host", "0.0.0.0", "--no-auth"]), "loopback only");
    Server::start(&home, &["--no-auth"])
        .send_with("GET /sessions", &[("Authorization", "")], "")
        .json(200);
}
