//! What ARIA roles are for.

/// Something to press, choose or fill in.
pub(crate) fn is_widget(role: &str) -> bool {
    is_field(role)
        || matches!(
            role,
            "button"
                | "link"
                | "tab"
                | "option"
                | "treeitem"
                | "menuitem"
                | "menuitemcheckbox"
                | "menuitemradio"
        )
}

/// A widget that holds a value.
pub fn is_field(role: &str) -> bool {
    is_typed_into(role) || is_tick(role) || matches!(role, "listbox" | "slider")
}

/// The roles of the fields that may hold typed text.
pub const TYPED_INTO: [&str; 4] = ["textbox", "searchbox", "combobox", "spinbutton"];

pub fn is_typed_into(role: &str) -> bool {
    TYPED_INTO.contains(&role)
}

/// A field that is on or off.
pub fn is_tick(role: &str) -> bool {
    matches!(role, "checkbox" | "radio" | "switch")
}

/// One of a series of records.
pub(crate) fn is_row(role: &str) -> bool {
    matches!(role, "row" | "listitem" | "article" | "treeitem")
}

/// A container that is worth a line even without a name.
pub(crate) fn is_region(role: &str) -> bool {
    let is_landmark =
        matches!(role, "main" | "banner" | "navigation" | "complementary" | "contentinfo");
    let is_message =
        matches!(role, "dialog" | "alertdialog" | "alert" | "status" | "tooltip" | "log");
    let is_composite =
        matches!(role, "table" | "grid" | "treegrid" | "tree" | "menu" | "menubar" | "tablist");
    is_landmark
        || is_message
        || is_composite
        || is_picture(role)
        || matches!(role, "iframe" | "progressbar" | "meter")
}

/// What it shows is not text.
pub fn is_picture(role: &str) -> bool {
    matches!(role, "canvas" | "embed" | "video" | "audio")
}

pub(crate) fn is_region_if_named(role: &str) -> bool {
    matches!(
        role,
        "region"
            | "group"
            | "form"
            | "search"
            | "list"
            | "figure"
            | "toolbar"
            | "tabpanel"
            | "radiogroup"
            | "feed"
    )
}

/// Markup within a sentence.
pub(crate) fn is_inline(role: &str) -> bool {
    matches!(
        role,
        "code"
            | "strong"
            | "emphasis"
            | "subscript"
            | "superscript"
            | "mark"
            | "time"
            | "insertion"
            | "deletion"
    )
}

/// A container whose children make one sentence.
pub(crate) fn is_prose(role: &str) -> bool {
    is_inline(role) || matches!(role, "paragraph" | "caption" | "term")
}
