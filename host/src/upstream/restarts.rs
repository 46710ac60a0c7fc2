//! When to start upstream again.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const FIRST_DELAY: Duration = Duration::from_millis(100);
const LONGEST_DELAY: Duration = Duration::from_secs(5);

pub struct Restarts {
    most: usize,
    window: Duration,
    recent: VecDeque<Instant>,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    RestartAfter(Duration),
    GiveUpUntil(Instant),
}

impl Restarts {
    pub fn new(most: usize, window: Duration) -> Self {
        Self { most, window, recent: VecDeque::new() }
    }

    /// The first restart in a window is at once, and each later one waits twice as long.
    pub fn after_failure(&mut self, now: Instant) -> Verdict {
        self.recent.retain(|restart| now.duration_since(*restart) < self.window);
        if self.recent.len() >= self.most {
            return Verdict::GiveUpUntil(*self.recent.front().unwrap_or(&now) + self.window);
        }
        let doubled =
            |times: usize| FIRST_DELAY.saturating_mul(1 << times.min(16)).min(LONGEST_DELAY);
        let delay = self.recent.len().checked_sub(1).map_or(Duration::ZERO, doubled);
        self.recent.push_back(now);
        Verdict::RestartAfter(delay)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_until_the_limit_and_start_over_after_the_window() {
        let (start, window) = (Instant::now(), Duration::from_secs(60));
        let mut restarts = Restarts::new(3, window);
        for millis in [0, 100, 200] {
            assert_eq!(
                restarts.after_failure(start),
                Verdict::RestartAfter(Duration::from_millis(millis))
            );
        }
        assert_eq!(
            restarts.after_failure(start + window / 2),
            Verdict::GiveUpUntil(start + window)
        );
        assert_eq!(restarts.after_failure(start + window), Verdict::RestartAfter(Duration::ZERO));
    }
}
