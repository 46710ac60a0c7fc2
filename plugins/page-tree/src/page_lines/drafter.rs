//! Decides what becomes of each node: a line, a part of one, or nothing.

use super::{Draft, Kind, words};
use crate::{Node, Tree, flags, roles};

/// Below this many levels the nesting is dropped, which bounds recursion and the cost of each node.
const MAX_NESTING: usize = 96;

/// A table row with more nodes than this is layout, not a record.
const MAX_RECORD_NODES: usize = 200;

const MAX_CHOICE_BYTES: usize = 4;

pub(super) struct Drafter<'t> {
    tree: &'t Tree<'t>,
    /// Nodes from this index on are left out.
    end: usize,
    nesting: usize,
}

impl<'t> Drafter<'t> {
    pub fn new(tree: &'t Tree<'t>, end: usize) -> Self {
        Self { tree, end, nesting: 0 }
    }

    pub fn draft(&mut self, start: usize) -> Vec<Draft<'t>> {
        self.siblings(self.tree.siblings(start..self.end), false)
    }

    pub fn add(&mut self, node: Node<'t>, drafts: &mut Vec<Draft<'t>>) {
        if node.is_unseen() {
            // Something in it may be placed where it can be seen.
            let inner = node.descendants().any(|inner| !inner.is_unseen());
            return drafts.append(&mut if inner { self.contents(node) } else { Vec::new() });
        }
        let draft = match node.role() {
            "separator" if !node.is_control() => None,
            "heading" => Some(self.heading(node)),
            role if node.is_control() && !node.is_row() && !role.ends_with("dialog")
                || node.role() == "treeitem" =>
            {
                self.control(node)
            }
            "row" if is_record(node) => Some(self.record(node)),
            _ if node.is_row() => self.row(node),
            role if roles::is_region(role)
                || node.has(flags::PLACE)
                || roles::is_region_if_named(role) && !node.name().is_empty() =>
            {
                self.region(node)
            }
            _ if node.has(flags::LISTENS) => return self.add_listening(node, drafts),
            _ => self.wrapper(node),
        };
        let is_blank = |draft: &Draft| {
            draft.name.is_empty() && draft.value.is_empty() && draft.children.is_empty()
        };
        if let Some(draft) = draft.filter(|draft| {
            !is_blank(draft)
                || (draft.kind != Kind::Row || draft.node.is_control())
                    && draft.node.reference().is_some()
        }) {
            push(drafts, draft);
        }
    }

    /// It gets a line for its ref, which a view has only if there is room. What is in it stays where it is.
    fn add_listening(&mut self, node: Node<'t>, drafts: &mut Vec<Draft<'t>>) {
        if node.subtree().len() == 1 {
            let mut control = Self::plain_control(node);
            control.is_minor = node.value().is_empty();
            if node.name().is_empty() && control.value.is_empty() {
                control.value = std::mem::take(&mut control.name);
            }
            return push(drafts, control);
        }
        let mut own = Draft::new(node, Kind::Control).with_name(words::tidy(&node.name()));
        own.is_minor = true;
        drafts.push(own);
        let group = Draft::new(node, Kind::Group).in_part().with_children(self.contents(node));
        drafts.extend(Some(group).filter(|group| !group.children.is_empty()));
    }

    /// What is in a node, without a wrapper around it all.
    pub fn contents(&mut self, node: Node<'t>) -> Vec<Draft<'t>> {
        let value = if node.is_unseen() { String::new() } else { words::inside_line(node) };
        if !value.is_empty() {
            return vec![Draft::text(node, value).in_part()];
        }
        let inner = node.index() + 1..node.subtree().end.min(self.end);
        if self.nesting >= MAX_NESTING {
            let seen = self.tree.range(inner).filter(|it| !it.is_unseen());
            return seen.filter_map(Self::alone).collect();
        }
        self.nesting += 1;
        let mut drafts = self.siblings(self.tree.siblings(inner), roles::is_prose(node.role()));
        self.nesting -= 1;
        match drafts.as_mut_slice() {
            [only] if only.kind == Kind::Group => std::mem::take(&mut only.children),
            _ => drafts,
        }
    }

    /// A node without regard to its family.
    pub fn alone(node: Node<'t>) -> Option<Draft<'t>> {
        let (name, value) = (words::tidy(&node.name()), words::tidy(&node.value()));
        let kind = match node.role() {
            "heading" => Kind::Heading,
            _ if node.is_control() => Kind::Control,
            _ if !name.is_empty() => Kind::Region,
            _ if !value.is_empty() => Kind::Text,
            _ => return None,
        };
        Some(Draft::new(node, kind).with_name(name).with_value(value))
    }

    fn heading(&mut self, node: Node<'t>) -> Draft<'t> {
        let mut name = words::of(node, is_operated);
        if name.is_empty() {
            name = words::of(node, |_| false);
        }
        let mut children = Self::controls_in(node);
        for link in children.iter_mut().filter(|child| child.node.role() == "link") {
            let url = link.node.property("url").unwrap_or_default();
            let stays_on_page = url.starts_with('#') && !url.starts_with("#/");
            link.is_minor = stays_on_page || link.name.len() * 2 < name.len();
        }
        Draft::new(node, Kind::Heading).with_name(name).with_children(children)
    }

    /// A table row, with its cells on one line.
    fn record(&mut self, node: Node<'t>) -> Draft<'t> {
        let text_of = |cell: Node| match (words::of(cell, is_operated), cell.attribute("sort")) {
            (text, Some(order)) => format!("{text} (sorted {order})"),
            (text, None) => text,
        };
        let cells: Vec<_> = node.children().map(text_of).collect();
        let value = if cells.is_empty() { words::of(node, is_operated) } else { cells.join(" | ") };
        let mut children = Self::controls_in(node);
        add_grid_cells(node, &mut children);
        if node.children().all(|cell| cell.role() == "columnheader") {
            children.iter_mut().for_each(|control| control.is_minor = !control.node.is_field());
        }
        let value = value.trim_end_matches([' ', '|']).trim_start().into();
        Draft::new(node, Kind::Row).with_value(value).with_children(children)
    }

    fn row(&mut self, node: Node<'t>) -> Option<Draft<'t>> {
        let mut row = Draft::new(node, Kind::Row).with_children(self.contents(node));
        let only_child = row.children.len() == 1 && row.children[0].kind != Kind::Text;
        let mut before_text = row.children.iter().take_while(|child| child.kind != Kind::Text);
        let has_title =
            before_text.any(|child| child.kind == Kind::Heading || child.node.role() == "link");
        if row.children.is_empty() || only_child && !node.is_control() {
            return row.children.pop();
        }
        match (!has_title).then(|| row.take_first_text()).flatten() {
            Some(text) => row.value = text,
            None if node.is_control() => {}
            None if row.children.iter().any(|child| is_operated(child.node)) => {}
            None => row.kind = Kind::Group,
        }
        Some(row)
    }

    fn region(&mut self, node: Node<'t>) -> Option<Draft<'t>> {
        let name = words::tidy(&node.name());
        let mut region =
            Draft::new(node, Kind::Region).with_name(name).with_children(self.contents(node));
        let says_name = |draft: &Draft| draft.name == region.name || draft.value == region.name;
        match region.children.as_slice() {
            [] if region.name.is_empty()
                && !matches!(node.role(), "progressbar" | "iframe")
                && !roles::is_picture(node.role())
                && !node.has(flags::PLACE | flags::LISTENS) =>
            {
                return None;
            }
            [first, ..]
                if first.kind == Kind::Heading
                    && roles::is_region_if_named(node.role())
                    && !node.has(flags::PLACE | flags::LISTENS)
                    && says_name(first) =>
            {
                region.kind = Kind::Group;
            }
            [only] if only.kind == Kind::Text => region.value = region.take_first_text()?,
            _ => {}
        }
        region
            .children
            .retain(|child| child.kind != Kind::Text || child.value != region.content.name);
        Some(region)
    }

    pub fn wrapper(&mut self, node: Node<'t>) -> Option<Draft<'t>> {
        if node.subtree().len() == 1 {
            let text = words::of(node, |_| false);
            let is_noise = text.is_empty()
                || matches!(node.role(), "text" | "img")
                    && text.chars().all(|char| "|,;:.*/()[]".contains(char));
            return (!is_noise).then(|| Draft::text(node, text));
        }
        let mut children = self.contents(node);
        match children.as_mut_slice() {
            [] => None,
            [only] => {
                if only.kind == Kind::Text && !only.is_whole_node {
                    (only.node, only.is_whole_node) = (node, true);
                }
                children.pop()
            }
            _ => Some(Draft::new(node, Kind::Group).with_children(children)),
        }
    }
}

/// Adds a draft, unless it is the label of the control next to it.
pub(super) fn push<'t>(drafts: &mut Vec<Draft<'t>>, draft: Draft<'t>) {
    let labels = |label: &Draft, control: &Draft| {
        let text = match label.kind {
            Kind::Text if label.children.is_empty() => &label.value,
            Kind::Control
                if label.node.role() == "generic" && control.node.reference().is_some() =>
            {
                &label.name
            }
            _ => return false,
        };
        control.kind == Kind::Control
            && control.node.is_field()
            && words::same_label(text, &control.name)
    };
    if drafts.last().is_some_and(|last| labels(&draft, last)) {
        return;
    }
    drafts.pop_if(|last| labels(last, &draft));
    drafts.push(draft);
}

/// A control whose name tells what it does, and so is no part of the text around it.
fn is_operated(node: Node) -> bool {
    node.is_field() || node.role() == "button" || node.is_guessed() && node.is_control()
}

/// Every cell of a grid can be chosen, whoever listens for that. Where the cells are data and not
/// choices such as days, only the chosen ones are worth a line in every view.
fn add_grid_cells<'t>(row: Node<'t>, controls: &mut Vec<Draft<'t>>) {
    let cells = || row.children().filter(|cell| cell.role() == "gridcell" && !cell.is_unseen());
    let is_choice = |cell: Node| cell.text_up_to(MAX_CHOICE_BYTES + 1).len() <= MAX_CHOICE_BYTES;
    let has_choices = cells().all(is_choice);
    for cell in cells() {
        let known = controls.iter().position(|control| control.node == cell);
        let is_plain = !cell.descendants().any(Node::is_control) && cell.reference().is_some();
        if known.is_none() && (!is_plain || cell.text_up_to(1).is_empty()) {
            continue;
        }
        let at = known.unwrap_or_else(|| {
            let at = controls.partition_point(|control| control.node.index() < cell.index());
            controls.insert(at, Drafter::plain_control(cell));
            at
        });
        let is_chosen =
            ["selected", "current", "active"].iter().any(|it| cell.attribute(it).is_some());
        let is_detail = !is_plain || !has_choices && !is_chosen;
        (controls[at].is_detail, controls[at].is_minor) = (is_detail, is_detail);
    }
}

fn is_record(row: Node) -> bool {
    let is_structure =
        |node: Node| matches!(node.role(), "heading" | "iframe" | "dialog" | "alert" | "main");
    row.subtree().len() <= MAX_RECORD_NODES
        && !row.descendants().any(is_structure)
        && !row.descendants().any(|node| node.role() == "row")
}
