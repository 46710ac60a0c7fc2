//! Changing entries in the text of a pipeline file. The parser says where each thing is, and only
//! those bytes are replaced, so comments, spacing and line endings stay as they were.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use toml_edit::{Document, DocumentMut, Item, Table, Value};

const KEY: &str = "interceptor";

/// Puts an entry at `index`, which may be the number of entries.
pub fn insert(text: &str, index: usize, entry: &Table) -> Result<String> {
    let layout = Layout::of(text)?;
    let written = format!("[[{KEY}]]\n{entry}");
    if index < layout.entries().count() {
        let start = layout.start_of(layout.entry(index)?);
        return Ok(layout.splice(start..start, &format!("{written}\n")));
    }
    let text = layout.text();
    let line_ends = text[text.trim_end().len()..].matches('\n').count();
    let gap = if text.is_empty() { 0 } else { 2_usize.saturating_sub(line_ends) };
    Ok(layout.splice(text.len()..text.len(), &("\n".repeat(gap) + &written)))
}

/// Takes out an entry, with the comments that touch it.
pub fn remove(text: &str, index: usize) -> Result<String> {
    let layout = Layout::of(text)?;
    let (text, entry) = (layout.text(), layout.entry(index)?);
    let next = layout.entries().nth(index + 1).map_or(text.len(), |next| layout.start_of(next));
    let (mut start, mut end) = (layout.start_of(entry), layout.line_at(end_of(entry)).end);
    let blank: fn(&str) -> bool = |line| line.trim().is_empty();
    for goes_too in [is_comment, blank] {
        let lines = text[end..next.max(end)].split_inclusive('\n');
        end += lines.take_while(|line| goes_too(line)).map(str::len).sum::<usize>();
    }
    if end == text.len() {
        let lines = text[..start].split_inclusive('\n').rev();
        start -= lines.take_while(|line| blank(line)).map(str::len).sum::<usize>();
    }
    Ok(layout.splice(start..end, ""))
}

/// Gives a key of an entry this value.
pub fn set(text: &str, index: usize, key: &str, value: &Value) -> Result<String> {
    let layout = Layout::of(text)?;
    let entry = layout.entry(index)?;
    if let Some(span) = entry.get(key).and_then(Item::span) {
        return Ok(layout.splice(span, &value.to_string()));
    }
    let name = layout.line_at(entry.get("name").and_then(Item::span).unwrap_or_default().end);
    let line = &layout.text()[name.clone()];
    let indent = &line[..line.len() - line.trim_start().len()];
    let line_end = if line.ends_with('\n') { "" } else { "\n" };
    Ok(layout.splice(name.end..name.end, &format!("{line_end}{indent}{key} = {value}\n")))
}

/// Takes a key out of an entry. If a comment shares its line, it is set to `default` instead.
pub fn unset(text: &str, index: usize, key: &str, default: &Value) -> Result<String> {
    let layout = Layout::of(text)?;
    let Some(span) = layout.entry(index)?.get(key).and_then(Item::span) else {
        return Ok(text.into());
    };
    let lines = layout.line_at(span.start).start..layout.line_at(span.end).end;
    Ok(match layout.text()[span.end..lines.end].trim() {
        "" => layout.splice(lines, ""),
        _ => layout.splice(span, &default.to_string()),
    })
}

struct Layout(Document<String>);

impl Layout {
    /// Entries that are written as `interceptor = [{ … }]` become tables first.
    fn of(text: &str) -> Result<Self> {
        let layout = Self(Document::parse(text.to_owned())?);
        let Some(array) = layout.0.get(KEY).and_then(Item::as_array) else { return Ok(layout) };
        let span = array.span().unwrap_or_default();
        let lines = layout.line_at(span.start).start..layout.line_at(span.end).end;
        ensure!(
            !text[lines.clone()].contains('#'),
            "the comments in `{KEY} = […]` would be lost. Write each entry as an [[{KEY}]] table, or edit the file yourself."
        );
        let mut rewritten = layout.splice(lines, "");
        let document: DocumentMut = text.parse()?;
        let entries = document[KEY].as_array().into_iter().flatten();
        for entry in entries.filter_map(Value::as_inline_table) {
            rewritten = insert(&rewritten, usize::MAX, &entry.clone().into_table())?;
        }
        Ok(Self(Document::parse(rewritten)?))
    }

