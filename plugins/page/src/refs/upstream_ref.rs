//! A ref of upstream's: `e7`, or `f2e7` with the number of a frame.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UpstreamRef {
    pub frame: Option<u32>,
    pub element: u32,
}

impl UpstreamRef {
    pub fn parse(text: &str) -> Option<Self> {
        let (frame, element) = page_tree::scan::split_at_first(text, b'e')?;
        let frame =
            if frame.is_empty() { None } else { Some(frame.strip_prefix('f')?.parse().ok()?) };
        Some(Self { frame, element: element.parse().ok()? })
    }
}

impl fmt::Display for UpstreamRef {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.frame.map_or(Ok(()), |frame| write!(out, "f{frame}"))?;
        write!(out, "e{}", self.element)
    }
}
