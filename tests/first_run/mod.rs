//! What a new user meets: `init`, `doctor`, `setup`, and starting in an unkind place.

mod doctor;
mod filters;
mod init;
mod installing;
mod options;
mod starting;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::support::*;

fn write_program(home: &Home, path: &str, script: &str) -> PathBuf {
    let path = home.write(path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    path
}
