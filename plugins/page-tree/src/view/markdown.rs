//! A page's lines as Markdown, for reading and not for acting.

use crate::page_lines::{Item, Kind, Style};
use crate::{PageLines, count, inert};

/// Each block is made inert as a whole: a bracket of ours before `ref=` of the page's would be a ref.
pub(super) fn markdown(page_lines: &PageLines) -> String {
    let mut text = String::new();
    let mut last_list = None;
    let mut resume = 0;
    for index in page_lines.lines() {
        if index < resume {
            continue;
        }
        let item = &page_lines.items[index];
        let list = item
            .node
            .ancestors()
            .take(16)
            .find(|outer| matches!(outer.role(), "list" | "table" | "grid"));
        let list = list.map(|list| list.index()).filter(|_| item.kind != Kind::Heading);
        let continues = list.is_some() && list == last_list;
        let block = match item.kind {
            Kind::Heading => {
                format!("{} {}", "#".repeat(item.heading_level().clamp(1, 6)), inert(&item.name))
            }
            Kind::Row if item.node.role() == "row" => table_row(page_lines, index, continues),
            // A site's menus are not part of what the page says, unless they are all that was asked for.
            Kind::Region
                if item.node.role() == "navigation"
                    && page_lines.size(index) < page_lines.line_count() =>
            {
                resume = item.end;
                format!(
                    "({} … {})",
                    item.line(Style::WHOLE),
                    count(page_lines.size(index) - 1, "line")
                )
            }
            Kind::Options => continue,
            Kind::Text if item.node.role() == "code" && item.is_whole_node => {
                let fence = if item.value.contains("```") { "~~~~" } else { "```" };
                let lines: Vec<_> = item
                    .value
                    .lines()
                    .map(|line| {
                        let text = line.trim_start_matches(' ');
                        format!("{}{}", &line[..line.len() - text.len()], plain(text))
                    })
                    .collect();
                format!("{fence}\n{}\n{fence}", lines.join("\n"))
            }
            _ => match words(page_lines, index) {
                words if words.is_empty() => continue,
                words if list.is_some() => {
                    format!("{}- {}", "  ".repeat(list_depth(item)), plain(&words))
                }
                words => plain(&words),
            },
        };
        text.push_str(if text.is_empty() {
            ""
        } else if continues {
            "\n"
        } else {
            "\n\n"
        });
        text.push_str(&block);
        last_list = list;
        // The controls of a heading, sentence or record are in its text.
        let is_in_text = |inner: usize| {
            let inner = &page_lines.items[inner];
            inner.kind == Kind::Control
                && (item.kind != Kind::Row || near(&item.value).contains(&inner.name))
        };
        if matches!(item.kind, Kind::Heading | Kind::Text | Kind::Row) {
            let is_record = item.node.role() == "row"
                && item.node.children().count() > 1
                && item.value.contains('|');
            let rest = (index + 1..item.end).find(|&inner| !is_record && !is_in_text(inner));
            resume = rest.unwrap_or(item.end);
        }
    }
    text
}

fn list_depth(item: &Item) -> usize {
    item.node.ancestors().take(32).filter(|outer| outer.role() == "list").count().saturating_sub(1)
}

fn table_row(page_lines: &PageLines, index: usize, continues: bool) -> String {
    let item = &page_lines.items[index];
    let columns = item.node.children().count().max(1);
    // A page's lines leave out empty cells at the end of a row.
    let missing = columns.saturating_sub(item.value.matches('|').count() + 1);
    let row = format!("| {} |{}", inert(&with_links(page_lines, index)), " |".repeat(missing));
    if continues {
        return row;
    }
    format!("{row}\n|{}", " --- |".repeat(columns))
}

fn words(page_lines: &PageLines, index: usize) -> String {
    let item = &page_lines.items[index];
    match (item.kind, item.node.role()) {
        (Kind::Control, "link") if !item.name.is_empty() => link(item),
        (Kind::Control, "link" | "generic") => item.name.clone(),
        (Kind::Control, _) => format!("[{}]", item.line(Style::CONTENT)),
        (Kind::Text, "img") => format!("![{}]", item.value),
        (Kind::Region, _) if !item.name.is_empty() => {
            format!("**{}** {}", item.name, with_links(page_lines, index)).trim_end().into()
        }
        _ => with_links(page_lines, index),
    }
}

fn link(item: &Item) -> String {
    match item.node.property("url").filter(|url| url.len() <= 300) {
        Some(url) => format!("[{}]({url})", item.name),
        None => item.name.clone(),
    }
}

/// An item's text, with its links in their places.
fn with_links(page_lines: &PageLines, index: usize) -> String {
    let mut text = String::new();
    let mut rest = page_lines.items[index].value.as_str();
    for child in page_lines.children(Some(index)).map(|child| &page_lines.items[child]) {
        let is_link = child.node.role() == "link" && !child.name.is_empty();
        if let Some(at) = is_link.then(|| near(rest).find(&child.name)).flatten() {
            text.extend([&rest[..at], &link(child)]);
            rest = &rest[at + child.name.len()..];
        }
    }
    text + rest
}

/// As far as a link's words are looked for, which keeps a text with very many links cheap.
fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(4000)]
}

/// Text for the start of a line, where it must not pass for Markdown or for a line of pwproxy's.
fn plain(text: &str) -> String {
    let text = inert(text);
    let text = text.trim_start();
    let is_ours =
        ["ref_id:", "session_id:", "Page:", "URL:"].iter().any(|ours| text.starts_with(ours));
    let escape =
        if is_ours || text.starts_with(['#', '-', '+', '>', '|', '`', '~']) { "\\" } else { "" };
    format!("{escape}{text}")
}
