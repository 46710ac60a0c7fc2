//! The refs and the tree of one top document.

use std::collections::BTreeMap;
use std::ops::Range;

use page_tree::{ref_span, scan};
use pwproxy_sdk::script::TOP;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Frame, UpstreamRef};

/// A page that keeps replacing its content, or its frames, would otherwise fill the memory.
const MAX_ABSENT_NODES: usize = 20_000;
const MAX_ABSENT_FRAMES: usize = 50;

/// No page text is stored of it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub name: String,
    /// The numbers that were given out for it.
    pub issued: Vec<Range<u64>>,
    pub frames: BTreeMap<u32, Frame>,
    /// Where the reader cannot run: our number for each ref of upstream's.
    #[serde(with = "super::saved::runs")]
    pub upstreams: FxHashMap<UpstreamRef, u64>,
    /// There is none while the top frame's text is the whole tree.
    #[serde(skip)]
    whole: Option<String>,
}

impl Document {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// With our refs.
    pub fn tree(&self) -> &str {
        let top = || self.frames.get(&TOP).map(|it| it.text.as_str());
        let text = self.whole.as_deref().or_else(top).unwrap_or_default();
        text.strip_suffix('\n').unwrap_or(text)
    }

    pub fn has_issued(&self, number: u64) -> bool {
        self.issued.iter().any(|range| range.contains(&number))
    }

    pub fn issue(&mut self, numbers: Range<u64>) {
        match self.issued.last_mut() {
            Some(last) if last.end == numbers.start => last.end = numbers.end,
            _ => self.issued.push(numbers),
        }
    }

    /// Puts each frame's text under its `<iframe>`.
    pub fn assemble(&mut self, has_answered: impl Fn(u32) -> bool) {
        let absent: Vec<u32> =
            self.frames.keys().copied().filter(|&it| !has_answered(it)).collect();
        for (age, number) in absent.into_iter().rev().enumerate() {
            self.frames.get_mut(&number).into_iter().for_each(Frame::forget_text);
            self.frames.retain(|&it, _| it != number || age < MAX_ABSENT_FRAMES);
        }
        let is_alone =
            self.frames.get(&TOP).is_none_or(|top| top.children.is_empty() && !top.is_pdf);
        self.whole = (!is_alone).then(|| {
            let mut whole = String::new();
            self.write(TOP, "", &mut whole);
            whole
        });
    }

    fn write(&self, number: u32, indent: &str, whole: &mut String) {
        let Some(frame) = self.frames.get(&number) else { return };
        if frame.is_pdf {
            let first = frame.number(1).unwrap_or_default();
            return whole.push_str(&format!("{indent}- embed \"PDF document\" [ref=e{first}]\n"));
        }
        for line in scan::whole_lines(&frame.text) {
            let own = line.trim_start_matches(' ');
            let span = (own.starts_with("- iframe") || own.starts_with("- 'iframe"))
                .then(|| ref_span(line.trim_end()));
            let Some(span) = span.flatten() else {
                whole.extend([indent, line]);
                continue;
            };
            let id = line[span.start + 1..span.end].parse().ok().and_then(|it| frame.id(it));
            let child =
                frame.children.iter().find(|child| Some(child.id) == id).and_then(|it| it.frame);
            match child.filter(|it| self.frames.get(it).is_some_and(|it| it.version.is_some())) {
                Some(child) => {
                    whole.extend([indent, line.trim_end().trim_end_matches(':'), ":\n"]);
                    self.write(
                        child,
                        &" ".repeat(indent.len() + line.len() - own.len() + 2),
                        whole,
                    );
                }
                None => {
                    whole.extend([indent, &line[..=span.end], " [unread]", &line[span.end + 1..]])
                }
            }
        }
    }

    /// The refs of a snapshot of upstream's that have no number yet.
    pub fn unknown_in(&self, snapshot: &str) -> Vec<UpstreamRef> {
        upstream_refs(snapshot).filter(|it| !self.upstreams.contains_key(it)).collect()
    }

    /// Makes such a snapshot its tree. All its refs must have numbers.
    pub fn adopt(&mut self, snapshot: &str) {
        let (mut tree, mut present) = (String::with_capacity(snapshot.len()), FxHashMap::default());
        for line in scan::whole_lines(snapshot) {
            match ref_span(line.trim_end()) {
                Some(span) => {
                    let upstream = UpstreamRef::parse(&line[span.clone()]);
                    let known = upstream.and_then(|it| Some((it, *self.upstreams.get(&it)?)));
                    present.extend(known);
                    // A ref that cannot be read gets 0, which is never given out.
                    let number = known.map_or(0, |it| it.1);
                    tree.extend([
                        &line[..span.start],
                        "e",
                        itoa::Buffer::new().format(number),
                        &line[span.end..],
                    ]);
                }
                None => tree.push_str(line),
            }
        }
        // Those of a closed menu are kept, so that it has them again when it opens.
        if self.upstreams.len() > present.len() + MAX_ABSENT_NODES {
            self.upstreams = present;
        }
        self.frames.values_mut().for_each(Frame::forget_text);
        self.whole = Some(tree);
    }
}

pub fn upstream_refs(snapshot: &str) -> impl Iterator<Item = UpstreamRef> {
    snapshot.lines().filter_map(|line| UpstreamRef::parse(&line[ref_span(line)?]))
}
