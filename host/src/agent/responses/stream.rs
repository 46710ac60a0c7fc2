//! A response's events, as server-sent events.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;

use crate::text;

/// Gateways cut a stream that is silent for long, as it is while the model thinks.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

/// `azd` gives up at a line of 1 MiB.
const LONGEST_FOR_FOUNDRY: usize = (1 << 20) - 1_024;

/// Shorter texts are never cut, so ids and types stay whole.
const SHORTEST_CUT: usize = 256;

pub fn stream(events: UnboundedReceiver<Value>, is_for_foundry: bool) -> Body {
    Body::from_stream(futures::stream::unfold(events, move |mut events| async move {
        let text = match tokio::time::timeout(KEEP_ALIVE, events.recv()).await {
            Ok(event) => {
                let mut event = event?;
                if is_for_foundry {
                    shorten(&mut event);
                }
                format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default())
            }
            Err(_) => ": working\n\n".into(),
        };
        Some((Ok::<_, Infallible>(text), events))
    }))
}

/// The last event repeats every item. Its screenshots go first, from the oldest, and then the ends
/// of its longest texts.
fn shorten(event: &mut Value) {
    let excess = |event: &Value| event.to_string().len().saturating_sub(LONGEST_FOR_FOUNDRY);
    let mut over = excess(event);
    let items = match event.get("item") {
        Some(_) => std::slice::from_mut(&mut event["item"]),
        None => match event.pointer_mut("/response/output") {
            Some(Value::Array(items)) => items.as_mut_slice(),
            _ => &mut [],
        },
    };
    for image in items.iter_mut().filter_map(|item| item.get_mut("result")) {
        if over > 0 {
            over = over.saturating_sub(image.take().as_str().map_or(0, str::len));
        }
    }
    let mut longest = LONGEST_FOR_FOUNDRY / 2;
    while excess(event) > 0 && longest >= SHORTEST_CUT {
        cut_texts(event, longest);
        longest /= 2;
    }
}

fn cut_texts(value: &mut Value, longest: usize) {
    match value {
        Value::String(text) => *text = text::clip(text, longest).into(),
        Value::Array(items) => items.iter_mut().for_each(|item| cut_texts(item, longest)),
        Value::Object(fields) => {
            // Half a picture is of no use.
            let texts = fields.iter_mut().filter(|(name, _)| *name != "result");
            texts.for_each(|(_, field)| cut_texts(field, longest));
        }
        _ => {}
    }
}
