//! All that a model would read in a reply, as one text.

use pwproxy_sdk::Reply;

/// Whether a block of this kind counts against the text budget.
pub fn is_text_like(kind: &str) -> bool {
    matches!(kind, "resource" | "resource_link")
}

/// A reply's text, then its embedded resources and links; failing those, its structured content.
pub fn readable(reply: &Reply) -> String {
    let mut text = reply.text();
    for (index, summary) in (0..).zip(reply.blocks()) {
        let Some(block) = is_text_like(&summary.kind).then(|| reply.block(index)).flatten() else {
            continue;
        };
        let resource = block.get("resource").unwrap_or(&block);
        let field = |name: &str| resource[name].as_str().unwrap_or_default();
        text.push_str(if text.is_empty() { "Resource " } else { "\nResource " });
        text.push_str(field("uri"));
        for detail in ["name", "mimeType", "description"].map(field) {
            text.extend([" ", detail].into_iter().filter(|_| !detail.is_empty()));
        }
        match (field("text"), field("blob")) {
            ("", "") => {}
            ("", blob) => text.extend([", in base64:\n", blob]),
            (content, _) => text.extend([":\n", content]),
        }
    }
    if text.is_empty() { reply.structured().unwrap_or_default() } else { text }
}
