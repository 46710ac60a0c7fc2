//! The page: one document, so that it needs no second request with the key.

use std::borrow::Cow;

use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

use crate::embedded;
use crate::server::http::ApiError;

pub async fn page() -> Response {
    document(&file("script.js"), "")
}

/// For a person whose link was refused. It has no script, and says nothing that the request chose.
pub fn refusal(error: ApiError) -> Response {
    (error.status, document("", &file("refused.html"))).into_response()
}

/// A browser hashes a script with LF line ends, whichever this was built with.
fn file(name: &str) -> String {
    String::from_utf8_lossy(&embedded::inspector(name).unwrap_or(Cow::Borrowed(b"")))
        .replace("\r\n", "\n")
}

fn document(script: &str, body: &str) -> Response {
    let style = ["base.css", "layout.css", "parts.css"].map(file).concat();
    let [style_hash, script_hash] =
        [&style, script].map(|source| BASE64_STANDARD.encode(Sha256::digest(source)));
    // Pages' text is only ever set as text. This holds if that should ever slip.
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'; \
         img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'"
    );
    let html = file("page.html")
        .replacen("<!-- style -->", &format!("<style>{style}</style>"), 1)
        .replacen("<!-- body -->", &format!("{body}<script type=\"module\">{script}</script>"), 1);
    let headers =
        [(header::CONTENT_SECURITY_POLICY, &*policy), (header::REFERRER_POLICY, "no-referrer")];
    (headers, Html(html)).into_response()
}
