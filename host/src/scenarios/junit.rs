//! The results of a run as JUnit XML.

use std::path::PathBuf;
use std::time::Duration;

pub struct Case {
    pub name: String,
    /// Its file, or its name if it is a saved one.
    pub source: String,
    pub time: Duration,
    pub verdict: Verdict,
}

pub enum Verdict {
    Passed,
    Diverged {
        message: String,
        details: String,
        /// In the scenario's file, if it has one.
        line: Option<usize>,
        screenshot: Option<PathBuf>,
    },
    /// It could not be run.
    Error(String),
}

pub fn report(cases: &[Case]) -> String {
    let count = |is: fn(&Verdict) -> bool| cases.iter().filter(|case| is(&case.verdict)).count();
    let totals = format!(
        r#"name="pwproxy" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        cases.len(),
        count(|verdict| matches!(verdict, Verdict::Diverged { .. })),
        count(|verdict| matches!(verdict, Verdict::Error(_))),
        cases.iter().map(|case| case.time).sum::<Duration>().as_secs_f64(),
    );
    let cases: String = cases.iter().map(test_case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn test_case(case: &Case) -> String {
    let start = format!(
        r#"    <testcase name="{}" classname="{}" time="{:.3}""#,
        escape(&case.name),
        escape(&case.source),
        case.time.as_secs_f64()
    );
    let (tag, message, details, line, screenshot) = match &case.verdict {
        Verdict::Passed => return start + "/>\n",
        Verdict::Diverged { message, details, line, screenshot } => {
            ("failure", message, details, *line, screenshot.as_ref())
        }
        Verdict::Error(problem) => ("error", problem, problem, None, None),
    };
    let (message, details) = (escape(message.lines().next().unwrap_or_default()), escape(details));
    let mut xml = start;
    xml.extend(line.map(|line| format!(r#" file="{}" line="{line}""#, escape(&case.source))));
    xml += &format!(">\n      <{tag} message=\"{message}\">{details}</{tag}>\n");
    // The form in which Jenkins and GitLab look for attachments.
    xml.extend(screenshot.map(|path| {
        format!(
            "      <system-out>[[ATTACHMENT|{}]]</system-out>\n",
            escape(&path.to_string_lossy())
        )
    }));
    xml + "    </testcase>\n"
}

fn escape(text: &str) -> String {
    let mut xml = String::new();
    for char in text.chars() {
        match char {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '"' => xml.push_str("&quot;"),
            '\n' | '\t' => xml.push(char),
            // XML cannot hold these, even as references.
            ..' ' | '\u{fffe}' | '\u{ffff}' => xml.push('\u{fffd}'),
            _ => xml.push(char),
        }
    }
    xml
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_end_an_element_or_an_attribute() {
        assert_eq!(super::escape("]]></a>\"&\u{1b}é"), "]]&gt;&lt;/a&gt;&quot;&amp;\u{fffd}é");
    }
}
