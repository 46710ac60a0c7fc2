//! Learns where a call's typed values are going, before it runs: afterwards the form may be gone.

use pwproxy_sdk::browser::{FieldQuery, Fields, TargetField};
use pwproxy_sdk::{Call, Result, Value};

use crate::by_name;
use crate::field_lookup::FieldLookup;
use crate::passwords::Passwords;

#[derive(Default)]
pub struct Typing {
    /// Pointers to the values that may be stored.
    pub public: Vec<String>,
    /// What is typed into a password field, or into one whose type is unknown.
    pub hidden: Vec<String>,
    /// What a password field may come to hold, one key at a time.
    pub key_by_key: Vec<String>,
    /// The arguments with secrets in place of their names, if they name any.
    pub revealed: Option<Value>,
    pub refusal: Option<String>,
}

struct TypedValue<'c> {
    pointer: String,
    text: &'c str,
    place: Place<'c>,
}

enum Place<'c> {
    Element(&'c str),
    Focus,
    /// A checkbox, a radio button or a list of options, which is set and not typed into.
    Choice,
    /// A dialog's prompt, which may well ask for a password.
    Unknown,
}

impl Typing {
    pub fn examine(lookup: &mut FieldLookup) -> Result<Self> {
        let call = lookup.call;
        let values = values_in(call);
        let mut typing = Self::default();
        let queries: Vec<_> = values.iter().filter_map(TypedValue::query).collect();
        let asks =
            values.iter().any(|typed| matches!(typed.place, Place::Element(_) | Place::Focus));
        let fields = if asks { lookup.fields(&queries)? } else { Fields::default() };
        let mut answers = fields.targets.iter();

        for typed in values {
            let field = typed.query().and_then(|_| answers.next()?.as_ref());
            if by_name::is_used(typed.text) {
                if let Some(text) = typing.reveal(call, &typed, field, lookup.passwords) {
                    typing.note_keys(&text, &fields, lookup);
                }
                continue;
            }
            let is_public = match typed.place {
                Place::Element(_) => field.is_some_and(|field| !field.password),
                Place::Focus => fields.complete && !fields.focus_on_password,
                Place::Choice => true,
                Place::Unknown => false,
            };
            let is_password = match typed.place {
                Place::Focus => fields.focus_on_password,
                _ => field.is_some_and(|field| field.password),
            };
            if is_password && typed.pointer.ends_with("/key") {
                let key = typed.text.strip_prefix("Shift+");
                typing.note_keys(
                    &key.map_or(typed.text.into(), str::to_uppercase),
                    &fields,
                    lookup,
                );
            } else if is_password {
                lookup.add_typed(typed.text)?;
                typing.note_keys(typed.text, &fields, lookup);
            }
            if is_public {
                typing.public.push(typed.pointer);
            } else {
                typing.hidden.push(typed.text.into());
            }
        }
        Ok(typing)
    }

    fn note_keys(&mut self, text: &str, fields: &Fields, lookup: &mut FieldLookup) {
        let call = lookup.call;
        if call.tool() == "browser_fill_form"
            || call.tool() == "browser_type"
                && call.arguments()["slowly"] != true
                && call.arguments()["caret"] != true
        {
            return;
        }
        lookup.passwords.add_beginnings(text);
        // Keys add to what a field holds.
        let held = fields.filled.iter().filter_map(|field| field.password.as_ref());
        let held = held.map(|password| &*password.value).filter(|value| !value.is_empty());
        self.key_by_key.extend(held.chain([""]).map(|value| format!("{value}{text}")));
    }

    /// Gives the text to type, unless the call is refused.
    fn reveal(
        &mut self,
        call: &Call,
        typed: &TypedValue,
        field: Option<&TargetField>,
        passwords: &mut Passwords,
    ) -> Option<String> {
        if by_name::is_only_a_name(typed.text) {
            self.public.push(typed.pointer.clone());
        }
        match by_name::expand(typed.text, field.map(|field| &*field.origin)) {
            Err(reason) => {
                self.refusal.get_or_insert(format!("Nothing was typed. {reason}"));
                None
            }
            Ok(text) => {
                passwords.add(&text);
                let arguments = self.revealed.get_or_insert_with(|| call.arguments().clone());
                if let Some(value) = arguments.pointer_mut(&typed.pointer) {
                    *value = text.as_str().into();
                }
                self.hidden.push(text.clone());
                Some(text)
            }
        }
    }
}

impl TypedValue<'_> {
    fn query(&self) -> Option<FieldQuery> {
        let Place::Element(target) = self.place else { return None };
        Some(FieldQuery { target: target.into(), secret: by_name::is_used(self.text) })
    }
}

fn values_in(call: &Call) -> Vec<TypedValue<'_>> {
    let typed = |pointer: String| {
        let (parent, member) = pointer.rsplit_once('/')?;
        let holder = call.arguments().pointer(parent)?;
        let place = match (holder["target"].as_str(), holder["type"].as_str()) {
            (Some(_), Some("checkbox" | "radio" | "combobox")) if member == "value" => {
                Place::Choice
            }
            (Some(target), _) if !target.is_empty() => Place::Element(target),
            _ if member == "key"
                || holder["caret"] == true
                || call.tool() == "browser_press_sequentially" =>
            {
                Place::Focus
            }
            _ => Place::Unknown,
        };
        Some(TypedValue { text: holder[member].as_str()?, pointer, place })
    };
    tool_arguments::typed_values(call.tool(), call.arguments())
        .into_iter()
        .filter_map(typed)
        .collect()
}
