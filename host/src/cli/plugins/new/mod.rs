//! `pwproxy plugins new`

use std::path::Path;

use anyhow::{Result, ensure};
use toml_edit::{Array, DocumentMut, InlineTable, value};

use crate::cli::output::say;
use crate::{embedded, files, pipeline, plugin};

/// Each file's path in the project, and its text.
const TEMPLATE: [(&str, &str); 6] = [
    (".gitignore", "/target\n"),
    ("Cargo.toml", include_str!("template/cargo.toml.in")),
    ("README.md", include_str!("template/readme.md.in")),
    ("plugin.toml", include_str!("template/plugin.toml.in")),
    ("src/lib.rs", include_str!("template/lib.rs.in")),
    ("src/tests.rs", include_str!("template/tests.rs.in")),
];

/// Laid out as in pwproxy's repository, since the SDK finds the WIT by a relative path.
const COPIED: [(&str, embedded::Files); 2] =
    [("pwproxy/plugins/sdk", embedded::SDK), ("pwproxy/wit", embedded::WIT)];

/// Start a plugin in Rust: a folder with a working example, its test and the SDK
#[derive(clap::Args)]
pub struct Arguments {
    /// The name of the plugin, and of its folder
    name: String,

    /// Also bring the libraries with which the built-in plugins read and show pages
    #[arg(long)]
    page_libraries: bool,
}

pub fn run(Arguments { name, page_libraries }: Arguments) -> Result<()> {
    plugin::check_name("plugin", &name)?;
    ensure!(
        !pipeline::DEFAULT.contains(&format!("name = \"{name}\"")),
        "`{name}` is the name of a built-in plugin. Choose another."
    );
    let folder = Path::new(&name);
    ensure!(
        folder.symlink_metadata().is_err(),
        "./{name} exists already. Choose another name, or move it away."
    );
    fs_err::create_dir(folder)?;
    let written = write_project(folder, &name);
    let written =
        written.and_then(|()| if page_libraries { add_libraries(folder) } else { Ok(()) });
    written.inspect_err(|_| drop(fs_err::remove_dir_all(folder)))?;
    say(format!(
        "Created ./{name}. Next:\n\n  cd {name}\n  cargo test\n  pwproxy plugins build\n  \
         pwproxy plugins add --dev {name}.wasm"
    ));
    Ok(())
}

fn write_project(folder: &Path, name: &str) -> Result<()> {
    // With its suffix, a crate's name is never a keyword or that of a dependency.
    let words: Vec<_> = name.split(['-', '_']).filter(|word| !word.is_empty()).collect();
    let package = format!("{}-plugin", words.join("-").to_lowercase());
    for (path, text) in TEMPLATE {
        let text = text.replace("{{name}}", name).replace("{{package}}", &package);
        files::replace_shared(&folder.join(path), text.as_bytes())?;
    }
    for (place, copied) in COPIED {
        for (path, bytes) in copied {
            files::replace_shared(&folder.join(place).join(path), bytes)?;
        }
    }
    Ok(())
}

fn add_libraries(project: &Path) -> Result<()> {
    let read = |path: &Path| anyhow::Ok(fs_err::read_to_string(path)?.parse::<DocumentMut>()?);
    let folder = project.join("pwproxy/plugins");
    for (path, bytes) in embedded::PAGE_LIBRARIES {
        files::replace_shared(&folder.join(path), bytes)?;
    }
    let names =
        embedded::PAGE_LIBRARIES.iter().filter_map(|(path, _)| path.strip_suffix("/Cargo.toml"));
    let (mut workspace, mut own) =
        (read(&folder.join("Cargo.toml"))?, read(&project.join("Cargo.toml"))?);
    workspace["workspace"]["members"] = value(Array::from_iter(names.clone().chain(["sdk"])));
    for name in names {
        own["dependencies"][name] =
            value(InlineTable::from_iter([("path", format!("pwproxy/plugins/{name}"))]));
    }
    files::replace_shared(&folder.join("Cargo.toml"), workspace.to_string().as_bytes())?;
    files::replace_shared(&project.join("Cargo.toml"), own.to_string().as_bytes())
}
