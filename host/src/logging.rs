//! The log: standard error and a rotating file, both with secrets masked.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::secrets::{Secrets, without_url_passwords};
use crate::{files, platform, text};

const ROTATE_AT_BYTES: u64 = 5 << 20;

/// Starts logging. With `to_stderr` off, as in commands that print for a person, only the file is written.
/// The module `muted` is heard only when debugging.
pub fn start(
    level: LevelFilter,
    file: PathBuf,
    to_stderr: bool,
    secrets: Arc<Secrets>,
    muted: &str,
) {
    let sink = Arc::new(Sink { file, to_stderr, secrets });
    // Libraries log whole messages at their lower levels, and those hold what was typed.
    let filter =
        Targets::new().with_default(level.min(LevelFilter::ERROR)).with_target("pwproxy", level);
    let filter = match level {
        LevelFilter::DEBUG | LevelFilter::TRACE => filter,
        _ => filter.with_target(muted, LevelFilter::OFF),
    };
    let format = tracing_subscriber::fmt::layer().with_target(false).with_writer(sink);
    tracing_subscriber::registry().with(format).with(filter).init();
}

struct Sink {
    file: PathBuf,
    to_stderr: bool,
    secrets: Arc<Secrets>,
}

impl Sink {
    /// The file is opened for each line, because any proxy that shares it may have rotated it.
    fn open(&self) -> io::Result<File> {
        match self.file.metadata() {
            Ok(found) if found.len() >= ROTATE_AT_BYTES => {
                std::fs::rename(&self.file, self.file.with_extension("log.1"))?;
            }
            Ok(_) => {}
            Err(_) => platform::create_private_folder(files::folder_of(&self.file))?,
        }
        platform::private_file().create(true).append(true).open(&self.file)
    }
}

impl Write for &Sink {
    /// Gets one whole line at a time. A log that cannot be written must not stop the proxy.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = without_url_passwords(&String::from_utf8_lossy(bytes));
        let line = text::printable(&self.secrets.scrub(&line));
        if self.to_stderr {
            let _ = io::stderr().write_all(line.as_bytes());
        }
        let _ = self.open().and_then(|mut file| file.write_all(line.as_bytes()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
