use super::records::Records;
use crate::support::*;

const ALICE: (&str, &str) = ("a", "Alice");
const BOB: (&str, &str) = ("b", "Bob");

#[test]
fn a_stale_ref_presses_its_own_row_or_none() {
    let home = Home::new();
    let proxy = &mut home.proxy();
    let page = Records::open(proxy);

    for (layout, nodes) in [("table", "replaced"), ("list", "reused"), ("cards", "reused")] {
        let refs = page.show(proxy, layout, &[ALICE, BOB]);
        page.draw(layout, nodes, &[BOB, ALICE]);
        let (reply, pressed) = page.click(proxy, &refs[0]);
        assert_eq!(pressed.as_deref(), Some("a"), "{}", reply.text);
        reply.has(&format!("Healed stale ref {}", refs[0]));

        let refs = page.show(proxy, layout, &[ALICE]);
        page.draw(layout, nodes, &[BOB]);
        let (reply, pressed) = page.click(proxy, &refs[0]);
        assert_eq!(pressed, None);
        let candidate = reply.has("Nothing was done.").has("Bob").ref_of(if layout == "list" {
            "checkbox"
        } else {
            "button"
        });
        assert_eq!(page.click(proxy, &candidate).1.as_deref(), Some("b"));
    }

    let refs = page.show(proxy, "table", &[ALICE, BOB]);
    page.draw("table", "keyed", &[BOB, ALICE]);
    page.click(proxy, &refs[0]).0.lacks("Healed").lacks("Nothing was done");
    assert_eq!(page.click(proxy, "button \"Delete\" in row \"Bob\"").1.as_deref(), Some("b"));
    page.click(proxy, "Delete").0.has("2 elements are").has("in row \"Alice\"");

    let twins = [ALICE, ("a2", "Alice")];
    let refs = page.show(proxy, "table", &twins);
    page.draw("table", "replaced", &twins);
    page.click(proxy, &refs[0]).0.has("looks the same as another");

    let refs = page.show(proxy, "table", &[ALICE]);
    proxy.navigate(&page.site.url("/"));
    page.draw("table", "replaced", &[ALICE]);
    page.click(proxy, &refs[0]).0.has("on an earlier page");
}

#[test]
fn generated_re_renders_press_no_wrong_record() {
    let home = Home::new();
    let proxy = &mut home.proxy();
    let page = Records::open(proxy);
    let mut state = 7u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    let (mut identifiable, mut found) = (0, 0);
    for round in 0..45 {
        let (layout, nodes) =
            (["table", "list", "cards"][round % 3], ["keyed", "reused", "replaced"][round / 3 % 3]);
        let name = |it: usize| format!("Order {}", 100 * round + it);
        let mut records: Vec<_> = (0..=below(3)).map(|it| (format!("r{it}"), name(it))).collect();
        let refs = page.show(proxy, layout, &records);
        let wanted = below(records.len());
        let (id, text) = records[wanted].clone();

        let at = below(records.len());
        match round / 9 {
            0 => records.rotate_left(1),
            1 => _ = records.remove(at),
            2 => records.insert(0, ("twin".into(), records[at].1.clone())),
            3 => records.insert(0, ("near".into(), records[at].1.clone() + "0")),
            _ => records[at] = ("near".into(), records[at].1.clone() + " (copy)"),
        }
        // An age that has not been seen to tick may be what tells records apart, so it can refuse.
        let is_older = round % 2 == 1;
        if is_older {
            page.grow_older();
        }
        page.draw(layout, nodes, &records);
        let (reply, pressed) = page.click(proxy, &refs[wanted]);
        assert!(pressed.as_ref().is_none_or(|it| *it == id), "round {round}: {}", reply.text);
        if !is_older && records.iter().filter(|it| it.1 == text).count() == 1 {
            identifiable += 1;
            found += usize::from(pressed.is_some());
        }
    }
    println!("45 re-renders, 0 wrong, {found} of {identifiable} identifiable records pressed");
    assert!(found * 100 >= identifiable * 95);
}

#[test]
fn forms_drags_and_timeouts() {
    let form = "<form oninput='if (event.target.name == `city`) street.outerHTML = street.outerHTML'>
        <label>City <input name=city></label> <label>Street <input name=street></label></form>
        <div id=tools><select aria-label=Size><option>S<option>L</select>
        <button draggable=true>Box</button> <button ondragover='return false' ondrop='document.title = `dropped`'>Shelf</button></div>
        <button onclick='tools.innerHTML = tools.innerHTML'>Redraw</button> <button disabled>Locked</button>";
    let site = Site::pages(&[("/", form)]);
    let home = Home::new();
    let mut proxy = home.proxy_with(&["--timeout-action", "3000"]);
    let page = proxy.navigate(&site.url("/"));

    let fields = [("textbox \"City\"", "Oslo"), ("textbox \"Street\"", "Storgata")];
    let fields = fields.map(|(it, value)| json!({ "target": page.ref_of(it), "value": value }));
    proxy.ok("browser_fill_form", json!({ "fields": fields })).has("Oslo").has("Storgata");
    proxy.ok("browser_type", json!({ "target": "city", "text": "Bergen" })).has("Bergen");

    // The agent has had the reply to the redrawing, so there is nothing more to tell it.
    proxy.click("Redraw");
    proxy.ok("browser_hover", json!({ "target": page.ref_of("button \"Box\"") })).lacks("Healed");
    let choice = json!({ "target": page.ref_of("combobox"), "values": ["L"] });
    proxy.ok("browser_select_option", choice).has(": L").lacks("Healed");
    let drag = json!({ "startTarget": page.ref_of("button \"Box\""), "endTarget": page.ref_of("button \"Shelf\"") });
    proxy.ok("browser_drag", drag).has("dropped");

    proxy
        .fails("browser_click", json!({ "target": "Locked" }))
        .has("Nothing was done.")
        .has("is disabled");
    let code = "(page) => page.getByText('Locked').click({ timeout: 1000 })";
    let timed_out = proxy.fails("browser_run_code_unsafe", json!({ "code": code }));
    timed_out.has("Timeout").lacks("Call log").lacks("\u{1b}");
}
