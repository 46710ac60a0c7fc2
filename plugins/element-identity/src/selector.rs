//! Tells CSS selectors and Playwright locators from labels.

const TAGS: &str = "a abbr address area article aside audio b blockquote body br button canvas \
    caption circle code dd details dialog div dl dt em embed fieldset figcaption figure footer form \
    frame g h1 h2 h3 h4 h5 h6 header hr html i iframe img input label legend li main mark menu meter \
    nav object ol optgroup option output p path picture pre progress rect search section select \
    small span strong sub summary sup svg table tbody td textarea tfoot th thead time tr u ul video";

const ENGINES: [&str; 9] =
    ["css", "xpath", "text", "id", "role", "data-testid", "data-test-id", "data-test", "aria-ref"];

/// Whether nobody would write this as a label.
pub(crate) fn is_selector(target: &str) -> bool {
    let is_call = |name: &str| {
        target.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name))
            && target.contains('(')
    };
    let mut chars = target.chars();
    let starts_like_css = match (chars.next(), chars.next()) {
        (Some('#' | '.' | ':'), Some(second)) => second.is_alphabetic() || "_-\\".contains(second),
        (Some('['), _) => target.contains('='),
        _ => false,
    };
    starts_like_css
        || ["//", "(//"].iter().any(|xpath| target.starts_with(xpath))
        || ["getBy", "get_by_", "locator(", "frameLocator(", "frame_locator(", "page."]
            .into_iter()
            .any(is_call)
        || target.starts_with("internal:")
        || target.contains(" >> ")
        || target.split_once('=').is_some_and(|(engine, _)| ENGINES.contains(&engine.trim()))
        || is_css_of_tags(target)
}

/// `button`, `form input`, `li:nth-child(2) > a`: it starts with a tag and has no plain word.
fn is_css_of_tags(target: &str) -> bool {
    let is_tag = |word: &str| TAGS.split(' ').any(|tag| tag == word);
    match target.split_once(['.', '#', '[', ':', '>']) {
        Some((tags, rest)) => {
            !tags.is_empty() && !rest.is_empty() && tags.split_whitespace().all(is_tag)
        }
        None => target.split([' ', ',', '+', '~']).all(|word| word.is_empty() || is_tag(word)),
    }
}

/// Whether text that is no element's label could still be meant as a selector: `my-widget`, `[hidden]`.
///
/// A capital rules it out. CSS ignores the case of tags, so `Menu` would find a `<menu>`.
pub fn may_be_selector(target: &str) -> bool {
    let target = target.trim();
    let first = target.split(' ').next().unwrap_or_default();
    !target.starts_with(['"', '\''])
        && !target.starts_with(char::is_uppercase)
        && first.contains(['-', '.', '#', '[', ':', '*', '=', '>', '(', '/'])
}
