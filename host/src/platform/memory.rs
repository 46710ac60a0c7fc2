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

/// The pages of a file that is embedded in the binary. They are read in again if they are needed.
pub fn release_embedded(bytes: &'static [u8]) {
    let is_embedded = |file: &(&str, &[u8])| std::ptr::eq(file.1, bytes);
    if crate::embedded::BUILTIN.iter().any(is_embedded) {
        unmap(bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len());
    }
}

/// The binary's code, about half of which runs only at the start. The rest is read in again.
pub fn release_start_up_code() {
    let here = (release_start_up_code as fn() as *const ()).addr();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let range = |line: &str| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    };
    maps.lines().filter_map(range).filter(|code| code.contains(&here)).for_each(unmap);
}

#[cfg(target_os = "linux")]
fn unmap(addresses: std::ops::Range<usize>) {
    let page = rustix::param::page_size();
    let (start, end) = (addresses.start.next_multiple_of(page), addresses.end / page * page);
    // SAFETY: both callers pass read-only pages that are mapped from the executable and never
    // written, so what is read in again is what was there.
    let _ = unsafe {
        let advice = rustix::mm::Advice::LinuxDontNeed;
        rustix::mm::madvise(
            std::ptr::without_provenance_mut(start),
            end.saturating_sub(start),
            advice,
        )
    };
}

#[cfg(not(target_os = "linux"))]
fn unmap(_addresses: std::ops::Range<usize>) {}
