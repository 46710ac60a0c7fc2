//! Resolves relative URLs against a base URL, and moves other origins to it.

mod address;
mod web_url;

use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, session};
use serde::Deserialize;
use tool_arguments::quote;

use address::Address;
use web_url::WebUrl;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    url: Option<String>,
    origins: Vec<String>,
}

struct BaseUrl {
    /// `BASE_URL` is also set for other programs, to values such as `/`. So a bad one is an error
    /// only for the calls that need it.
    base: Option<Result<WebUrl, String>>,
    origins: Vec<String>,
}

impl Plugin for BaseUrl {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        let configured = config.url.map(|url| parse_setting("`url`", &url)).transpose()?;
        let setting = session::setting("base-url").filter(|url| !url.trim().is_empty());
        let origin = |text: &String| match parse_setting("an entry of `origins`", text)? {
            url if url.is_bare_origin() => Ok(url.origin()),
            url => Err(format!(
                "{} in `origins` is more than an origin. Use {}.",
                quote(text),
                url.origin()
            )),
        };
        Ok(Self {
            base: setting.map(|url| parse_setting("BASE_URL", &url)).or(configured.map(Ok)),
            origins: config.origins.iter().map(origin).collect::<Result<_, _>>()?,
        })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        let url = match call.tool() {
            "browser_navigate" => call.arguments()["url"].as_str(),
            // A new tab with an empty URL is a blank one.
            "browser_tabs" if call.arguments()["action"] == "new" => {
                call.arguments()["url"].as_str().filter(|url| !url.is_empty())
            }
            _ => None,
        };
        match url.map_or(Ok(None), |url| self.replacement(url.trim())) {
            Ok(None) => Ok(next.run(&call)),
            Ok(Some(url)) => {
                let mut arguments = call.arguments().clone();
                arguments["url"] = url.into();
                Ok(next.run(&call.with_arguments(&arguments)?))
            }
            Err(problem) => Ok(Reply::error(problem)),
        }
    }
}

impl BaseUrl {
    /// The URL to open in place of `url`, if it is another.
    fn replacement(&self, url: &str) -> Result<Option<String>, String> {
        let base = self.base.as_ref().map(|base| base.as_ref().map_err(String::clone));
        if let Some(Ok(base)) = base
            && url.starts_with("//")
        {
            let whole = format!("{}:{url}", base.scheme());
            return Ok(self.replacement(&whole)?.or(Some(whole)));
        }
        match (Address::of(url), base) {
            (Address::Web(url), Some(base)) if self.origins.contains(&url.origin()) => {
                Ok(Some(url.moved_to(base?)))
            }
            (Address::Relative | Address::Word, Some(Ok(base))) => Ok(Some(base.join(url))),
            (Address::Relative, Some(Err(problem))) => Err(problem),
            // Upstream would take the first word of the path for a host.
            (Address::Relative, None) => Err(format!(
                "{} is a relative URL, and no base URL is set. Give a whole URL, or set BASE_URL.",
                quote(url)
            )),
            _ => Ok(None),
        }
    }
}

fn parse_setting(name: &str, text: &str) -> Result<WebUrl, String> {
    match Address::of(text.trim()) {
        Address::Web(url) => Ok(url),
        _ => {
            Err(format!("{name} must be a URL such as http://localhost:3000, not {}.", quote(text)))
        }
    }
}

pwproxy_sdk::export!(BaseUrl);

#[cfg(test)]
mod tests;
