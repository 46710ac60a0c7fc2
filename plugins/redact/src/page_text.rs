//! What a page says apart from its fields. To mask that would damage the page, and hide nothing.

use page_tree::{Node, Tree, roles, scan};
use pwproxy_sdk::Reply;
use pwproxy_sdk::parts::Page;

#[derive(Default)]
pub struct PageText {
    title: String,
    tree: String,
}

impl PageText {
    pub fn new(reply: &Reply, tree: String) -> Self {
        Self { title: reply.get::<Page>().unwrap_or_default().title, tree }
    }

    pub fn shows(&self, value: &str) -> bool {
        // A page without a title goes by its URL, which may hold what a form sent.
        if self.title.contains(value) && !self.title.contains(['/', '?']) {
            return true;
        }
        // A snapshot may escape these.
        let plain_start = value.split(['"', '\'', '\\']).next().unwrap_or_default();
        if !scan::contains(&self.tree, plain_start) {
            return false;
        }
        let tree = Tree::parse(&self.tree);
        let mut is_from_field = vec![false; tree.len()];
        let holds_it = |node: &Node| {
            roles::is_typed_into(node.role()) && node.value_node().value().contains(value)
        };
        for field in tree.nodes().filter(holds_it) {
            // A cell or a row is named after its content, the field's value included.
            for node in field.ancestors().chain([field, field.value_node()]) {
                is_from_field[node.index()] = true;
            }
        }
        // A link may hold a token, but a word in one is part of an address.
        let is_word = value.chars().all(char::is_alphabetic);
        tree.nodes().filter(|node| !is_from_field[node.index()]).any(|node| {
            let url = node.property("url").filter(|_| is_word).unwrap_or_default();
            let path = url_parts::without_query(&url);
            let path = path.rsplit('@').next().unwrap_or_default();
            let placeholder = node.property("placeholder").unwrap_or_default();
            [&*node.name(), &node.value(), path, &placeholder].iter().any(|it| it.contains(value))
        })
    }
}
