//! Reads what `browser_snapshot` and `browser_find` ask for. Upstream never sees these arguments,
//! so they are checked here.

use pwproxy_sdk::Value;
use pwproxy_sdk::parts::Look;
use tool_arguments::optional_text;

pub fn read(tool: &str, arguments: &Value) -> Result<Look, String> {
    if tool == "browser_snapshot" {
        // To upstream, a depth of 0 is no limit.
        let depth = count(arguments, "depth", 0)?.filter(|&depth| depth > 0);
        return Ok(Look {
            target: optional_text(arguments, "target")?.map(String::from),
            depth,
            ..Look::default()
        });
    }
    let search = match (optional_text(arguments, "text")?, optional_text(arguments, "regex")?) {
        (Some(text), None) => literal(text),
        (None, Some(regex)) => pattern(regex),
        (None, None) => return Err("Give `text` or `regex` to search for.".into()),
        (Some(_), Some(_)) => return Err("Give `text` or `regex`, not both.".into()),
    };
    Ok(Look {
        search: Some(search),
        max_results: count(arguments, "maxResults", 1)?,
        ..Look::default()
    })
}

fn count(arguments: &Value, name: &str, least: u8) -> Result<Option<usize>, String> {
    if arguments[name].is_null() {
        return Ok(None);
    }
    let number = arguments[name].as_f64().filter(|it| it.fract() == 0.0 && *it >= least.into());
    number
        .map(|it| Some(it as usize))
        .ok_or_else(|| format!("`{name}` must be a whole number, {least} or more."))
}

/// Text that starts with a slash could be taken for a pattern, so it is made into one.
fn literal(text: &str) -> String {
    if !text.starts_with('/') {
        return text.into();
    }
    let escape =
        |char: char| r"\.+*?()|[]{}^$".contains(char).then_some('\\').into_iter().chain([char]);
    format!("/{}/", text.chars().flat_map(escape).collect::<String>())
}

/// Upstream's patterns heed case unless they are written `/…/i`. A look's ignore it unless told.
fn pattern(regex: &str) -> String {
    let slashed = regex.strip_prefix('/').and_then(|it| it.rsplit_once('/'));
    let slashed = slashed.filter(|(_, flags)| flags.chars().all(|it| "dgimsuvy".contains(it)));
    let (body, flags) = slashed.unwrap_or((regex, ""));
    if flags.contains('i') { format!("/{body}/") } else { format!("/(?-i){body}/") }
}
