//! Reading a `.env` file as people write it.

use std::path::Path;

use anyhow::Result;

use crate::text;

/// The line number, name and value of each assignment. Nothing enters the environment.
pub fn read_dotenv(path: &Path) -> Result<Vec<(usize, String, String)>> {
    let assignment = |(index, line): (usize, &str)| {
        let line = line.trim();
        let line =
            ["export ", "set "].iter().find_map(|word| line.strip_prefix(word)).unwrap_or(line);
        let (name, written) = line.split_once('=').filter(|_| !line.starts_with('#'))?;
        let written = written.trim();
        // dotenvy would expand `$NAME` from the environment, and refuses unquoted spaces.
        let parsed = match written.starts_with(['"', '\'']) && !written.contains('$') {
            true => dotenvy::from_read_iter(format!("X={written}").as_bytes())
                .next()
                .and_then(Result::ok),
            false => None,
        };
        let plain = || {
            written.split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']).into()
        };
        Some((index + 1, name.trim().to_owned(), parsed.map_or_else(plain, |(_, value)| value)))
    };
    let source = text::read_file(path)?.replace("\r\n", "\n");
    Ok(source.split(['\n', '\r']).enumerate().filter_map(assignment).collect())
}
