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
pub(crate) fn is_field(role: &str) -> bool {
    matches!(
        role,
        "textbox"
            | "searchbox"
            | "combobox"
            | "listbox"
            | "spinbutton"
            | "slider"
            | "checkbox"
            | "radio"
            | "switch"
    )
}

/// One of a series of records.
pub(crate) fn is_row(role: &str) -> bool {
    matches!(role, "row" | "listitem" | "article" | "treeitem")
}
