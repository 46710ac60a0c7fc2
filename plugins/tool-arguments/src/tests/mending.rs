use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{normalize, prepare, validate};

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn schema() -> Value {
    let properties = json!({
        "target": { "type": "string" },
        "index": { "type": "integer", "minimum": 1 },
        "time": { "type": "number" },
        "submit": { "type": "boolean" },
        "values": { "type": "array", "items": { "type": "string" }, "maxItems": 2 },
        "data": { "type": "object", "additionalProperties": { "type": "string" } },
        "level": { "type": "string", "enum": ["error", "warning", "info"], "default": "info" },
        "scheme": { "anyOf": [{ "type": "string", "enum": ["dark"] }, { "type": "null" }] },
    });
    object(properties, &["level"])
}

#[test]
fn values_whose_meaning_is_plain_are_converted() {
    for (name, given, expected) in [
        ("index", json!(30.0), json!(30)),
        ("index", json!("30"), json!(30)),
        ("index", json!(" 30.0 "), json!(30)),
        ("time", json!("0.5"), json!(0.5)),
        ("submit", json!("True"), json!(true)),
        ("submit", json!(0), json!(false)),
        ("target", json!(12), json!("12")),
        ("target", json!("null"), json!("null")),
        ("values", json!(r#"["a", 2]"#), json!(["a", "2"])),
        ("values", json!("[none]"), json!(["[none]"])),
        ("data", json!(r#"{"text/plain": 1}"#), json!({ "text/plain": "1" })),
        ("level", json!("ERROR"), json!("error")),
        ("level", Value::Null, json!("info")),
        ("scheme", json!("null"), Value::Null),
        ("scheme", Value::Null, Value::Null),
    ] {
        let prepared = prepare("tool", &schema(), &json!({ name: given })).unwrap();
        assert_eq!(prepared.get(name), Some(&expected), "{name}: {given}");
    }
}

#[test]
fn what_says_nothing_is_dropped() {
    let given = json!({ "time": null, "other": null, "element": "Save", "random_string": "x" });
    assert_eq!(prepare("tool", &schema(), &given).unwrap(), json!({ "level": "info" }));
}

#[test]
fn older_spellings_work() {
    let prepared = |tool, given| prepare(tool, &schema(), &given).unwrap();
    assert_eq!(prepared("browser_click", json!({ "ref": "e1" }))["target"], "e1");
    assert_eq!(prepared("browser_click", json!({ "ref": "e1", "target": "e1" }))["target"], "e1");
    for (given, level) in [
        (json!({ "onlyErrors": true }), "error"),
        (json!({ "onlyErrors": false }), "info"),
        (json!({ "level": "warn" }), "warning"),
    ] {
        assert_eq!(prepared("browser_console_messages", given), json!({ "level": level }));
    }

    let has_own_ref = object(json!({ "ref": {}, "target": {} }), &[]);
    assert_eq!(normalize("git", &has_own_ref, &json!({ "ref": "main" })), json!({ "ref": "main" }));
}

#[test]
fn a_form_field_needs_only_a_target_and_a_value() {
    let text = json!({ "type": "string" });
    let members = json!({ "target": text, "name": text, "type": text, "value": text });
    let field = object(members, &["target", "name", "type", "value"]);
    let form = object(json!({ "fields": { "type": "array", "items": field } }), &["fields"]);

    let fields =
        r#"[{"ref": "e1", "value": 7}, {"target": "e2", "type": "switch", "value": "True"}]"#;
    assert_eq!(
        prepare("browser_fill_form", &form, &json!({ "fields": fields })).unwrap()["fields"],
        json!([
            { "target": "e1", "name": "e1", "type": "textbox", "value": "7" },
            { "target": "e2", "name": "e2", "type": "checkbox", "value": "true" },
        ])
    );
    assert_eq!(
        prepare("browser_fill_form", &form, &json!({ "fields": [{ "target": "e1" }] }))
            .unwrap_err(),
        "browser_fill_form: `fields[0].value` is missing. It must be a string."
    );
}

#[test]
fn a_refusal_names_the_argument_and_the_fix() {
    for (given, message) in [
        (json!({ "index": 1.5 }), "`index` must be a whole number."),
        (json!({ "index": 0 }), "`index` must be at least 1."),
        (json!({ "time": "NaN" }), "`time` must be a number."),
        (json!({ "submit": "maybe" }), "`submit` must be true or false."),
        (json!({ "values": [[]] }), "`values[0]` must be a string."),
        (json!({ "values": [1, 2, 3] }), "`values` must have a length of at most 2."),
        (json!({ "data": { "a\n": [] } }), r#"`data."a\n"` must be a string."#),
        (json!({ "level": "loud" }), r#"`level` must be one of "error", "warning", "info"."#),
        (json!({ "scheme": "pink" }), r#"`scheme` must be one of "dark" or null."#),
        (json!({ "tabIndex": 2 }), r#"unknown argument "tabIndex". Did you mean `index`?"#),
        (json!({ "ref": "e1", "target": "e2" }), r#"unknown argument "ref". It takes target, "#),
    ] {
        let problem = prepare("tool", &schema(), &given).unwrap_err();
        assert!(problem.starts_with(&format!("tool: {message}")), "{problem}");
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let words = [
        "target",
        "index",
        "values",
        "data",
        "level",
        "scheme",
        "fields",
        "type",
        "items",
        "anyOf",
        "properties",
        "required",
        "array",
        "null",
        "true",
        "3.0",
        "[1]",
        "{}",
    ];
    let word = prop::sample::select(words.to_vec());
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<f64>().prop_map(Value::from),
        word.clone().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 30, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((word.clone(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn mending_twice_changes_nothing_more(arguments in any_json()) {
        let once = normalize("tool", &schema(), &arguments);
        prop_assert_eq!(normalize("tool", &schema(), &once), once);
    }

    #[test]
    fn any_schema_gives_valid_arguments_or_one_line(schema in any_json(), arguments in any_json()) {
        match prepare("browser_fill_form", &schema, &arguments) {
            Ok(prepared) => prop_assert_eq!(validate(&schema, &prepared), Ok(())),
            Err(problem) => prop_assert_eq!(problem.lines().count(), 1),
        }
    }
}
