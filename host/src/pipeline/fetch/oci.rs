//! Downloading a plugin from an OCI registry, where it is the one Wasm layer of an artifact.

use anyhow::{Context, Error, Result, anyhow, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError, OciErrorCode};
use oci_client::manifest::ImageIndexEntry;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{SILENCE, receive, without_credentials};
use crate::web::{self, is_loopback};

/// The standard media type, then those of older tools.
const LAYER_TYPES: [&str; 3] = [
    "application/wasm",
    "application/vnd.wasm.content.layer.v1+wasm",
    "application/vnd.module.wasm.content.layer.v1+wasm",
];

/// The user name that goes with an identity token.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

/// With `sha256`, that very layer is fetched, wherever the tag points by now.
pub async fn download(url: &Url, sha256: Option<&str>) -> Result<Vec<u8>> {
    let reference: Reference = without_credentials(url.as_str())["oci://".len()..]
        .parse()
        .context("write it as oci://REGISTRY/NAME:TAG, in lower case")?;
    web::enable_tls();
    let client = Client::try_from(ClientConfig {
        protocol: if is_loopback(url) { ClientProtocol::Http } else { ClientProtocol::Https },
        platform_resolver: Some(Box::new(wasm_manifest)),
        connect_timeout: Some(SILENCE),
        read_timeout: Some(SILENCE),
        ..ClientConfig::default()
    })?;
    // A public artifact needs no credentials, so a failure to get them matters only after a refusal.
    let credentials = credentials(url, reference.resolve_registry()).await;
    let auth = credentials.as_ref().unwrap_or(&RegistryAuth::Anonymous);
    let explain = |error| explain(error, &reference, &credentials);
    client.store_auth_if_needed(reference.resolve_registry(), auth).await;
    let digest = match sha256 {
        Some(sha256) => format!("sha256:{sha256}"),
        None => {
            let (manifest, _) =
                client.pull_image_manifest(&reference, auth).await.map_err(explain)?;
            let mut layers = manifest.layers;
            layers.retain(|layer| LAYER_TYPES.contains(&layer.media_type.as_str()));
            let [layer] = &layers[..] else {
                bail!(
                    "a plugin has one layer of the type application/wasm, and this has {}",
                    layers.len()
                );
            };
            layer.digest.clone()
        }
    };
    let blob = client.pull_blob_stream(&reference, digest.as_str()).await.map_err(explain)?;
    receive(blob.stream, blob.content_length).await
}

fn wasm_manifest(index: &[ImageIndexEntry]) -> Option<String> {
    let is_wasm = |entry: &&ImageIndexEntry| {
        entry
            .platform
            .as_ref()
            .is_some_and(|found| found.architecture.to_string().starts_with("wasm"))
    };
    index.iter().find(is_wasm).or(index.first()).map(|entry| entry.digest.clone())
}

/// Those in the address, or else those of `docker login`.
async fn credentials(url: &Url, registry: &str) -> Result<RegistryAuth> {
    if let Some(password) = url.password() {
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        return Ok(RegistryAuth::Basic(decode(url.username()), decode(password)));
    }
    // Docker's helpers know Docker Hub by this name alone.
    let server = registry.replace("index.docker.io", "https://index.docker.io/v1/");
    match tokio::task::spawn_blocking(move || docker_credential::get_credential(&server)).await? {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(RegistryAuth::Basic(user, password))
        }
        Ok(DockerCredential::IdentityToken(token)) => {
            Ok(RegistryAuth::Basic(TOKEN_USER.into(), token))
        }
        Err(CredentialRetrievalError::HelperFailure { helper, .. }) => {
            bail!("Docker's credential helper {helper} gave none")
        }
        Err(
            CredentialRetrievalError::NoCredentialConfigured
            | CredentialRetrievalError::ConfigNotFound
            | CredentialRetrievalError::ConfigReadError,
        ) => bail!("Docker's config.json has none for it"),
        Err(other) => bail!("Docker's cannot be read ({other})"),
    }
}

fn explain(
    error: OciDistributionError,
    reference: &Reference,
    credentials: &Result<RegistryAuth>,
) -> Error {
    use OciDistributionError as Failure;
    use OciErrorCode as Code;
    let status = match &error {
        Failure::UnauthorizedError { .. } | Failure::AuthenticationFailure(_) => 401,
        Failure::ServerError { code, .. } => *code,
        Failure::RequestError(error) => error.status().map_or(0, |status| status.as_u16()),
        Failure::RegistryError { envelope, .. } => {
            match envelope.errors.first().map(|first| &first.code) {
                Some(Code::Unauthorized | Code::Denied) => 401,
                Some(Code::ManifestUnknown | Code::NameUnknown | Code::BlobUnknown) => 404,
                _ => 0,
            }
        }
        _ => 0,
    };
    let login = format!("Check the name, or run `docker login {}`", reference.registry());
    match (status, credentials) {
        (401 | 403, Ok(_)) => anyhow!("the registry refused the credentials. {login}"),
        (401 | 403, Err(why)) => anyhow!("the registry asks for credentials, and {why}. {login}"),
        (404, _) => anyhow!("the registry has no such name, tag or digest"),
        _ => error.into(),
    }
}
