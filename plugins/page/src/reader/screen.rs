//! Makes one screen of those of the frames.

use std::collections::BTreeMap;

use pwproxy_sdk::parts::{Restyled, Screen, Scrolled};

use crate::refs::{Document, Frame};

/// With our numbers in place of the reader's ids.
pub fn with_refs(screen: Screen, frame: &Frame) -> Screen {
    let numbers = |ids: Vec<u64>| ids.into_iter().filter_map(|id| frame.number(id)).collect();
    let restyled = |it: Restyled| Some(Restyled { id: frame.number(it.id)?, ..it });
    Screen {
        in_view: numbers(screen.in_view),
        covered: numbers(screen.covered),
        scrolled: screen
            .scrolled
            .map(|it| Scrolled { pane: it.pane.and_then(|id| frame.number(id)), ..it }),
        restyled: screen.restyled.into_iter().filter_map(restyled).collect(),
        ..screen
    }
}

/// What a frame shows is on the screen only as far as the frame is.
pub fn merge(screens: &mut BTreeMap<u32, Screen>, document: &Document, number: u32) -> Screen {
    let mut screen = screens.remove(&number).unwrap_or_default();
    let Some(frame) = document.frames.get(&number) else { return screen };
    for child in &frame.children {
        let Some((inner, owner)) = child.frame.zip(frame.number(child.id)) else { continue };
        let mut inner = merge(screens, document, inner);
        if screen.covered.contains(&owner) {
            inner.covered.clone_from(&inner.in_view);
        }
        if screen.in_view.contains(&owner) {
            screen.in_view.append(&mut inner.in_view);
            screen.covered.append(&mut inner.covered);
            screen.restyled.append(&mut inner.restyled);
            screen.passed.append(&mut inner.passed);
        }
        let scrolled = inner.scrolled.map(|it| Scrolled { pane: it.pane.or(Some(owner)), ..it });
        screen.scrolled = screen.scrolled.or(scrolled);
    }
    screen
}