    fn text(&self) -> &str {
        self.0.raw()
    }

    fn entries(&self) -> impl Iterator<Item = &Table> {
        self.0.get(KEY).and_then(Item::as_array_of_tables).into_iter().flatten()
    }

    fn entry(&self, index: usize) -> Result<&Table> {
        self.entries().nth(index).context("the file has no such entry")
    }

    /// The line that holds an offset, with its line ending.
    fn line_at(&self, offset: usize) -> Range<usize> {
        let text = self.text();
        let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
        start..text[offset..].find('\n').map_or(text.len(), |at| offset + at + 1)
    }

    /// Comments directly above an entry are its own, unless they open the file or are a key that
    /// was commented out of the entry before.
    fn start_of(&self, entry: &Table) -> usize {
        let header = self.line_at(entry.span().unwrap_or_default().start).start;
        let is_own = |line: &&str| is_comment(line) && !line.contains(" = ");
        let above = self.text()[..header].split_inclusive('\n').rev().take_while(is_own);
        let start = header - above.map(str::len).sum::<usize>();
        if start == 0 { header } else { start }
    }

    /// New lines end as the file's first line does.
    fn splice(&self, range: Range<usize>, new: &str) -> String {
        let text = self.text();
        let is_crlf = text[self.line_at(0)].ends_with("\r\n");
        let new = if is_crlf { new.replace('\n', "\r\n") } else { new.into() };
        [&text[..range.start], &new, &text[range.end..]].concat()
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// Where the last value of a table ends, its inner tables included.
fn end_of(table: &Table) -> usize {
    let ends = table.iter().filter_map(|(_, item)| match item {
        Item::Table(inner) => Some(end_of(inner)),
        Item::ArrayOfTables(inner) => inner.iter().map(end_of).max(),
        value => value.span().map(|span| span.end),
    });
    ends.chain(table.span().map(|span| span.end)).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::DEFAULT;

    fn entry() -> Table {
        Table::from_iter([("name", "new")])
    }

    #[test]
    fn removing_what_was_inserted_gives_the_same_bytes() {
        for text in [DEFAULT.to_owned(), DEFAULT.replace('\n', "\r\n")] {
            for index in 0..=Layout::of(&text).unwrap().entries().count() {
                let longer = insert(&text, index, &entry()).unwrap();
                let layout = Layout::of(&longer).unwrap();
                assert_eq!(layout.entry(index).unwrap()["name"].as_str(), Some("new"));
                assert_eq!(remove(&longer, index).unwrap(), text);
            }
        }
    }

    #[test]
    fn an_entry_goes_with_its_own_tables_and_comments_only() {
        let text = "# Top\n[[interceptor]]\nname = 'a'\n# tools = []\n# Of b\n[[interceptor]]\nname = 'b'\n\n\
                    [interceptor.config]\nx.y = [\n1]\n\n# Apart\n\n[[interceptor]]\nname = 'c'";
        assert_eq!(
            remove(text, 1).unwrap(),
            "# Top\n[[interceptor]]\nname = 'a'\n# tools = []\n# Apart\n\n[[interceptor]]\nname = 'c'"
        );
        assert!(remove(text, 0).unwrap().starts_with("# Top\n# Of b\n"));
        assert!(set(text, 2, "id", &"d".into()).unwrap().ends_with("'c'\nid = \"d\"\n"));
    }

    #[test]
    fn a_comment_beside_a_key_stays() {
        let text = "[[interceptor]]\nname = 'a'\nenabled = false # For now\n";
        assert_eq!(unset(text, 0, "enabled", &true.into()).unwrap(), text.replace("false", "true"));
    }

    #[test]
    fn an_inline_list_becomes_tables() {
        assert_eq!(
            insert("interceptor = [{ name = 'a' }]\nversion = 1\n", 1, &entry()).unwrap(),
            "version = 1\n\n[[interceptor]]\nname = 'a'\n\n[[interceptor]]\nname = \"new\"\n"
        );
    }
}
