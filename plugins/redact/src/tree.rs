//! Masks the values of password fields in a snapshot, which does not say what type a field is.

use std::collections::{BTreeMap, BTreeSet};

use page_tree::{Node, Tree, roles, scan};
use pwproxy_sdk::Result;
use pwproxy_sdk::browser::{FieldQuery, Fields, FilledField};
use pwproxy_sdk::secrets::MASK;

use crate::field_lookup::FieldLookup;
use crate::passwords::Passwords;

enum Verdict {
    Plain,
    Password,
    /// A password field and another hold this value, as when `admin` signs in with `admin`.
    Shared,
}

pub fn is_text_field(line: &str) -> bool {
    let key = line.trim_ascii_start().trim_start_matches(['-', ' ', '\'']);
    roles::TYPED_INTO.iter().any(|role| key.starts_with(role))
}

/// A quick test that spares most pages a parse and a question. It errs towards yes.
fn may_hold_a_value(page_text: &str) -> bool {
    if !roles::TYPED_INTO.iter().any(|role| scan::contains(page_text, role)) {
        return false;
    }
    let mut lines = page_text.lines().peekable();
    while let Some(line) = lines.next() {
        if !is_text_field(line) {
            continue;
        }
        while lines.next_if(|line| line.trim_ascii_start().starts_with("- /")).is_some() {}
        let has_text =
            lines.peek().is_some_and(|next| next.trim_ascii_start().starts_with("- text:"));
        if line.contains(": ") || line.ends_with(':') && has_text {
            return true;
        }
    }
    false
}

/// The snapshot with its passwords masked, if it has any. Its lines keep their places.
pub fn mask(page_text: &str, lookup: &mut FieldLookup) -> Result<Option<String>> {
    if !may_hold_a_value(page_text) {
        return Ok(None);
    }
    let tree = Tree::parse(page_text);
    let has_value = |node: &Node| node.value_node().value_span().is_some();
    let filled: Vec<_> = tree
        .nodes()
        .filter(|node| roles::is_typed_into(node.role()) && node.attribute("editor").is_none())
        .filter(has_value)
        .collect();
    if filled.is_empty() {
        return Ok(None);
    }

    let fields = lookup.fields(&[])?;
    let holders = Holders::of(&fields);
    let (mut secret, mut shared) = (Vec::new(), Vec::new());
    for node in filled {
        let value = node.value_node().value();
        // The reader marks them itself, and also sees into closed shadow roots.
        if node.attribute("password").is_some() {
            lookup.passwords.add(&value);
            secret.push(node);
            continue;
        }
        match holders.judge(&value, lookup.passwords) {
            Verdict::Plain => {}
            Verdict::Shared if node.reference().is_some() => shared.push(node),
            _ => secret.push(node),
        }
    }
    if !shared.is_empty() {
        let refs = shared.iter().filter_map(|node| node.reference());
        let queries: Vec<_> =
            refs.map(|it| FieldQuery { target: it.into(), secret: false }).collect();
        let answers = shared.into_iter().zip(lookup.fields(&queries)?.targets);
        let not_plain = answers.filter(|(_, field)| field.as_ref().is_none_or(|it| it.password));
        secret.extend(not_plain.map(|(node, _)| node));
    }
    Ok((!secret.is_empty()).then(|| rewrite(page_text, &secret)))
}

/// Which kinds of field hold which values.
struct Holders<'f> {
    passwords: BTreeSet<&'f str>,
    plain: BTreeSet<&'f str>,
    complete: bool,
}

impl<'f> Holders<'f> {
    fn of(fields: &'f Fields) -> Self {
        let values = |password: bool| {
            let of_kind = fields.filled.iter().filter(|field| field.password.is_some() == password);
            of_kind.map(|field| field.shown.as_str()).collect()
        };
        Self { passwords: values(true), plain: values(false), complete: fields.complete }
    }

    fn judge(&self, value: &str, seen: &Passwords) -> Verdict {
        let words = value.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
        let letters = words.skip(1).filter(|char| !['\u{200b}', '\u{ad}'].contains(char));
        let shown: String = letters.take(FilledField::SHOWN_LENGTH).collect();
        let is_known = self.passwords.contains(&*shown) || seen.holds(value);
        match (is_known, self.plain.contains(&*shown)) {
            (true, true) => Verdict::Shared,
            (true, false) => Verdict::Password,
            // It may be in a frame that did not answer.
            (false, false) if !self.complete => Verdict::Password,
            (false, _) => Verdict::Plain,
        }
    }
}

fn rewrite(page_text: &str, fields: &[Node]) -> String {
    let mut edits = Vec::new();
    // A cell or a row is named after its content, the field's value included.
    let mut names = BTreeMap::new();
    for field in fields {
        let holder = field.value_node();
        edits.extend(holder.value_span().map(|span| (span, page_tree::yaml_value(MASK))));
        let value = holder.value();
        for outer in field.ancestors().filter(|it| !value.is_empty() && it.name().contains(&*value))
        {
            let (_, name) = names.entry(outer.index()).or_insert((outer, outer.name()));
            *name = mask_in_name(name, &value).into();
        }
    }
    edits.extend(names.into_values().map(|(node, name)| node.renamed(&name)));
    edits.sort_by_key(|(span, _)| span.start);

    let mut masked = String::with_capacity(page_text.len());
    let mut done = 0;
    for (span, replacement) in edits {
        masked.extend([&page_text[done..span.start], &replacement]);
        done = span.end;
    }
    masked + &page_text[done..]
}

fn mask_in_name(name: &str, value: &str) -> String {
    let is_whole_word = |at: usize| {
        !name[..at].ends_with(char::is_alphanumeric)
            && !name[at + value.len()..].starts_with(char::is_alphanumeric)
    };
    // A name joins its pieces with spaces, unless they are inline.
    let words: Vec<_> = name.match_indices(value).filter(|(at, _)| is_whole_word(*at)).collect();
    if words.is_empty() {
        return name.replace(value, MASK);
    }
    let mut masked = name.to_owned();
    for (at, _) in words.iter().rev() {
        masked.replace_range(*at..at + value.len(), MASK);
    }
    masked
}

/// Masks a text that holds lines of the snapshot, at any indent, as a look does where no plugin
/// further out shows the page.
pub fn mask_copied_lines(text: &str, before: &str, after: &str) -> String {
    if text.contains(before) {
        return text.replace(before, after);
    }
    let pairs = before.lines().zip(after.lines()).filter(|(old, new)| old != new);
    let changed: BTreeMap<_, _> =
        pairs.map(|(old, new)| (old.trim_start(), new.trim_start())).collect();
    let lines = text.split('\n').map(|line| match changed.get_key_value(line.trim_start()) {
        Some((old, new)) => line.replace(old, new),
        None => line.into(),
    });
    lines.collect::<Vec<_>>().join("\n")
}
