//! What the reader has said of one frame's document, with our refs in place of its ids.

use page_tree::{ref_span, scan};
use serde::{Deserialize, Serialize};

/// Ids in a row that have numbers in a row: the first id, its number, and how many.
pub type Run = (u64, u64, u64);

/// An `<iframe>`, and the frame in it if that is known.
#[derive(Clone, Copy, Deserialize)]
pub struct Child {
    pub id: u64,
    pub frame: Option<u32>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Edit {
    New(String),
    /// The first and the count of lines that stay.
    Kept(usize, usize),
}

/// Only what its refs stand for is stored. The text comes again from the page.
#[derive(Default, Serialize, Deserialize)]
pub struct Frame {
    /// Names the reader in that document.
    pub instance: String,
    pub runs: Vec<Run>,
    #[serde(skip)]
    pub version: Option<u64>,
    #[serde(skip)]
    pub text: String,
    /// Where each line ends.
    #[serde(skip)]
    ends: Vec<u32>,
    #[serde(skip)]
    pub children: Vec<Child>,
    #[serde(skip)]
    pub is_pdf: bool,
}

impl Frame {
    pub fn new(instance: &str) -> Self {
        Self { instance: instance.into(), ..Self::default() }
    }

    pub fn highest_id(&self) -> u64 {
        self.runs.last().map_or(0, |&(id, _, count)| id + count - 1)
    }

    /// Gives the next ids these numbers.
    pub fn extend(&mut self, first: u64, count: u64) {
        let id = self.highest_id() + 1;
        match self.runs.last_mut() {
            Some((_, number, length)) if *number + *length == first => *length += count,
            _ => self.runs.push((id, first, count)),
        }
    }

    pub fn number(&self, id: u64) -> Option<u64> {
        let &(first, number, count) =
            self.runs[..self.runs.partition_point(|run| run.0 <= id)].last()?;
        (id < first + count).then_some(number + id - first)
    }

    pub fn id(&self, number: u64) -> Option<u64> {
        let &(id, first, count) =
            self.runs[..self.runs.partition_point(|run| run.1 <= number)].last()?;
        (number < first + count).then_some(id + number - first)
    }

    pub fn forget_text(&mut self) {
        (self.version, self.text, self.ends) = Default::default();
    }

    /// Makes its text that of a version. It fails, and has none, if the edits are of a text that it lacks.
    pub fn edit(&mut self, version: u64, edits: &[Edit]) -> bool {
        if self.version == Some(version) && matches!(edits, [Edit::Kept(..)]) {
            return true;
        }
        let (old, old_ends) = (std::mem::take(&mut self.text), std::mem::take(&mut self.ends));
        self.text.reserve(old.len());
        self.version = None;
        for edit in edits {
            match *edit {
                Edit::New(ref lines) => {
                    scan::whole_lines(lines).for_each(|line| self.add_line(line))
                }
                Edit::Kept(first, count) => {
                    let Some(ends @ [.., end]) = old_ends.get(first..first + count) else {
                        return false;
                    };
                    let start = first.checked_sub(1).map_or(0, |before| old_ends[before]);
                    let at = self.text.len() as u32;
                    self.ends.extend(ends.iter().map(|end| end - start + at));
                    self.text.push_str(&old[start as usize..*end as usize]);
                }
            }
        }
        self.version = Some(version);
        true
    }

    fn add_line(&mut self, line: &str) {
        let span = ref_span(line.trim_end()).unwrap_or_default();
        match line[span.clone()].get(1..).and_then(|id| self.number(id.parse().ok()?)) {
            Some(number) => {
                self.text.extend([
                    &line[..span.start + 1],
                    itoa::Buffer::new().format(number),
                    &line[span.end..],
                ]);
            }
            None => self.text.push_str(line),
        }
        self.ends.push(self.text.len() as u32);
    }
}
