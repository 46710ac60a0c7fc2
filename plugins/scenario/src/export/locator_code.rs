//! Targets that are Playwright code, such as `getByTestId('save')`.
//!
//! They are parsed and written anew, never pasted, so that a target cannot bring code of its own.

use page_tree::{split_quoted, unescape};

use super::text::{expression, literal};

const METHODS: [&str; 16] = [
    "getByRole",
    "getByText",
    "getByLabel",
    "getByPlaceholder",
    "getByAltText",
    "getByTitle",
    "getByTestId",
    "locator",
    "frameLocator",
    "contentFrame",
    "filter",
    "and",
    "or",
    "first",
    "last",
    "nth",
];

const MAX_DEPTH: usize = 16;

/// The target as an expression on `frame`, if it is a chain of locator calls and nothing else.
pub fn rewrite(target: &str) -> Option<String> {
    let mut parser = Parser { rest: target.trim(), depth: 0 };
    parser.chain().filter(|_| parser.rest.is_empty())
}

/// The locator in upstream's echo of an action, unless it picks an element by position.
pub fn leading_locator(code: &str) -> Option<String> {
    let start = code.lines().find_map(|line| line.trim().strip_prefix("await page."))?;
    let mut parser = Parser { rest: start, depth: 0 };
    parser.chain()?;
    let locator = &start[..start.len() - parser.rest.len()];
    let by_position = [".first(", ".last(", ".nth(", ":nth-"].iter().any(|it| locator.contains(it));
    (!by_position).then(|| locator.into())
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let end = rest.find(|char: char| !char.is_ascii_alphanumeric()).unwrap_or(rest.len());
        self.rest = &rest[end..];
        &rest[..end]
    }

    /// Reads as many calls as are those of a locator.
    fn chain(&mut self) -> Option<String> {
        self.eat("page.");
        let mut code = format!("frame.{}", self.call()?);
        loop {
            let before = self.rest;
            let Some(call) = self.eat(".").then(|| self.call()).flatten() else {
                self.rest = before;
                return Some(code);
            };
            code.extend([".", &call]);
        }
    }

    fn call(&mut self) -> Option<String> {
        let method = Some(self.word()).filter(|word| METHODS.contains(word))?;
        Some(format!("{method}({})", self.list("(", ")", Self::value)?))
    }

    fn list(
        &mut self,
        open: &str,
        close: &str,
        item: fn(&mut Self) -> Option<String>,
    ) -> Option<String> {
        self.depth += 1;
        (self.depth <= MAX_DEPTH && self.eat(open)).then_some(())?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            (self.eat(",") || self.rest.trim_start().starts_with(close)).then_some(())?;
        }
        self.depth -= 1;
        Some(items.join(", "))
    }

    fn value(&mut self) -> Option<String> {
        self.rest = self.rest.trim_start();
        match self.rest.chars().next()? {
            quote @ ('"' | '\'' | '`') => Some(expression(&unescape(self.delimited(quote)?))),
            '/' => {
                let source = literal(self.delimited('/')?);
                Some(format!("new RegExp({source}, {})", literal(self.word())))
            }
            '{' => Some(format!("{{ {} }}", self.list("{", "}", Self::option)?)),
            '-' | '0'..='9' => {
                let sign = if self.eat("-") { "-" } else { "" };
                Some(format!("{sign}{}", self.word().parse::<u32>().ok()?))
            }
            't' | 'f' if self.eat("true") => Some("true".into()),
            't' | 'f' if self.eat("false") => Some("false".into()),
            _ => self.chain(),
        }
    }

    fn option(&mut self) -> Option<String> {
        let key = Some(self.word()).filter(|key| key.starts_with(char::is_alphabetic))?;
        self.eat(":").then_some(())?;
        Some(format!("{key}: {}", self.value()?))
    }

    /// What stands between two of a character, with its escapes.
    fn delimited(&mut self, delimiter: char) -> Option<&'a str> {
        let (inside, rest) = split_quoted(self.rest, delimiter)?;
        self.rest = rest;
        Some(inside)
    }
}
