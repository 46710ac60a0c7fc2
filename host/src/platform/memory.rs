//! Giving memory back to the system. Outside Linux it is left to the system to take.

/// What has been freed, which glibc otherwise keeps at its high-water mark.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(keep: usize) -> i32;
        }
        malloc_trim(0);
    }
}
