//! A list that a seeded random process changes and draws again, as frameworks do.

use std::collections::BTreeMap;
use std::fmt::Write;

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 += 1;
        (xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) % limit as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// The role of a list, and one record of it. Braces name a node; `{it}` is the control to act on.
const LAYOUTS: [(&str, &str); 6] = [
    (
        "table",
        "- row {row}:\n  - cell \"NAME\" {a}\n  - cell \"NOTE\" {b}\n  - cell \"AGE\" {c}\n  - cell {d}:\n    - button \"Delete\" {it}",
    ),
    ("list", "- listitem {row}:\n  - generic {a}: NAME NOTE\n  - text: AGE\n  - checkbox {it}"),
    (
        "generic",
        "- generic {row}:\n  - generic {a}:\n    - heading \"NAME\" {b}\n    - paragraph {c}: NOTE\n  - generic {d}:\n    - text: AGE\n    - button \"Delete\" {it}",
    ),
    (
        "generic",
        "- generic {row}:\n  - link \"NAME\" {a}\n  - text: NOTE\n  - button \"Delete\" {it}",
    ),
    ("generic", "- text: NAME NOTE\n- button \"Delete\" {it}"),
    (
        "table",
        "- row {row}:\n  - textbox {a}: NAME\n  - textbox {b}: NOTE\n  - button \"Delete\" {it}",
    ),
];

const NAMES: [&str; 8] =
    ["Alice", "Bob", "Order 1001", "Order 1002", "walk dog", "report.pdf", "张伟", "10.0.0.1"];
const NOTES: [&str; 5] = ["Admin", "Guest", "$10.00", "2024-01-05", "Pending"];

#[derive(Clone)]
pub struct Record {
    /// What only the page's own code knows.
    pub id: usize,
    pub text: (String, String),
}

#[derive(Clone, Copy)]
enum Nodes {
    /// Each record keeps its nodes.
    Keyed,
    /// The nodes stay in place and are given other records.
    Reused,
    /// All nodes are made anew.
    Replaced,
}

pub struct Page {
    pub records: Vec<Record>,
    layout: (&'static str, &'static str),
    nodes: Nodes,
    renders: usize,
    ids: usize,
    /// Like upstream, it gives a node a new ref when its name changes.
    refs: BTreeMap<String, (String, usize)>,
    last_ref: usize,
}

impl Page {
    pub fn new(random: &mut Random) -> Self {
        let mut page = Self {
            records: Vec::new(),
            layout: random.pick(&LAYOUTS),
            nodes: random.pick(&[Nodes::Keyed, Nodes::Reused, Nodes::Replaced]),
            renders: 0,
            ids: 0,
            refs: BTreeMap::new(),
            last_ref: 0,
        };
        for _ in 0..=random.below(7) {
            let text = (random.pick(&NAMES).into(), random.pick(&NOTES).into());
            page.insert(text, random);
        }
        page
    }

    fn insert(&mut self, text: (String, String), random: &mut Random) {
        self.ids += 1;
        self.records.insert(random.below(self.records.len() + 1), Record { id: self.ids, text });
    }

    /// Moves, removes, duplicates or nearly duplicates a record, or only lets time pass.
    pub fn change(&mut self, random: &mut Random) {
        if self.records.is_empty() {
            return;
        }
        let at = random.below(self.records.len());
        let (name, note) = self.records[at].text.clone();
        let serial = self.ids;
        let near = match random.below(4) {
            0 => (format!("{name}{serial}"), note.clone()),
            1 => (format!("{name} (copy {serial})"), note.clone()),
            2 => (format!("{}{serial}", name.to_uppercase()), note.clone()),
            _ => (name.clone(), format!("{note}{serial}")),
        };
        match random.below(6) {
            0 => {
                let unmoved = self.records.clone();
                let record = self.records.remove(at);
                self.records.insert(random.below(self.records.len() + 1), record);
                // A move among identical records leaves no trace for anybody to see.
                if self.records.iter().map(|it| &it.text).eq(unmoved.iter().map(|it| &it.text)) {
                    self.records = unmoved;
                }
            }
            1 => _ = self.records.remove(at),
            2 => self.insert((name, note), random),
            3 => self.insert(near, random),
            4 => {
                self.ids += 1;
                self.records[at] = Record { id: self.ids, text: near };
            }
            _ => {}
        }
    }

    /// The snapshot, and the ref of each record's control.
    pub fn render(&mut self) -> (String, Vec<String>) {
        self.renders += 1;
        let mut snapshot = format!(
            "- generic [ref=e0]:\n  - heading \"Records ({})\"\n  - paragraph: 12:00:0{}\n  - {}:\n",
            self.records.len(),
            self.renders,
            self.layout.0
        );
        let mut controls = Vec::new();
        for (place, Record { id, text: (name, note) }) in
            self.records.clone().into_iter().enumerate()
        {
            let owner = match self.nodes {
                Nodes::Keyed => format!("{id}"),
                Nodes::Reused => format!("{place}"),
                Nodes::Replaced => format!("{place} {}", self.renders),
            };
            let age = format!("{}s ago", id + self.renders);
            for line in self
                .layout
                .1
                .replace("NAME", &name)
                .replace("NOTE", &note)
                .replace("AGE", &age)
                .lines()
            {
                let Some(((head, node), tail)) =
                    line.split_once('}').and_then(|(it, tail)| Some((it.split_once('{')?, tail)))
                else {
                    _ = writeln!(snapshot, "    {line}");
                    continue;
                };
                let reference = self.reference(format!("{owner} {node}"), head);
                _ = writeln!(snapshot, "    {head}[ref={reference}]{tail}");
                controls.extend((node == "it").then_some(reference));
            }
        }
        (snapshot, controls)
    }

    fn reference(&mut self, node: String, head: &str) -> String {
        if self.refs.get(&node).is_none_or(|it| it.0 != head) {
            self.last_ref += 1;
            self.refs.insert(node.clone(), (head.into(), self.last_ref));
        }
        format!("e{}", self.refs[&node].1)
    }

    pub fn is_unique(&self, id: usize) -> bool {
        let record = self.records.iter().find(|it| it.id == id);
        record.is_some_and(|record| {
            self.records.iter().filter(|it| it.text == record.text).count() == 1
        })
    }
}
