//! What is found by walking a WebAssembly file's sections.

use anyhow::{Result, anyhow, ensure};
use wasmparser::{Encoding, Parser, Payload};

/// The custom section that holds the manifest.
pub const SECTION: &str = "pwproxy-manifest";

const INTERCEPTOR: &str = "pwproxy:plugin/interceptor@";

#[derive(Default)]
pub struct Sections<'a> {
    pub is_component: bool,
    pub manifest: Option<&'a [u8]>,
    pub wit_version: Option<String>,
}

impl<'a> Sections<'a> {
    pub fn of(bytes: &'a [u8]) -> Result<Self> {
        ensure!(bytes.starts_with(b"\0asm"), "it is not a WebAssembly file");
        Self::walk(bytes).map_err(|error| anyhow!("it is truncated or damaged ({error})"))
    }

    fn walk(bytes: &'a [u8]) -> wasmparser::Result<Self> {
        let mut sections = Self::default();
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::Version { encoding: Encoding::Component, .. } => {
                    sections.is_component = true
                }
                Payload::CustomSection(section) if section.name() == SECTION => {
                    sections.manifest = Some(section.data())
                }
                Payload::ComponentExportSection(exports) => {
                    for export in exports {
                        let version = export?.name.name.strip_prefix(INTERCEPTOR);
                        sections.wit_version = version.map(String::from).or(sections.wit_version);
                    }
                }
                _ => {}
            }
        }
        Ok(sections)
    }
}
