//! `{{name}}` and `{{secret:NAME}}` in a scenario's strings. `{{{{` stands for a plain `{{`.

use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece<'a> {
    Text(Cow<'a, str>),
    Parameter(&'a str),
    /// A configured secret. It stays a name, which `redact` turns into the value.
    Secret(&'a str),
}

/// Splits a template. Braces around anything but a name are text, and no two texts are adjacent.
pub fn pieces(template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut rest = template;
    while !rest.is_empty() {
        let (piece, length) = first_piece(rest);
        match (pieces.last_mut(), piece) {
            (Some(Piece::Text(text)), Piece::Text(more)) => text.to_mut().push_str(&more),
            (_, piece) => pieces.push(piece),
        }
        rest = &rest[length..];
    }
    pieces
}

fn first_piece(rest: &str) -> (Piece<'_>, usize) {
    if rest.starts_with("{{{{") {
        return (Piece::Text("{{".into()), 4);
    }
    placeholder(rest).unwrap_or_else(|| {
        let length = rest.find('{').unwrap_or(rest.len()).max(1);
        (Piece::Text(rest[..length].into()), length)
    })
}

fn placeholder(rest: &str) -> Option<(Piece<'_>, usize)> {
    let after = rest.strip_prefix("{{")?;
    let end = after.find(['{', '}']).filter(|&end| after[end..].starts_with("}}"))?;
    let name = after[..end].trim();
    let piece = match name.strip_prefix("secret:") {
        Some(secret) => Piece::Secret(secret.trim()),
        None if is_name(name) => Piece::Parameter(name),
        None => return None,
    };
    Some((piece, end + 4))
}

/// Whether it can name a parameter, and so be part of an environment variable's name.
pub fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|char| char.is_ascii_alphanumeric() || char == '_')
}

pub fn reference(parameter: &str) -> String {
    format!("{{{{{parameter}}}}}")
}

/// The names of the parameters that a template uses.
pub fn parameters(template: &str) -> impl Iterator<Item = &str> {
    pieces(template).into_iter().filter_map(|piece| match piece {
        Piece::Parameter(name) => Some(name),
        _ => None,
    })
}

/// The template for recorded text: nothing in it is a parameter, and a secret stays a name.
pub fn literal(text: &str) -> String {
    let mut template = String::new();
    let mut rest = text;
    while let Some(start) = rest.find("{{") {
        let (before, from) = rest.split_at(start);
        let (kept, length) = match placeholder(from) {
            Some((Piece::Secret(_), length)) => (&from[..length], length),
            _ => ("{{{{", 2),
        };
        template.extend([before, kept]);
        rest = &from[length..];
    }
    template + rest
}

/// Puts in the parameters' values, once: a value is never read as a template.
pub fn fill<'v>(template: &str, value_of: impl Fn(&str) -> &'v str) -> String {
    rewrite(template, str::to_owned, |name| value_of(name).to_owned())
}

/// Changes the plain text of a template. `change` is given text, and returns a template.
pub fn map_text(template: &str, change: impl FnMut(&str) -> String) -> String {
    rewrite(template, change, reference)
}

fn rewrite(
    template: &str,
    mut on_text: impl FnMut(&str) -> String,
    on_parameter: impl Fn(&str) -> String,
) -> String {
    let rewritten = pieces(template).into_iter().map(|piece| match piece {
        Piece::Text(text) => on_text(&text),
        Piece::Parameter(name) => on_parameter(name),
        Piece::Secret(name) => reference(&format!("secret:{name}")),
    });
    rewritten.collect()
}
