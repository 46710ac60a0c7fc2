//! The numbers that a client's sessions share out. They need no grant.

use super::*;

const ACTS: &str = "ten = [{ take = [10, 1] }]
    high = [{ take = [1, 500] }]
    whose = [{ holder = 10 }, { holder = 11 }, { holder = 21 }]";

#[test]
fn no_two_sessions_of_a_client_get_the_same_and_each_plugin_counts_for_itself() {
    let other = hostile("", "other = [{ take = [10, 1] }]").replace("'hostile'", "'other'");
    let home = Home::new().with_pipeline(&(hostile("", ACTS) + &other));
    let mut proxy = home.scripted();
    let sessions = ["1", "11"].map(|first| {
        let session = proxy.ok("create_new_session", json!({})).field("session_id");
        assert_eq!(provoke(&mut proxy, "ten").field("first"), first);
        session
    });
    let holders = provoke(&mut proxy, "whose");
    for (number, session) in ["10", "11"].into_iter().zip(sessions) {
        assert!(holders.field(number).starts_with(&session), "{}", holders.text);
    }
    assert_eq!(holders.field("21"), "nobody");

    assert_eq!(provoke(&mut proxy, "high").field("first"), "500");
    assert_eq!(provoke(&mut proxy, "ten").field("first"), "501");
    assert_eq!(provoke(&mut proxy, "other").field("first"), "1");
    assert_eq!(provoke(&mut home.scripted(), "ten").field("first"), "1");
}
