//! A node as the browser's side knows it: `n2e7` of the reader, or `e7` and `f2e7` of upstream's snapshot.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UpstreamRef {
    pub frame: Frame,
    pub element: u32,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(untagged)]
pub enum Frame {
    /// Upstream's number for it. The top frame may have none.
    Upstream(Option<u32>),
    Reader {
        script: u32,
    },
}

impl UpstreamRef {
    pub fn parse(text: &str) -> Option<Self> {
        let (frame, element) = page_tree::scan::split_at_first(text, b'e')?;
        let frame = match frame.split_at_checked(1) {
            None if frame.is_empty() => Frame::Upstream(None),
            Some(("f", number)) => Frame::Upstream(Some(number.parse().ok()?)),
            Some(("n", number)) => Frame::Reader { script: number.parse().ok()? },
            _ => return None,
        };
        Some(Self { frame, element: element.parse().ok()? })
    }

    /// The frame's number, if the reader can be asked about this node.
    #[expect(dead_code)]
    pub fn reader_frame(self) -> Option<u32> {
        match self.frame {
            Frame::Reader { script } => Some(script),
            Frame::Upstream(_) => None,
        }
    }

    /// What upstream's tools take for it.
    pub fn target(self) -> String {
        self.to_string()
    }
}

impl fmt::Display for UpstreamRef {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.frame {
            Frame::Upstream(None) => {}
            Frame::Upstream(Some(frame)) => write!(out, "f{frame}")?,
            Frame::Reader { script } => write!(out, "n{script}")?,
        }
        write!(out, "e{}", self.element)
    }
}
