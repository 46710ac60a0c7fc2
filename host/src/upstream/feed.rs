//! Items that the side channel pushes, held until each plugin that reads them has had them.

use std::collections::{HashMap, VecDeque};

const MOST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Feed {
    /// As JSON.
    items: VecDeque<Box<str>>,
    bytes: usize,
    /// The number of the first item that is held.
    first: u64,
    /// Where a new reader starts. Items between here and `first` did not fit.
    unread_from: u64,
    /// The number of the next item for each reader.
    readers: HashMap<String, u64>,
}

impl Feed {
    pub fn push(&mut self, item: &str) {
        self.bytes += item.len();
        self.items.push_back(item.into());
        while self.bytes > MOST_BYTES {
            self.drop_first();
        }
    }

    pub fn is_unused(&self) -> bool {
        self.first == 0 && self.items.is_empty()
    }

    /// `{"items": […], "dropped": n}`, since the reader last asked.
    pub fn take(&mut self, reader: &str) -> String {
        let end = self.first + self.items.len() as u64;
        let from = self.readers.insert(reader.into(), end).unwrap_or(self.unread_from);
        let unread = self.items.iter().skip(from.saturating_sub(self.first) as usize);
        let items = unread.map(AsRef::as_ref).collect::<Vec<&str>>().join(",");
        let answer =
            format!(r#"{{"items":[{items}],"dropped":{}}}"#, self.first.saturating_sub(from));
        self.unread_from = self.readers.values().copied().min().unwrap_or(end);
        while self.first < self.unread_from {
            self.drop_first();
        }
        answer
    }

    /// The newest items that no reader has had, oldest first. Those that are `urgent` have room of their own.
    pub fn peek(&self, most: usize, urgent: impl Fn(&str) -> bool) -> Vec<Box<str>> {
        let read = self.readers.values().copied().max().unwrap_or_default();
        let unread = self.items.iter().skip(read.saturating_sub(self.first) as usize);
        let mut counts = [0; 2];
        let fits = |item: &&str| {
            let count = &mut counts[usize::from(urgent(item))];
            *count += 1;
            *count <= most
        };
        let mut newest =
            Vec::from_iter(unread.rev().map(AsRef::as_ref).filter(fits).map(Box::from));
        newest.reverse();
        newest
    }

    /// After a reload, a reader that has left must not hold items back for ever.
    pub fn keep_readers(&mut self, keep: impl Fn(&str) -> bool) {
        self.readers.retain(|reader, _| keep(reader));
    }

    fn drop_first(&mut self) {
        self.bytes -= self.items.pop_front().map_or(0, |item| item.len());
        self.first += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_gets_each_item_once() {
        let mut feed = Feed::default();
        feed.take("a");
        feed.take("b");
        feed.push("1");
        assert_eq!(feed.take("a"), r#"{"items":[1],"dropped":0}"#);
        feed.push("2");
        assert_eq!(feed.take("b"), r#"{"items":[1,2],"dropped":0}"#);
        assert_eq!(feed.take("a"), r#"{"items":[2],"dropped":0}"#);
        assert_eq!(feed.bytes, 0);
    }

    #[test]
    fn what_does_not_fit_is_counted() {
        let mut feed = Feed::default();
        feed.push(&"1".repeat(MOST_BYTES));
        feed.push("2");
        assert_eq!(feed.take("a"), r#"{"items":[2],"dropped":1}"#);
    }
}
