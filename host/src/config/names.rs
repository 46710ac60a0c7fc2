//! The name of every setting, and who may set it.

pub const PREFIXES: [&str; 2] = ["PWPROXY_", "PLAYWRIGHT_PROXY_"];

pub struct Setting {
    pub name: &'static str,
    /// Whether its variable has no prefix.
    bare: bool,
    /// Whether a `.env`, which comes with a cloned repository, may set it.
    pub harmless: bool,
    /// Whether other programs read its bare variable too, so that a `.env` may mean it for them.
    pub common: bool,
}

const fn harmless(name: &'static str) -> Setting {
    Setting { name, bare: false, harmless: true, common: false }
}

const fn guarded(name: &'static str) -> Setting {
    Setting { name, bare: false, harmless: false, common: false }
}

const fn bare(setting: Setting) -> Setting {
    Setting { bare: true, ..setting }
}

const fn common(name: &'static str) -> Setting {
    Setting { name, bare: true, harmless: false, common: true }
}

pub const SETTINGS: &[Setting] = &[
    harmless("LOG_LEVEL"),
    harmless("PLAYWRIGHT_BROWSER"),
    harmless("PLAYWRIGHT_HEADLESS"),
    harmless("HEALTH_CHECK_INTERVAL"),
    harmless("MAX_RESTART_ATTEMPTS"),
    harmless("RESTART_WINDOW"),
    harmless("SHUTDOWN_TIMEOUT"),
    harmless("INSTALL_TIMEOUT"),
    harmless("SESSION_SNAPSHOT_INTERVAL"),
    harmless("SESSION_IDLE_TIMEOUT"),
    harmless("BACKGROUND_IDLE_TIMEOUT"),
    harmless("MAX_SESSION_AGE"),
    harmless("MAX_SESSION_SNAPSHOTS"),
    harmless("MAX_LIVE_SESSIONS"),
    harmless("MAX_SESSIONS"),
    guarded("SESSIONS_PER_BROWSER"),
    harmless("WARM_BROWSER"),
    harmless("UNUSED_BROWSER_TIMEOUT"),
    harmless("AUTO_REHYDRATE"),
    bare(harmless("BASE_URL")),
    bare(harmless("MCP_TIMEOUT_SECONDS")),
    harmless("SERVER_PORT"),
    guarded("SERVER_HOST"),
    guarded("ALLOWED_HOSTS"),
    guarded("TOKEN"),
    guarded("PROVIDER"),
    guarded("PROVIDER_URL"),
    guarded("PROVIDER_HEADERS"),
    guarded("PROVIDER_TIMEOUT"),
    guarded("GRID_CAPABILITIES"),
    guarded("GRID_WAIT_WHEN_FULL"),
    bare(guarded("AZURE_PLAYWRIGHT_SERVICE_URL")),
    bare(guarded("AZURE_PLAYWRIGHT_SERVICE_ACCESS_TOKEN")),
    guarded("DATABASE_PATH"),
    guarded("PIPELINE"),
    guarded("ALLOW_TOOLS"),
    guarded("HIDE_TOOLS"),
    guarded("RETENTION_DAYS"),
    guarded("RETENTION_MB"),
    bare(guarded("PLAYWRIGHT_MCP_CLI_PATH")),
    guarded("MODEL"),
    guarded("MODEL_API"),
    guarded("MODEL_SEES_SCREENSHOTS"),
    harmless("MODEL_TIMEOUT"),
    harmless("MAX_REQUESTS"),
    guarded("BEHIND_GATEWAY"),
    guarded("PUBLIC_URL"),
    bare(guarded("BROWSER_CLI_MODE")),
    bare(harmless("BROWSER_MAX_COMMANDS")),
    bare(harmless("BROWSER_COMMAND_TIMEOUT_SECONDS")),
    bare(harmless("BROWSER_MAX_OUTPUT_CHARS")),
    common("OPENAI_BASE_URL"),
    common("OPENAI_API_KEY"),
    common("FOUNDRY_PROJECT_ENDPOINT"),
    common("AZURE_AI_MODEL_DEPLOYMENT_NAME"),
    common("AZURE_AI_API_KEY"),
    common("AZURE_CLIENT_ID"),
    common("AZURE_POD_IDENTITY_AUTHORITY_HOST"),
    common("IDENTITY_ENDPOINT"),
    common("IDENTITY_HEADER"),
];

impl Setting {
    /// The variables that set it, the strongest first.
    pub fn variables(&self) -> impl Iterator<Item = String> {
        let prefixes = PREFIXES.into_iter().chain(self.bare.then_some(""));
        prefixes.map(|prefix| format!("{prefix}{}", self.name))
    }
}

/// The variables that hold credentials, which no child needs.
pub fn private_variables() -> impl Iterator<Item = String> {
    let is_private =
        |setting: &&Setting| ["TOKEN", "PROVIDER_"].iter().any(|word| setting.name.contains(word));
    SETTINGS.iter().filter(is_private).flat_map(Setting::variables)
}

/// The variables of the agent's model. Another server may need them, but no browser does.
pub fn model_variables() -> impl Iterator<Item = String> {
    SETTINGS.iter().filter(|setting| setting.common).flat_map(Setting::variables)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A released variable keeps working, so lines may only be added.
    #[test]
    fn the_settings_keep_their_names() {
        let line = |setting: &Setting| {
            let dotenv = if setting.harmless { " (also in .env)" } else { "" };
            format!("{}{dotenv}\n", Vec::from_iter(setting.variables()).join(" "))
        };
        insta::with_settings!({ snapshot_path => "../../../tests/promises/snapshots", prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!("settings", String::from_iter(SETTINGS.iter().map(line)));
        });
    }

    #[test]
    fn the_example_has_all_that_a_dotenv_may_set_and_nothing_else() {
        let example = include_str!("../../../.env.example");
        let assigned = example.lines().filter_map(|line| line.strip_prefix("# ")?.split_once('='));
        let mut shown: Vec<_> =
            assigned.map(|(name, _)| name.trim_start_matches("PWPROXY_")).collect();
        let mut harmless: Vec<_> = SETTINGS.iter().filter(|s| s.harmless).map(|s| s.name).collect();
        shown.sort();
        harmless.sort();
        assert_eq!(shown, harmless);
    }
}
