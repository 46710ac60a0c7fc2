//! Turning what a compiler made into a plugin.

use anyhow::{Context, Result};
use wasm_encoder::{ComponentSection, CustomSection};
use wit_component::ComponentEncoder;

use super::Manifest;
use super::sections::{SECTION, Sections};

/// Wraps a core module as a component, if it is not one yet, and adds the manifest if one is given.
pub fn pack(built: &[u8], manifest: Option<&str>) -> Result<Vec<u8>> {
    let wrap = || ComponentEncoder::default().validate(true).module(built)?.encode();
    let mut component = match Sections::of(built)?.is_component {
        true => built.to_vec(),
        false => wrap().context("it cannot be made a component")?,
    };
    if let Some(manifest) = manifest {
        CustomSection { name: SECTION.into(), data: manifest.as_bytes().into() }
            .append_to_component(&mut component);
    }
    Manifest::read(&component)?;
    Ok(component)
}
