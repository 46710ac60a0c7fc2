//! Refs as models type them.

/// The `e12` of `e12`, `ref=e12`, `[ref=e12]`, `@e12` or a whole line of a snapshot.
///
/// A ref with a frame, such as `f2e7`, is upstream's own. It is returned too, to be refused.
pub fn typed_ref(target: &str) -> Option<&str> {
    let target = target.trim();
    let bare = target.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(target);
    let bare = ["aria-ref=", "ref=", "ref:", "@"]
        .iter()
        .find_map(|it| bare.strip_prefix(it))
        .unwrap_or(bare);
    let bare = bare.trim().trim_matches(['"', '\'']);
    // In quotes alone it is a label: the page may well have a button "e4".
    if is_ref(bare) && !target.starts_with(['"', '\'']) {
        return Some(bare);
    }
    let element = target.trim_start_matches(['-', '+', ' ']);
    let role = element.split(' ').next()?;
    if role.is_empty() || !role.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let span = page_tree::ref_span(&format!("- '{}'", element.replace('\'', "_")))?;
    element.get(span.start - "- '".len()..span.end - "- '".len()).filter(|it| is_ref(it))
}

fn is_ref(text: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once('e').is_some_and(|(frame, number)| {
        is_number(number) && (frame.is_empty() || frame.strip_prefix('f').is_some_and(is_number))
    })
}
