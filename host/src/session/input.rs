//! A person's mouse and keyboard, as the inspector sends them.

use serde::{Deserialize, Serialize};

const MOST_EVENTS: usize = 1_000;
/// The longest that can be concealed.
const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_KEY_BYTES: usize = 40;

#[derive(Serialize, Deserialize)]
pub struct Input {
    events: Vec<Event>,
}

/// Places are in CSS pixels of the viewport.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Event {
    Move {
        x: f64,
        y: f64,
    },
    Down(Press),
    Up(Press),
    Wheel {
        x: f64,
        y: f64,
        dx: f64,
        dy: f64,
    },
    Keydown {
        key: String,
    },
    Keyup {
        key: String,
    },
    Text {
        text: String,
    },
    Dialog {
        accept: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
struct Press {
    x: f64,
    y: f64,
    #[serde(default)]
    button: Button,
    #[serde(default = "one")]
    clicks: u16,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

fn one() -> u16 {
    1
}

impl Input {
    pub(super) fn check(&self) -> Result<(), String> {
        if self.events.len() > MOST_EVENTS {
            return Err(format!("Send at most {MOST_EVENTS} events at a time."));
        }
        self.events.iter().try_for_each(|event| match event {
            Event::Text { text } | Event::Dialog { text: Some(text), .. }
                if text.len() > MAX_TEXT_BYTES =>
            {
                Err("A text is at most 16 KiB. Paste it in parts.".into())
            }
            Event::Keydown { key } | Event::Keyup { key }
                if !(1..=MAX_KEY_BYTES).contains(&key.len()) =>
            {
                Err("`key` must be one character, or a name such as Enter.".into())
            }
            _ => Ok(()),
        })
    }
}
