//! Writes a scenario as a test for @playwright/test.

mod actions;
mod locator;
mod locator_code;
mod text;
mod warnings;

pub use locator_code::leading_locator;

use self::text::{expression, literal, variable};
use crate::run::Toolbox;
use crate::scenario::{Form, Parameter, Scenario, Step};

const SUPPORT: &str = include_str!("support.ts");

pub fn spec(scenario: &Scenario, toolbox: &Toolbox) -> Result<String, String> {
    let at = |index: usize| move |problem: String| format!("step {}: {problem}", index + 1);
    let steps = scenario.steps.iter().enumerate();
    let steps =
        steps.map(|(index, step)| toolbox.prepare(&scenario.rebased(step)).map_err(at(index)));
    let steps: Vec<Step> = steps.collect::<Result<_, _>>()?;

    let mut body = String::new();
    for index in 0..steps.len() {
        body += &test_step(&steps, index).map_err(at(index))?;
    }
    let test = format!(
        "test({}, {}async ({{ page, baseURL }}) => {{\n{}{body}}});\n",
        literal(&scenario.name),
        details(scenario),
        indent(&declarations(scenario, &steps)?, 1),
    );
    let support = support_for(&test);
    let mut imports = vec!["expect".to_owned(), "test".to_owned()];
    let types = ["Dialog", "FileChooser", "Frame", "Locator", "Page"].into_iter();
    let is_used =
        |name: &&str| support.contains(&format!(": {name}")) || test.contains(&format!("<{name}>"));
    imports.extend(types.filter(is_used).map(|name| format!("type {name}")));
    let warnings = (1..).zip(&steps).flat_map(|(number, step)| {
        warnings::of(step).map(move |it| format!("// Warning: step {number}: {it}\n"))
    });
    let warnings = String::from_iter(warnings);
    Ok(format!(
        "// Exported by pwproxy. Parameters come from the environment.\n{warnings}\
         import {{ {} }} from \"@playwright/test\";\n\n{test}{support}",
        imports.join(", ")
    ))
}

fn details(scenario: &Scenario) -> String {
    let mut details = Vec::new();
    if !scenario.tags.is_empty() {
        let tags =
            scenario.tags.iter().map(|tag| literal(&format!("@{}", tag.trim_start_matches('@'))));
        details.push(format!("tag: [{}]", tags.collect::<Vec<_>>().join(", ")));
    }
    if !scenario.description.is_empty() {
        let description = literal(&scenario.description);
        details
            .push(format!("annotation: {{ type: \"description\", description: {description} }}"));
    }
    if details.is_empty() { String::new() } else { format!("{{ {} }}, ", details.join(", ")) }
}

fn declarations(scenario: &Scenario, steps: &[Step]) -> Result<Vec<String>, String> {
    let mut lines = Vec::new();
    let (made, plain): (Vec<_>, Vec<_>) =
        scenario.parameters_in_order()?.into_iter().partition(|(_, it)| it.from.is_some());
    if !plain.is_empty() {
        let kind = if made.is_empty() { "" } else { ": Record<string, string>" };
        lines.push(format!("const parameters{kind} = {{"));
        lines.extend(plain.iter().map(|(name, it)| format!("  {name}: {},", value(name, it))));
        lines.push("};".into());
    }
    lines.extend(made.iter().map(|(name, it)| format!("parameters.{name} = {};", value(name, it))));
    let recorded = expression(scenario.base_url.as_deref().unwrap_or_default());
    lines.push(format!("const baseUrl = process.env.BASE_URL || baseURL || {recorded};"));
    let uses = |tool: &str| steps.iter().any(|step| step.tool() == tool);
    if uses("browser_handle_dialog") {
        lines.push("let dialogsLeft = () => 0;".into());
    }
    if uses("browser_file_upload") {
        lines.push("let chooser: Promise<FileChooser>;".into());
    }
    Ok(lines)
}

/// An expression for a parameter's value.
fn value(name: &str, parameter: &Parameter) -> String {
    let fallback = match (parameter.from.as_deref().map(expression), parameter.form) {
        (Some(from), Some(Form::Url)) => Some(format!("encodeURIComponent({from})")),
        (Some(from), Some(Form::Slug)) => Some(format!("slug({from})")),
        (Some(from), None) => Some(from),
        (None, _) if parameter.is_built_in => Some("uniqueValue()".into()),
        (None, _) => parameter.default.as_deref().map(literal),
    };
    let arguments = [variable("PARAM", name)].into_iter().chain(fallback);
    format!("fromEnvironment({})", Vec::from_iter(arguments).join(", "))
}

fn test_step(steps: &[Step], index: usize) -> Result<String, String> {
    let step = &steps[index];
    let mut statements = Vec::from_iter(warnings::of(step).map(|it| format!("// Warning: {it}")));
    statements.extend(actions::preparations(step, &steps[index + 1..]));
    statements.extend(actions::action(step)?);
    statements.extend(actions::checks(&step.expect)?);
    let title = literal(&format!("{}. {}", index + 1, step.summary()));
    Ok(format!("\n  await test.step({title}, async () => {{\n{}  }});\n", indent(&statements, 2)))
}

fn indent(lines: &[String], depth: usize) -> String {
    lines.iter().map(|line| format!("{}{line}\n", "  ".repeat(depth))).collect()
}

/// The functions of support.ts that the code calls, and those that they call.
fn support_for(code: &str) -> String {
    let functions: Vec<(&str, &str)> = (SUPPORT.split("\n/**").skip(1))
        .filter_map(|text| Some((text.split_once(" function ")?.1.split_once('(')?.0, text)))
        .collect();
    let calls = |code: &str, name: &str| {
        code.match_indices(name).any(|(start, _)| {
            code[..start].ends_with([' ', '('])
                && code[start + name.len()..].starts_with(['(', ')', ','])
        })
    };
    let mut callers = vec![code];
    while let Some((_, text)) = (functions.iter())
        .find(|(name, text)| !callers.contains(text) && callers.iter().any(|it| calls(it, name)))
    {
        callers.push(text);
    }
    let used = functions.iter().filter(|(_, text)| callers.contains(text));
    used.map(|(_, text)| format!("\n/**{}", text.replacen("\nexport ", "\n", 1))).collect()
}
