//! A page or a part of one in full, for reading page by page.

use std::collections::BTreeMap;
use std::ops::Range;

use super::markdown::markdown;
use crate::page_lines::{Item, Kind, Style};
use crate::{PageLines, Tree, count};

/// A row or a small grid is listed with each of its cells.
const MAX_LINES_WITH_DETAILS: usize = 120;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Listing {
    /// Every line.
    #[default]
    Compact,
    /// Landmarks and headings.
    Structure,
    /// Controls, with what tells them apart.
    Interactive,
    Markdown,
    /// The snapshot as upstream wrote it, with wrappers and URLs.
    Full,
}

/// The nodes with these indexes, one to a line. It is empty if none is of the kind asked for.
pub fn listing(tree: &Tree, nodes: Range<usize>, kind: Listing) -> String {
    if kind == Listing::Full {
        return full(tree, nodes);
    }
    let page_lines = PageLines::within(tree, nodes);
    let has_details = page_lines.line_count() <= MAX_LINES_WITH_DETAILS;
    let is_listed = |item: &Item| item.has_line() && (has_details || !item.is_detail);
    let mut shown: Vec<_> =
        page_lines.items.iter().map(|item| is_listed(item) && kind == Listing::Compact).collect();
    match kind {
        Listing::Markdown => return markdown(&page_lines),
        Listing::Structure => return structure(&page_lines),
        Listing::Interactive => mark_controls(&page_lines, &mut shown),
        Listing::Compact | Listing::Full => {}
    }
    let mut text = String::new();
    for item in
        page_lines.items.iter().zip(shown).filter_map(|(item, is_shown)| is_shown.then_some(item))
    {
        let is_context = kind == Listing::Interactive
            && item.kind != Kind::Control
            && item.kind != Kind::Options;
        let style = if is_context { Style { clip: 120, ..Style::WHOLE } } else { Style::WHOLE };
        push_line(&mut text, item.level, &item.line(style));
    }
    text
}

fn push_line(text: &mut String, level: usize, line: &str) {
    text.push_str(if text.is_empty() { "" } else { "\n" });
    text.extend(std::iter::repeat_n("  ", level).chain([line]));
}

fn structure(page_lines: &PageLines) -> String {
    let mut text = String::new();
    let is_region = |&index: &usize| page_lines.items[index].kind == Kind::Region;
    for index in page_lines.lines() {
        let item = &page_lines.items[index];
        let detail = match item.kind {
            Kind::Heading => format!(" [level={}]", item.heading_level()),
            Kind::Region if page_lines.size(index) > 1 => {
                format!(" … {}", count(page_lines.size(index) - 1, "line"))
            }
            Kind::Region => String::new(),
            _ => continue,
        };
        let line = item.line(Style { clip: 240, ..Style::WHOLE }) + &detail;
        push_line(&mut text, page_lines.ancestors(index).filter(is_region).count(), &line);
    }
    text
}

fn mark_controls(page_lines: &PageLines, shown: &mut [bool]) {
    let controls = || {
        page_lines
            .lines()
            .filter(|&index| matches!(page_lines.items[index].kind, Kind::Control | Kind::Options))
    };
    let mut namesakes: BTreeMap<&str, usize> = BTreeMap::new();
    controls().for_each(|index| *namesakes.entry(&page_lines.items[index].name).or_default() += 1);
    for index in controls() {
        let item = &page_lines.items[index];
        let is_vague = item.kind == Kind::Control
            && (item.name.is_empty() || namesakes[item.name.as_str()] > 1);
        for line in page_lines.card_title(index).filter(|_| is_vague).into_iter().chain([index]) {
            shown[line] = true;
            let places =
                |&outer: &usize| !matches!(page_lines.items[outer].kind, Kind::Group | Kind::Text);
            page_lines.ancestors(line).filter(places).for_each(|outer| shown[outer] = true);
        }
    }
}

fn full(tree: &Tree, nodes: Range<usize>) -> String {
    let start =
        |index: usize| tree.get(index).map_or(tree.source.len(), |node| node.line_span().start);
    let source = tree.source[start(nodes.start)..start(nodes.end)].trim_end();
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = source.lines().map(indent).min().unwrap_or_default();
    let mut text = String::with_capacity(source.len());
    for line in source.lines().map(|line| &line[margin..]) {
        // All but the line's own ref is page text, which must not pass for one.
        let own = crate::ref_span(line).map_or(0..0, |span| span.start - "[ref=".len()..span.end);
        let [before, after] = [&line[..own.start], &line[own.end..]].map(crate::inert);
        push_line(&mut text, 0, &[&before, &line[own], &after].concat());
    }
    text
}
