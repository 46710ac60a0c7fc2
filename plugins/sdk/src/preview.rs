//! What a call would act on, before it runs: however its target is named, and also through Enter.
//!
//! ```
//! # use pwproxy_sdk::{Call, Next, Reply, Result, preview::Preview};
//! fn handle(call: Call, next: &mut dyn Next) -> Result<Reply> {
//!     let preview = Preview::of(&call, next)?;
//!     if !preview.is_complete || preview.elements.iter().any(|it| it.name == "Delete") {
//!         return Ok(Reply::error("Not here."));
//!     }
//!     preview.bind(&call);
//!     Ok(next.run(&call))
//! }
//! ```

use serde::{Deserialize, Serialize};

use crate::parts::Part;
use crate::{Call, Next, Result, hints, json};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preview {
    /// False if the call could press more than these: it runs a script, say, or the page cannot be read.
    pub is_complete: bool,
    /// The page's address.
    pub page: String,
    pub elements: Vec<Element>,
}

/// All its texts but `role` and `mark` come from the page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Element {
    /// `form` for a form that would be submitted. Its button is listed too.
    pub role: String,
    pub name: String,
    /// What it shows, which a label may differ from. Never what a field holds.
    pub text: String,
    /// What it is about: the text of its row, card or dialog.
    pub subject: String,
    /// A link's address, or a form's method and address.
    pub address: String,
    /// What stands around it, the innermost first. Headings above it have no role.
    pub within: Vec<Around>,
    /// Stands for this very node, with this name and address.
    pub mark: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Around {
    pub role: String,
    /// Its name, and its first texts.
    pub texts: Vec<String>,
}

impl Part for Preview {
    const NAME: &'static str = "preview@1";
}

impl Preview {
    /// Asks `page`, which needs `call:browser_snapshot`. A call whose target is no good has no
    /// elements, and says what is wrong when it is run bound.
    pub fn of(call: &Call, next: &mut dyn Next) -> Result<Self> {
        let question = call.derive("browser_snapshot", &json!({}))?;
        let asked = json!({ "tool": call.tool(), "arguments": call.arguments() });
        question.set_hint(hints::PREVIEW, &asked.to_string());
        call.hint(hints::FRESH_TARGETS).inspect(|it| question.set_hint(hints::FRESH_TARGETS, it));
        // Without that part nobody further in has understood, and so nobody would honour a binding.
        Ok(next.run(&question).get().unwrap_or_default())
    }

    /// The answer for a call that cannot run as it is.
    pub fn of_nothing() -> crate::Reply {
        let reply = crate::Reply::new("");
        reply.set_part(
            Self::NAME,
            &json!(Self { is_complete: true, ..Self::default() }).to_string(),
        );
        reply
    }

    /// Has the call refused, at the instant of its input, if it would act on anything else.
    pub fn bind(&self, call: &Call) {
        let outer: Option<Vec<String>> =
            call.hint(hints::BOUND).map(|it| serde_json::from_str(&it).unwrap_or_default());
        let marks = self.elements.iter().map(|element| &element.mark);
        let marks: Vec<_> =
            marks.filter(|mark| outer.as_ref().is_none_or(|it| it.contains(mark))).collect();
        call.set_hint(hints::BOUND, &json!(marks).to_string());
    }
}
