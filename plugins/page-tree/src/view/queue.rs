//! Each line joins a queue, and the queues take turns by their shares of the bytes. So no kind of
//! line crowds out another, and a kind that a page lacks leaves its room to the rest.

use crate::page_lines::{Item, Kind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Queue {
    Urgent,
    Landmark,
    Field,
    Button,
    Record,
    Text,
    Heading,
    Link,
    Frame,
    Spare,
    Minor,
}

impl Queue {
    pub fn share(self) -> usize {
        match self {
            Self::Urgent => 80,
            Self::Field => 60,
            Self::Landmark | Self::Heading => 40,
            Self::Record | Self::Button => 30,
            Self::Text => 20,
            Self::Link => 15,
            Self::Frame => 10,
            Self::Spare => 6,
            Self::Minor => 2,
        }
    }

    /// What it costs to stand so many bytes into the content. A field matters wherever it is, but
    /// a link from far down, without the text around it, is only noise.
    pub fn handicap(self, distance: usize) -> usize {
        match self {
            Self::Text | Self::Link | Self::Record => distance / 2,
            Self::Spare | Self::Minor => 2000 + distance,
            _ => 0,
        }
    }
}

/// The queue of a line of the content that is in no record.
pub(super) fn content_queue(item: &Item) -> Queue {
    match item.kind {
        Kind::Control if item.node.attribute("disabled").is_some() => Queue::Spare,
        Kind::Control if item.node.is_field() => Queue::Field,
        Kind::Control if matches!(item.node.role(), "link" | "option") => Queue::Link,
        Kind::Control => Queue::Button,
        Kind::Options => Queue::Link,
        Kind::Region if item.node.role() == "main" => Queue::Landmark,
        _ => Queue::Text,
    }
}
