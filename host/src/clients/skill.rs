//! The guide that teaches an agent `pwproxy browser`, as an Agent Skill.

use std::path::PathBuf;

use anyhow::Result;

use super::{Client, Outcome, Program, Scope, as_text, write};
use crate::config::{self, Paths};

/// An agent is sent this on every turn, so tests/clients/skill.test.mjs holds it to 700 tokens.
pub fn text() -> String {
    // A checkout may have CRLF line ends.
    include_str!("skill.md").replace("\r\n", "\n").trim_end().into()
}

pub struct Skill {
    pub file: PathBuf,
    pub text: String,
    scope: Scope,
}

impl Skill {
    pub fn new(client: Client, scope: Scope, program: &Program) -> Result<Self> {
        // A skill's folder must have the name that its front matter gives.
        let file = match &scope {
            Scope::User => client.user_skills()?.join("pwproxy").join("SKILL.md"),
            Scope::Project => client.project_skills()?.join("pwproxy").join("SKILL.md"),
            Scope::File(file) => config::expand_home(file.clone()),
        };
        let mut text = text();
        if !program.is_on_path() {
            text += &format!("\n\nHere, run `pwproxy` as `\"{}\"`.", as_text(&program.path)?);
        }
        Ok(Self { file: std::path::absolute(file)?, text, scope })
    }

    pub fn install(&self, paths: &Paths) -> Result<Outcome> {
        if crate::text::read_file(&self.file).is_ok_and(|old| old.trim_end() == self.text) {
            return Ok(Outcome::Unchanged);
        }
        write(&self.file, &format!("{}\n", self.text), &self.scope, paths)
    }
}
