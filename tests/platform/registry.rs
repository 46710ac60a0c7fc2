//! Plugins from a real OCI registry on loopback: Debian's docker-registry.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::secrets::RegistryAuth;

use super::remote::teammate;
use super::*;

/// The user `me`, with the password `hunter2`.
const HTPASSWD: &str = "me:$2y$04$hAFFKNqNppE8r4Mu5v7Ybe1aU0nYiJLe2yFtjJc.s0H5wOM8DAxcK";

struct Registry {
    process: Child,
    host: String,
    _folder: tempfile::TempDir,
}

impl Registry {
    fn start(with_login: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut config = json!({
            "version": "0.1",
            "storage": { "filesystem": { "rootdirectory": folder.path().join("data") } },
            "http": { "addr": host },
        });
        if with_login {
            let path = folder.path().join("htpasswd");
            std::fs::write(&path, HTPASSWD).unwrap();
            config["auth"] = json!({ "htpasswd": { "realm": "tests", "path": path } });
        }
        std::fs::write(folder.path().join("config.yml"), format!("{config:#}")).unwrap();
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(folder.path().join("config.yml"));
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let process = process.expect("these tests need the package docker-registry");
        let registry = Self { process, host, _folder: folder };
        eventually("the registry", || TcpStream::connect(&registry.host).ok());
        registry
    }

    /// Returns the artifact's source.
    fn push(&self, name: &str, media_type: &str, bytes: Vec<u8>) -> String {
        #[expect(deprecated, reason = "it is the provider that the host is built with")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let reference = format!("{}/{name}", self.host);
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let plain = ClientConfig { protocol: ClientProtocol::Http, ..Default::default() };
            let layers = [ImageLayer::new(bytes, media_type.into(), None)];
            let config =
                Config::new(b"{}".to_vec(), "application/vnd.wasm.config.v0+json".into(), None);
            let login = RegistryAuth::Basic("me".into(), "hunter2".into());
            let client = oci_client::Client::new(plain);
            client.push(&reference.parse().unwrap(), &layers, config, &login, None).await.unwrap();
        });
        format!("oci://{reference}")
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn a_moved_tag_matters_only_to_update() {
    let (registry, home) = (Registry::start(false), project(SHORT));
    let (first, second) = (build(&home, "p.wasm", "first"), build(&home, "p.wasm", "second"));
    let source = registry.push("team/policy:1", "application/wasm", first.clone());
    let image = registry.push("team/image:1", "application/x-tar", b"tar".to_vec());
    refused(&home, &["plugins", "add", &image, "--yes"], "application/wasm");
    refused(&home, &["plugins", "add", &format!("{source}9"), "--yes"], "no such name, tag");
    home.ok(&["plugins", "add", &source, "--yes"]);

    registry.push("team/policy:1", "application/wasm", second.clone());
    let other = teammate(&home);
    other.ok(&["plugins", "trust", "--yes"]);
    assert!(offers(&mut other.scripted(), "first"));
    home.ok(&["plugins", "update", "policy", "--yes"]);
    assert_has(&read(&home, "pipeline.lock"), &sha256(&second));

    let older = registry.push("team/policy:0", "application/wasm", first.clone());
    home.ok(&["plugins", "update", "policy", "--to", &older, "--yes"]);
    assert_has(&read(&home, "pipeline.lock"), &format!("\"{older}\" = \"{}\"", sha256(&first)));
    assert_lacks(&read(&home, "pipeline.lock"), &source);
    drop(registry);
    assert!(offers(&mut home.scripted(), "first"));
}

#[test]
fn a_private_registry_takes_dockers_credentials() {
    let (registry, home) = (Registry::start(true), project(SHORT).with("DOCKER_CONFIG", "docker"));
    let source = registry.push("policy:1", "application/wasm", build(&home, "p.wasm", "first"));
    let log_in = |home: &Home, password: &str| {
        let login = json!({ "username": "me", "password": password });
        home.write("docker/config.json", json!({ "auths": { &registry.host: login } }).to_string());
    };
    refused(&home, &["plugins", "add", &source, "--yes"], "asks for credentials");
    home.ok(&["plugins", "inspect", &source.replace("//", "//me:hunter2@")]);
    log_in(&home, "wrong");
    refused(&home, &["plugins", "add", &source, "--yes"], "refused the credentials");
    log_in(&home, "hunter2");
    home.ok(&["plugins", "add", &source, "--yes"]);

    let other = teammate(&home).with("DOCKER_CONFIG", "docker");
    refused(&other, &["plugins", "trust", "--yes"], "docker login");
    log_in(&other, "hunter2");
    other.ok(&["plugins", "trust", "--yes"]);
}
