//! A project's `.env`, whose values show in the error about a setting that takes a number.

use crate::support::*;

#[test]
fn quotes_comments_and_long_values_are_read_as_other_programs_read_them() {
    let home = Home::new();
    for (written, value) in [
        ("two words\t# a comment", "two words"),
        ("a#b", "a#b"),
        ("\"pa$$ #word\" # a comment", "pa$$ #word"),
        ("'\"$5\"'", "\"$5\""),
        (r#""say \"hi\"""#, "say \"hi\""),
        ("\"first\r\nsecond\"", "first\nsecond"),
        ("\"never closed\nOTHER=\"x\"", "never closed"),
    ] {
        home.write(".env", format!("KEY='a\nb'\nPWPROXY_MAX_SESSIONS = {written}\n"));
        assert_has(&home.fails(&["stats"]), &format!(".env:3: PWPROXY_MAX_SESSIONS is {value:?}"));
    }
    for harmless in
        ["PWPROXY_MAX_SESSIONS= # not set yet\n", "NOTE=\"Try\nPWPROXY_MAX_SESSIONS=many\n\"\n"]
    {
        home.write(".env", harmless);
        home.ok(&["stats"]);
    }
}
