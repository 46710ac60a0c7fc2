//! The elements that need a yes: descriptions with `*` and `?`, such as `button "Delete*" in dialog "*"`.

use element_identity::{Description, Within};
use pwproxy_sdk::preview::{Around, Element};
use pwproxy_sdk::{Result, config_error};
use tool_arguments::matches_glob;

/// What a reply can show in front of an element's name. One that is misspelt would match nothing.
const ROLES: &str = "alert alertdialog article banner button cell checkbox columnheader combobox complementary \
    contentinfo dialog figure form generic grid gridcell group heading iframe img link list listbox listitem main \
    menu menubar menuitem menuitemcheckbox menuitemradio navigation option paragraph radio radiogroup region row \
    rowheader search searchbox slider spinbutton switch tab table tablist tabpanel textbox toolbar tree treegrid treeitem";

pub struct Pattern {
    pub written: String,
    description: Description,
}

impl Pattern {
    pub fn parse_all(written: &[String]) -> Result<Vec<Self>> {
        let parse = |(index, written): (usize, &String)| {
            let description = parse(written)
                .map_err(|why| config_error("confirm", index, &format!("`{written}` {why}")))?;
            Ok(Self { written: written.trim().into(), description })
        };
        written.iter().enumerate().map(parse).collect()
    }

    pub fn fits(&self, element: &Element) -> bool {
        let Description { role, name, within } = &self.description;
        let holds = |Within { role, text }: &Within, around: &Around| {
            role.as_ref().is_none_or(|role| is_role(role, &around.role))
                && around.texts.iter().any(|it| fits(text, it))
        };
        role.as_ref().is_none_or(|role| is_role(role, &element.role))
            && name
                .as_ref()
                .is_none_or(|name| fits(name, &element.name) || fits(name, &element.text))
            && within.iter().all(|wanted| element.within.iter().any(|around| holds(wanted, around)))
    }
}

fn parse(written: &str) -> Result<Description, String> {
    let straight = written.trim().replace(['“', '”'], "\"");
    let text = straight.strip_prefix("* ").unwrap_or(&straight);
    let first_word = text.split(' ').next().unwrap_or_default();
    let is_known = |role: &str| ROLES.split_whitespace().any(|known| known == role);
    let description = match Description::parse(text).filter(|it| it.name.as_deref() != Some(text)) {
        Some(formal) => formal,
        None if is_known(text) => Description { role: Some(text.into()), ..Description::default() },
        None if text.is_empty() || text.contains(['"', '#', '[', '=']) || is_known(first_word) => {
            return Err("is not a description. Write a role and a name in quotes, as in button \"Delete*\".".into());
        }
        None => Description { name: Some(text.into()), ..Description::default() },
    };
    let mut roles =
        description.role.iter().chain(description.within.iter().flat_map(|it| &it.role));
    match roles.find(|role| !is_known(role)) {
        Some(role) => Err(format!(
            "has the unknown role `{role}`. Use one that replies show, such as button or link, or none."
        )),
        None => Ok(description),
    }
}

fn is_role(wanted: &str, role: &str) -> bool {
    wanted == role || (wanted, role) == ("dialog", "alertdialog")
}

/// Case is ignored, and so is an icon's character in front of a name.
fn fits(glob: &str, text: &str) -> bool {
    let (glob, text) =
        (glob.to_lowercase(), Vec::from_iter(text.to_lowercase().split_whitespace()).join(" "));
    matches_glob(&glob, &text)
        || matches_glob(&glob, text.trim_matches(|it: char| !it.is_alphanumeric()))
}
