//! The only way that a scenario's text gets into code: inside a string literal.

use std::fmt::Write;

use crate::scenario::template::{self, Piece};

/// A JavaScript string literal that is one line, and that no character of the text can end.
pub fn literal(text: &str) -> String {
    let mut code = String::from('"');
    for char in text.chars() {
        match char {
            '"' | '\\' => code.extend(['\\', char]),
            '\n' => code.push_str("\\n"),
            // Marks of direction would make the code read otherwise than it runs.
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => {
                escape(char, &mut code)
            }
            '=' if code.ends_with("[ref") => escape(char, &mut code),
            _ if char.is_control() => escape(char, &mut code),
            _ => code.push(char),
        }
    }
    code + "\""
}

fn escape(char: char, code: &mut String) {
    _ = write!(code, "\\u{:04x}", u32::from(char));
}

/// An expression for a template, with parameters and secrets from the environment.
pub fn expression(template: &str) -> String {
    let terms = template::pieces(template).into_iter().map(|piece| match piece {
        Piece::Text(text) => literal(&text),
        Piece::Parameter(name) => format!("parameters.{name}"),
        Piece::Secret(name) => format!("fromEnvironment({})", variable("SECRET", name)),
    });
    let code = terms.collect::<Vec<_>>().join(" + ");
    if code.is_empty() { literal("") } else { code }
}

/// The name of an environment variable, as a literal.
pub fn variable(kind: &str, name: &str) -> String {
    literal(&format!("PWPROXY_{kind}_{}", name.to_uppercase()))
}
