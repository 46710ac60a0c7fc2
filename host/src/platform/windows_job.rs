//! Process trees on Windows. Each is a job, which the system ends when its last handle closes.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::process::{Child, Command};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

static LIMITS: AtomicU32 = AtomicU32::new(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);

/// From now on, only a child itself is ended, and not what it has started.
pub fn spare_descendants() {
    LIMITS.fetch_or(JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, Ordering::Relaxed);
}

/// A child and all its descendants, which end when this is dropped or the proxy is killed.
pub struct ProcessTree {
    _job: OwnedHandle,
}

impl ProcessTree {
    pub fn spawn(command: &mut Command, _scratch: Option<&Path>) -> io::Result<(Child, Self)> {
        let job = create_job()?;
        // Ctrl-C then reaches only the proxy, which still needs the browser for a last checkpoint.
        let mut child =
            command.creation_flags(CREATE_NEW_PROCESS_GROUP).kill_on_drop(true).spawn()?;
        let process = child.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: `job` and `child` keep both handles open.
        let joined = check(unsafe { AssignProcessToJobObject(job.as_raw_handle(), process) });
        // One that has already ended cannot join, and what it printed says more than this error.
        if child.try_wait()?.is_none() {
            joined?;
        }
        Ok((child, Self { _job: job }))
    }

    pub fn ask_to_end(&self) {}
}

fn create_job() -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null, and the result is null or a handle that nothing else owns.
    let job = unsafe {
        HandleOrNull::from_raw_handle(CreateJobObjectW(std::ptr::null(), std::ptr::null()))
    };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = LIMITS.load(Ordering::Relaxed);
    // SAFETY: the pointer and the size are those of the structure that this class names.
    check(unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        )
    })?;
    Ok(job)
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
