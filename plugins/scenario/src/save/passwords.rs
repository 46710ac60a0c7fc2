//! Keeps passwords out of scenarios: each becomes a parameter with no default.

use std::collections::BTreeSet;

use element_identity::Description;
use page_tree::{Node, Tree, roles};
use pwproxy_sdk::{Result, secrets};
use tool_arguments::{WITHHELD, typed_values};
use url_parts::Url;

use crate::scenario::template::{self, Piece};
use crate::scenario::{Parameter, Place, Scenario, Step};

/// A label that holds one of these anywhere is taken for a password's.
const STEMS: [&str; 15] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "kennwort",
    "wachtwoord",
    "mot de passe",
    "contraseña",
    "hasło",
    "пароль",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
];

/// These count only as whole words.
const WORDS: [&str; 10] =
    ["pass", "pw", "pwd", "pin", "otp", "cvv", "cvc", "secret", "token", "senha"];

/// Pointers to what a step types into fields.
pub fn field_values(step: &Step) -> Vec<String> {
    let mut pointers = typed_values(step.tool(), &step.arguments);
    pointers.retain(|pointer| {
        let kind = step.argument(&sibling(pointer, "type"));
        !step.argument(&sibling(pointer, "target")).is_empty() && matches!(kind, "" | "textbox")
    });
    pointers
}

fn sibling(pointer: &str, name: &str) -> String {
    format!("{}/{name}", pointer.rsplit_once('/').map_or("", |(parent, _)| parent))
}

/// The typed values whose field is called like a password's. Of steps that have not run, no more
/// can be known; their first replay finds the rest.
pub fn by_label(scenario: &Scenario) -> Vec<(usize, String)> {
    let mut found = Vec::new();
    for (index, step) in scenario.steps.iter().enumerate() {
        for pointer in field_values(step) {
            let labels =
                ["target", "element", "name"].map(|it| step.argument(&sibling(&pointer, it)));
            if is_called_secret(&labels.join(" ")) {
                found.push((index, pointer));
            }
        }
    }
    found
}

fn is_called_password(label: &str) -> bool {
    let label = label.to_lowercase();
    STEMS.iter().any(|it| label.contains(it))
}

fn is_called_secret(label: &str) -> bool {
    let mut words = label.split(|char: char| !char.is_alphabetic());
    is_called_password(label) || words.any(|it| WORDS.contains(&&*it.to_lowercase()))
}

/// The parameters that stand for a password by their name, their field or their place in a URL.
pub fn password_parameters(scenario: &Scenario) -> BTreeSet<&str> {
    let typed = by_label(scenario).into_iter().map(|(at, it)| scenario.steps[at].argument(&it));
    let urls = scenario.steps.iter().filter_map(Step::url).chain(scenario.base_url.as_deref());
    let logins = urls.filter_map(|url| Url::split(url).login());
    let named = scenario.parameters.keys().map(String::as_str).filter(|it| is_called_secret(it));
    typed.chain(logins).flat_map(template::parameters).chain(named).collect()
}

/// Whether something that the tree masks can be read on the screen. A password's field has dots.
pub fn shows_secret(tree: &Tree) -> bool {
    let has_dots =
        |node: Node| roles::is_typed_into(node.role()) && is_called_password(&node.name());
    tree.nodes().filter(|node| !node.role().starts_with('/')).any(|node| {
        // The name of a row or a cell repeats the fields in it.
        let is_in_name = node.name().contains(WITHHELD) && !node.descendants().any(Node::is_field);
        let is_in_value = node.value().contains(WITHHELD)
            && !has_dots(node)
            && !node.parent().is_some_and(has_dots);
        is_in_name || is_in_value
    })
}

/// Makes sure that the scenario does not hold a typed value. Returns the parameters that it changed.
pub fn make_secret(scenario: &mut Scenario, index: usize, pointer: &str) -> Vec<String> {
    let step = scenario.steps[index].clone();
    let value = step.argument(pointer);
    let pieces = template::pieces(value);
    if let [Piece::Text(_)] = pieces[..] {
        let name = add_parameter(scenario, &step, pointer);
        // The same password may be typed again, to confirm it.
        let labelled = by_label(scenario);
        for (index, pointer) in
            labelled.iter().map(|(at, it)| (*at, &**it)).chain([(index, pointer)])
        {
            let typed = scenario.steps[index].arguments.pointer_mut(pointer);
            if let Some(typed) = typed.filter(|typed| *typed == value) {
                *typed = template::reference(&name).into();
            }
        }
        return vec![name];
    }
    let had_default = |name: &&str| {
        scenario.parameters.get_mut(*name).is_some_and(|it| it.default.take().is_some())
    };
    template::parameters(value).filter(had_default).map(String::from).collect()
}

/// Puts a parameter wherever history withheld a value, or the host would mask one.
pub fn replace_withheld(scenario: &mut Scenario) -> Result<()> {
    for index in 0..scenario.steps.len() {
        let step = scenario.steps[index].clone();
        scenario.steps[index] = step.map_strings(&mut |place, text| {
            // Masks in what the page shows are there at the next run too.
            let Place::Argument(pointer) = place else { return text.into() };
            if pointer.ends_with("/element") || pointer.ends_with("/name") {
                return text.into();
            }
            let masked = if pointer == "/url" { mask_login(text) } else { text.into() };
            fill_masks(scenario, &mask_known(&masked), &step, pointer)
        });
    }
    if let Some(base) = scenario.base_url.take() {
        let masked = mask_known(&mask_login(&base));
        scenario.base_url = Some(fill_masks(scenario, &masked, &Step::default(), "/url"));
    }
    Ok(())
}

fn fill_masks(scenario: &mut Scenario, text: &str, step: &Step, pointer: &str) -> String {
    let mut between = text.split(WITHHELD);
    let mut filled = between.next().unwrap_or_default().to_owned();
    for rest in between {
        filled += &(template::reference(&add_parameter(scenario, step, pointer)) + rest);
    }
    filled
}

fn mask_known(text: &str) -> String {
    secrets::masked(text).unwrap_or_else(|_| text.into())
}

/// Masks the password of `https://user:password@host`.
fn mask_login(url: &str) -> String {
    let parts = Url::split(url);
    match parts.login().and_then(|login| login.split_once(':')) {
        Some((user, password)) if !password.contains("{{") => {
            let rest = &url[parts.origin.len()..];
            format!("{}://{user}:{WITHHELD}@{}{rest}", parts.scheme, parts.host())
        }
        _ => url.into(),
    }
}

/// Declares a parameter that is named after its field.
fn add_parameter(scenario: &mut Scenario, step: &Step, pointer: &str) -> String {
    let target = step.argument(&sibling(pointer, "target"));
    let label = Description::parse(target).and_then(|description| description.name);
    let label = label.unwrap_or_default().to_lowercase();
    let words = label.split(|char: char| !char.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let stem = words.take(3).collect::<Vec<_>>().join("_");
    let stem = match pointer {
        "/url" => "url_secret",
        "/key" => "key",
        "/promptText" => "prompt",
        _ if template::is_name(&stem) => &stem,
        _ if target.is_empty() => "secret",
        _ => "password",
    };
    let name = scenario.unused_name(stem);
    let description = match target {
        "" => format!("Withheld from {}", step.tool.as_deref().unwrap_or("base_url")),
        target => format!("Typed into {target}"),
    };
    scenario.parameters.insert(name.clone(), Parameter { description, ..Parameter::default() });
    name
}
