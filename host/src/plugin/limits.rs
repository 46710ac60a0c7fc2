//! What one plugin may use, and the clocks that measure it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::task::Poll;
use std::thread::Thread;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use wasmtime::{EngineWeak, ResourceLimiter};

/// How often running code is interrupted, to count its time and let other tasks run.
const TICK: Duration = Duration::from_millis(20);

/// Times are for one call or event, without the time spent further in or in the browser.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub cpu_ms: u32,
    pub wall_ms: u32,
    pub memory_mb: u32,
    /// In each of its two key-value scopes.
    pub stored_mb: u32,
    pub next_calls: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { cpu_ms: 5_000, wall_ms: 10_000, memory_mb: 512, stored_mb: 16, next_calls: 1_000 }
    }
}

/// Advances the engine's epoch while any plugin runs, and sleeps while none does.
pub struct Ticker {
    shared: Arc<TickerState>,
    thread: Thread,
}

#[derive(Default)]
struct TickerState {
    running: AtomicUsize,
    parked: AtomicBool,
    /// The process's, at the last tick. Asking for it is a system call, too slow for every plugin.
    cpu_micros: AtomicU64,
}

pub struct Running<'a>(&'a TickerState);

impl Ticker {
    pub fn start(engine: EngineWeak) -> Self {
        let shared = Arc::new(TickerState::default());
        let state = shared.clone();
        let thread = std::thread::spawn(move || {
            loop {
                state.parked.store(true, Ordering::SeqCst);
                if state.running.load(Ordering::SeqCst) == 0 {
                    std::thread::park();
                }
                state.parked.store(false, Ordering::SeqCst);
                std::thread::sleep(TICK);
                let Some(engine) = engine.upgrade() else { return };
                let cpu_micros = crate::platform::cpu_time().as_micros() as u64;
                state.cpu_micros.store(cpu_micros, Ordering::SeqCst);
                engine.increment_epoch();
            }
        });
        Self { shared, thread: thread.thread().clone() }
    }

    /// The processor time that this process had used at the last tick.
    pub fn cpu_time(&self) -> Duration {
        Duration::from_micros(self.shared.cpu_micros.load(Ordering::SeqCst))
    }

    pub fn run(&self) -> Running<'_> {
        self.shared.running.fetch_add(1, Ordering::SeqCst);
        if self.shared.parked.load(Ordering::SeqCst) {
            self.thread.unpark();
        }
        Running(&self.shared)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.running.fetch_sub(1, Ordering::SeqCst);
    }
}

/// The processor time of one invocation, sampled at each tick that finds the plugin running.
#[derive(Default)]
pub struct CpuMeter {
    used: Duration,
    last_sample: Option<Duration>,
}

impl CpuMeter {
    /// A tick counts for no more than the process really ran, so a busy machine costs a plugin nothing.
    /// Gives nothing at the first tick, which mostly passed while others ran.
    pub fn sample(&mut self, now: Duration) -> Option<Duration> {
        self.used += now.saturating_sub(self.last_sample.replace(now)?).min(TICK);
        Some(self.used)
    }

    /// What ran since the last sample was not this plugin.
    pub fn skip(&mut self) {
        self.last_sample = None;
    }
}

/// The wall time that a plugin has left. It stands still while the plugin waits for others.
#[derive(Default)]
pub struct Stopwatch(Mutex<Option<Instant>>);

impl Stopwatch {
    pub fn start(&self, allowed: Duration) {
        *self.0.lock() = Some(Instant::now() + allowed);
    }

    pub async fn pause_for<T>(&self, work: impl Future<Output = T>) -> T {
        let left =
            self.0.lock().take().map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let result = work.await;
        self.start(left.unwrap_or_default());
        result
    }

    /// Resolves when the time is up. It must be polled along with the work that pauses it: it then
    /// needs no timer while paused, which is all the time that a plain plugin ever waits.
    pub async fn run_out(&self) {
        let mut timer = None;
        std::future::poll_fn(|context| {
            let Some(deadline) = *self.0.lock() else { return Poll::Pending };
            let timer = timer.get_or_insert_with(|| Box::pin(tokio::time::sleep_until(deadline)));
            timer.as_mut().reset(deadline);
            // A plugin that spins is always ready, and would starve the timer of its turn.
            if deadline <= Instant::now() { Poll::Ready(()) } else { timer.as_mut().poll(context) }
        })
        .await
    }
}

/// Counts a plugin's memories and tables, and what it has had the host allocate during this call.
pub struct Memory {
    limit_mb: u32,
    pub own: usize,
    pub in_host: usize,
}

impl Memory {
    pub fn new(limit_mb: u32) -> Self {
        Self { limit_mb, own: 0, in_host: 0 }
    }

    pub fn charge_host(&mut self, bytes: usize) -> wasmtime::Result<()> {
        self.in_host = self.in_host.saturating_add(bytes);
        self.check(self.in_host)
    }

    fn charge_own(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.own = self.own.saturating_add(bytes);
        self.check(self.own).map(|()| true)
    }

    fn check(&self, used: usize) -> wasmtime::Result<()> {
        let limit = self.limit_mb;
        wasmtime::ensure!(
            used <= (limit as usize) << 20,
            "it went over its memory limit of {limit} MiB"
        );
        Ok(())
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.charge_own(desired - current)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.charge_own((desired - current).saturating_mul(size_of::<usize>()))
    }
}
