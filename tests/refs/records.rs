//! A page of records that the test redraws between two calls, with no call of its own.

use std::cell::Cell;
use std::sync::{Arc, Condvar, Mutex};

use crate::support::*;

type Steps = Arc<(Mutex<Vec<String>>, Condvar)>;

pub struct Records {
    pub site: Site,
    steps: Steps,
    age: Cell<u32>,
}

impl Records {
    pub fn open(proxy: &mut Proxy) -> Self {
        let script = std::fs::read_to_string(repository("tests/pages/records/records.js")).unwrap();
        let steps = Steps::default();
        let shared = steps.clone();
        let site = Site::new(move |request| {
            let (steps, added) = &*shared;
            let steps = steps.lock().unwrap();
            match request.path.strip_prefix("/step/").map(|it| it.parse::<usize>().unwrap()) {
                Some(step) => {
                    let steps = added.wait_while(steps, |it| it.len() <= step).unwrap();
                    Response::new(200, "application/json", steps[step].as_str())
                }
                None => Response::html(format!(
                    "<h1>Records</h1><main data-step={}></main><script>{script}</script>",
                    steps.len()
                )),
            }
        });
        proxy.navigate(&site.url("/"));
        Self { site, steps, age: Cell::new(1) }
    }

    /// From the next drawing on, each record says that it is a second older.
    pub fn grow_older(&self) {
        self.age.update(|age| age + 1);
    }

    /// Has the page draw these records, as id and name, and waits until it has.
    pub fn draw<T: AsRef<str>>(&self, layout: &str, nodes: &str, records: &[(T, T)]) {
        let records: Vec<_> =
            records.iter().map(|(id, name)| [id.as_ref(), name.as_ref()]).collect();
        let mut steps = self.steps.0.lock().unwrap();
        let age = self.age.get();
        let step = json!({ "layout": layout, "nodes": nodes, "records": records, "age": age });
        steps.push(step.to_string());
        let next = format!("/step/{}", steps.len());
        drop(steps);
        self.steps.1.notify_all();
        eventually("the page to draw", || (self.site.hits(&next) > 0).then_some(()));
    }

    /// Draws new records, and gives the ref of each one's control as the agent sees it.
    pub fn show<T: AsRef<str>>(
        &self,
        proxy: &mut Proxy,
        layout: &str,
        records: &[(T, T)],
    ) -> Vec<String> {
        self.draw(layout, "replaced", records);
        let text = proxy.ok("browser_snapshot", json!({})).text;
        let controls =
            text.lines().filter(|it| it.contains("button \"Delete\"") || it.contains("checkbox"));
        let refs =
            controls.filter_map(|it| Some(it.split_once("[ref=")?.1.split_once(']')?.0.to_owned()));
        let refs: Vec<String> = refs.collect();
        assert_eq!(refs.len(), records.len(), "{text}");
        refs
    }

    /// The reply to a click, and the id of the record that it pressed, if any.
    pub fn click(&self, proxy: &mut Proxy, target: &str) -> (Reply, Option<String>) {
        let pressed = || -> Vec<String> {
            let requests = self.site.requests();
            requests
                .iter()
                .filter_map(|it| Some(it.path.strip_prefix("/pressed/")?.into()))
                .collect()
        };
        let before = pressed().len();
        let reply = proxy.call("browser_click", json!({ "target": target }));
        let mut new = pressed().split_off(before);
        assert_eq!(new.len(), usize::from(!reply.is_error), "{}", reply.text);
        (reply, new.pop())
    }
}
