//! The forms that a value takes in pages, URLs and code.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use url::Url;

/// What JavaScript's `encodeURIComponent` escapes.
const URI_COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~')
    .remove(b'!')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// What Python and others escape.
const NOT_UNRESERVED: &AsciiSet = &URI_COMPONENT.add(b'!').add(b'*').add(b'\'').add(b'(').add(b')');

pub fn encoded_forms(value: &str) -> Vec<String> {
    let json = |text: &str| {
        let quoted = Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let javascript = value.replace('\\', "\\\\").replace('\'', "\\'");
    let html_text = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let html = html_text.replace('"', "&quot;");
    let unreserved = utf8_percent_encode(value, NOT_UNRESERVED).to_string();
    let mut address = Url::parse("http://host/").expect("a valid URL");
    address.set_query(Some(value));
    vec![
        value.to_owned(),
        json(value),
        json(&json(value)),
        json(value).replace('\'', "''"),
        json(&javascript),
        javascript,
        utf8_percent_encode(value, URI_COMPONENT).to_string(),
        unreserved.replace("%20", "+"),
        unreserved,
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        address.query().filter(|query| query.len() >= value.len()).unwrap_or(value).to_owned(),
        value.replace('&', "&amp;").replace('"', "&quot;"),
        html.replace('\'', "&#39;"),
        html.replace('\'', "&#x27;"),
        html,
        html_text,
    ]
}
