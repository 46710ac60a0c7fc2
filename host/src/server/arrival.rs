//! The order in which calls arrived. rmcp runs each in a task of its own, which would lose it.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::sync::watch;

#[derive(Default)]
pub struct Arrivals {
    count: u64,
    /// The tickets that are still held.
    held: watch::Sender<BTreeSet<u64>>,
}

/// A place in line, which is given up when the last clone is dropped.
#[derive(Clone)]
pub struct Ticket(Arc<Place>);

struct Place {
    number: u64,
    held: watch::Sender<BTreeSet<u64>>,
}

impl Arrivals {
    pub fn stamp(&mut self) -> Ticket {
        self.count += 1;
        self.held.send_if_modified(|held| !held.insert(self.count));
        Ticket(Arc::new(Place { number: self.count, held: self.held.clone() }))
    }
}

impl Ticket {
    /// Resolves once all earlier tickets have been given up.
    pub async fn is_first(&self) {
        let _ = self.0.held.subscribe().wait_for(|held| held.first() == Some(&self.0.number)).await;
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.held.send_if_modified(|held| held.remove(&self.number));
    }
}
