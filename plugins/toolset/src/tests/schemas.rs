use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::plain_schema::plain;

fn member(schema: Value) -> Value {
    let definitions = json!({ "id": { "type": "integer", "description": "An id" } });
    plain(&json!({ "properties": { "it": schema }, "$defs": definitions }))["properties"]["it"]
        .take()
}

#[test]
fn references_and_unions_are_spelled_out() {
    for (given, expected) in [
        (
            json!({ "$ref": "#/$defs/id", "description": "The owner" }),
            json!({ "type": "integer", "description": "The owner" }),
        ),
        (json!({ "type": ["string", "null"] }), json!({ "type": "string" })),
        (
            json!({ "anyOf": [{ "type": "string", "enum": ["dark"] }, { "type": "null" }] }),
            json!({ "type": "string", "enum": ["dark", "null"] }),
        ),
        (
            json!({ "oneOf": [{ "const": "all" }, { "type": "array", "items": { "$ref": "#/$defs/id" } }] }),
            json!({ "description": "(\"all\" or integer[])" }),
        ),
        (
            json!({ "allOf": [{ "properties": { "a": {} } }, { "properties": { "$ref": {} } }] }),
            json!({ "properties": { "a": {}, "$ref": {} } }),
        ),
        (json!({ "$ref": "https://other.test/schema" }), json!({})),
    ] {
        assert_eq!(member(given), expected);
    }
}

#[test]
fn a_schema_that_refers_to_itself_stays_small() {
    let own = json!({ "$ref": "#" });
    let schema = json!({ "properties": { "a": own, "b": own, "c": own }, "anyOf": [own, own] });
    assert!(plain(&schema).to_string().len() < 20_000);
}

fn any_schema() -> impl Strategy<Value = Value> {
    let words = [
        "type",
        "properties",
        "items",
        "anyOf",
        "allOf",
        "$ref",
        "enum",
        "required",
        "null",
        "array",
        "#",
    ];
    let word = prop::sample::select(words.to_vec());
    let leaf = prop_oneof![word.clone().prop_map(Value::from), any::<bool>().prop_map(Value::from)];
    leaf.prop_recursive(5, 40, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((word.clone(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_schema_that_a_page_offers_can_be_listed(schema in any_schema()) {
        let offered = from_json(json!({ "name": "from_a_page", "inputSchema": schema }));
        prop_assert!(catalog::entry(&offered).starts_with("- from_a_page("));

        let listed = toolset(json!({})).tools(vec![offered]).unwrap().remove(0).input_schema;
        prop_assert_eq!(&listed["type"], "object");
        prop_assert!(listed["properties"].is_object());
        prop_assert!(["$ref", "anyOf", "allOf"].iter().all(|keyword| listed.get(keyword).is_none()));
    }
}
