//! When a child that has not ended counts as dead.

use std::time::Duration;

use tokio::time::{sleep, timeout};

/// One missed ping may only mean that the machine slept.
const MISSED_PINGS: usize = 3;

/// Pings at each `interval`, and returns once several in a row have had no answer and no excuse.
pub async fn fails<Answer: Future>(
    interval: Duration,
    mut ping: impl FnMut() -> Answer,
    is_excused: impl Fn() -> bool,
) {
    let patience = interval.clamp(Duration::from_secs(2), Duration::from_secs(10));
    let mut missed = 0;
    while missed < MISSED_PINGS {
        if missed == 0 {
            sleep(interval).await;
        }
        let answered = timeout(patience, ping()).await.is_ok();
        missed = if answered || is_excused() { 0 } else { missed + 1 };
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;

    use super::*;

    /// Each ping takes the next of these seconds, and the last holds for all further ones.
    async fn seconds_to_fail(delays: &[u64], is_excused: bool) -> Option<u64> {
        let (start, mut next) = (Instant::now(), delays.iter());
        let ping = || sleep(Duration::from_secs(*next.next().or(delays.last()).unwrap()));
        let check = fails(Duration::from_secs(30), ping, || is_excused);
        timeout(Duration::from_secs(3_600), check).await.ok().map(|()| start.elapsed().as_secs())
    }

    #[tokio::test(start_paused = true)]
    async fn only_three_missed_pings_in_a_row_are_a_failure() {
        assert_eq!(seconds_to_fail(&[11], false).await, Some(30 + 3 * 10));
        assert_eq!(seconds_to_fail(&[11, 11, 9, 11, 11, 9], false).await, None);
        assert_eq!(seconds_to_fail(&[11], true).await, None);
    }
}
