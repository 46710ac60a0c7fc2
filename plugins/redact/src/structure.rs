//! Tells a value that is spelled like the frame of a snapshot: its roles, states and refs.

const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell \
    checkbox code columnheader combobox complementary contentinfo definition deletion dialog \
    directory document emphasis feed figure form generic grid gridcell group heading iframe img \
    insertion link list listbox listitem log main mark marquee math menu menubar menuitem \
    menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation \
    progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator \
    slider spinbutton status strong subscript superscript switch tab table tablist tabpanel term \
    text textbox time timer toolbar tooltip tree treegrid treeitem";

const STATES: &str = "active box checked cursor disabled expanded false invalid level mixed \
    placeholder pointer pressed ref selected true url";

/// What stands between them in a line such as `- heading "A" [level=2] [ref=e1]:`.
const PUNCTUATION: [char; 9] = [' ', '-', '[', ']', '=', ':', '"', '\'', '/'];

pub fn could_mask(value: &str) -> bool {
    let opens_a_name = ROLES.split(' ').any(|role| value.contains(&format!("{role} \"")));
    // The frame has a hyphen only before a space, while passwords often have one between words.
    let joins_words = value.match_indices('-').any(|(at, _)| !value[at..].starts_with("- "));
    opens_a_name || value.contains("[ref") || !joins_words && value.split(PUNCTUATION).all(is_piece)
}

/// A match may start or end in the middle of a word.
fn is_piece(word: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_ref = word.split_once('e').is_some_and(|(frame, element)| {
        is_number(frame.strip_prefix('f').unwrap_or(frame)) && is_number(element)
    });
    ROLES.contains(word) || STATES.contains(word) || is_ref || word.len() <= 2 && is_number(word)
}
