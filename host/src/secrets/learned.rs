//! The secrets that each session has learned from its pages.

use std::sync::Arc;

use parking_lot::RwLock;

use super::known::Known;

/// A session that was let go of may be resumed, so the secrets of so many are kept.
const MOST_RELEASED: usize = 64;

pub type Scope = Arc<RwLock<Known>>;

/// By session id, the least recently opened first.
#[derive(Default)]
pub struct Learned(Vec<(String, Scope)>);

impl Learned {
    pub fn open(&mut self, session_id: &str) -> Scope {
        let found = self.0.extract_if(.., |(id, _)| id == session_id).next();
        let scope = found.map(|(_, scope)| scope).unwrap_or_default();
        self.forget_oldest();
        self.0.push((session_id.into(), scope.clone()));
        scope
    }

    pub fn find(&self, session_id: &str) -> Option<&Scope> {
        self.0.iter().find(|(id, _)| id == session_id).map(|(_, scope)| scope)
    }

    pub fn all(&self) -> impl Iterator<Item = &Scope> {
        self.0.iter().map(|(_, scope)| scope)
    }

    fn forget_oldest(&mut self) {
        let is_released = |scope: &Scope| Arc::strong_count(scope) == 1;
        self.0.retain(|(_, scope)| !is_released(scope) || !scope.read().is_empty());
        let released = self.all().filter(|scope| is_released(scope)).count();
        let excess = released.saturating_sub(MOST_RELEASED);
        self.0.extract_if(.., |(_, scope)| is_released(scope)).take(excess).for_each(drop);
    }
}
