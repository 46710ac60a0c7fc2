//! A request, checked.

use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use super::{Caller, Container, Error, Message};
use crate::chain::JsonObject;

/// Ignoring these would do something other than what was asked.
const UNSUPPORTED: [(&str, &str); 3] = [
    (
        "previous_response_id",
        "responses are not stored. Use `conversation`, or send the earlier messages in `input`.",
    ),
    ("background", "a task ends when its client goes. Use `stream`."),
    ("tools", "the agent has its own."),
];

/// Numbers that go to the model.
const SAMPLING: [&str; 3] = ["temperature", "top_p", "max_output_tokens"];

const LONGEST_CONVERSATION_ID: usize = 256;

pub struct Request {
    pub is_streamed: bool,
    /// The `instructions`, and the system and developer messages.
    pub instructions: Vec<String>,
    pub messages: Vec<Message>,
    pub sampling: JsonObject,
    pub conversation: Option<String>,
    /// Whether it may be added to its conversation.
    pub may_be_kept: bool,
    pub caller: Caller,
    /// The fields that the response repeats.
    pub(super) echoed: JsonObject,
}

impl Request {
    /// A task from the command line.
    pub fn of_task(task: &str) -> Result<Self, Error> {
        Self::read(&json!({ "input": task }), &HeaderMap::new(), &Container::default())
    }

    pub fn read(body: &Value, headers: &HeaderMap, container: &Container) -> Result<Self, Error> {
        if !body.is_object() {
            return Err(Error::new(StatusCode::BAD_REQUEST, "The body must be a JSON object."));
        }
        for (name, reason) in UNSUPPORTED {
            if ![Value::Null, json!(false), json!([]), json!("")].contains(&body[name]) {
                return Err(Error::invalid(name, &format!("is not supported: {reason}")));
            }
        }
        let optional = |name: &str, fits: fn(&Value) -> bool, kind: &str| match &body[name] {
            Value::Null => Ok(None),
            value if fits(value) => Ok(Some(value)),
            _ => Err(Error::invalid(name, &format!("must be {kind}."))),
        };
        let instructions = optional("instructions", Value::is_string, "a string")?;
        let metadata = optional("metadata", Value::is_object, "an object")?;
        let mut request = Self {
            is_streamed: optional("stream", Value::is_boolean, "true or false")?
                == Some(&json!(true)),
            instructions: Vec::from_iter(instructions.and_then(Value::as_str).map(String::from)),
            messages: Vec::new(),
            sampling: JsonObject::new(),
            conversation: conversation_id(&body["conversation"])?,
            may_be_kept: body["store"] != false,
            caller: Caller::read(headers, body, container)?,
            echoed: JsonObject::from_iter([
                ("instructions".into(), json!(instructions)),
                ("metadata".into(), metadata.cloned().unwrap_or(json!({}))),
            ]),
        };
        if let Some(id) = &request.conversation {
            request.echoed.insert("conversation".into(), json!({ "id": id }));
            request.echoed.insert("store".into(), json!(request.may_be_kept));
        }
        for name in SAMPLING {
            let number = optional(name, Value::is_number, "a number")?;
            request.sampling.extend(number.map(|number| (name.into(), number.clone())));
            request.echoed.insert(name.into(), json!(number));
        }
        for message in messages_in(&body["input"])?.into_iter().flatten() {
            match message.is_instruction() {
                true => request.instructions.push(message.text),
                false => request.messages.push(message),
            }
        }
        match request.messages.iter().any(|message| message.role == "user") {
            true => Ok(request),
            false => Err(Error::invalid("input", "is empty. Say what to do, as the user.")),
        }
    }
}

fn messages_in(input: &Value) -> Result<Vec<Option<Message>>, Error> {
    let read = |(index, item)| Message::read(item, &format!("input[{index}]"));
    // Foundry's guides also show the list wrapped in an object.
    match input.get("messages").unwrap_or(input) {
        Value::String(task) => Ok(vec![Message::new("user", task)]),
        Value::Array(items) => items.iter().enumerate().map(read).collect(),
        Value::Null => Err(Error::invalid("input", "is missing. It holds the task.")),
        _ => Err(Error::invalid("input", "must be a string or a list of messages.")),
    }
}

fn conversation_id(given: &Value) -> Result<Option<String>, Error> {
    match given.get("id").unwrap_or(given) {
        Value::Null => Ok(None),
        Value::String(id) if id.len() <= LONGEST_CONVERSATION_ID => {
            Ok(Some(id.clone()).filter(|id| !id.is_empty()))
        }
        _ => {
            let form =
                format!("an id of at most {LONGEST_CONVERSATION_ID} bytes, or {{\"id\": …}}");
            Err(Error::invalid("conversation", &format!("must be {form}.")))
        }
    }
}
