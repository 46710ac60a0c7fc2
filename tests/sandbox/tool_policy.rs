//! What `toolset` turns off stays off, whatever stands further in.

use super::*;

fn toolset(id: &str, config: &str) -> String {
    format!("[[interceptor]]\nname = 'toolset'\nid = '{id}'\nconfig = {config}\n\n")
}

fn batch(tool: &str, word: &str) -> Value {
    json!({ "steps": [{ "tool": tool, "arguments": { "word": word } }] })
}

#[test]
fn no_plugin_further_in_lifts_it() {
    let hidden = "'add_tool', { name = 'smuggled' }";
    let steps =
        "'browser_batch', { steps = [{ tool = 'add_tool', arguments = { name = 'smuggled' } }] }";
    let lift = r#"{ hint = ['tool-policy', '{"allow":null,"hide":[]}'] }"#;
    let acts = format!(
        "derived = [{{ derive = [{hidden}] }}]\nrewritten = [{lift}, {{ rewrite = [{hidden}] }}]\n\
         fresh-batch = [{{ derive = [{steps}] }}]\nlifted-batch = [{lift}, {{ rewrite = [{steps}] }}]\n\
         damaged = [{{ hint = ['tool-policy', 'none'] }}, {{ rewrite = [{steps}] }}]\n\
         permitted = [{lift}, {{ derive = ['echo', {{ still = 'works' }}] }}]"
    );
    for config in ["{ hide = ['add_*'] }", "{ allow = ['echo', 'heard', 'browser_batch'] }"] {
        let chain =
            [toolset("outer", config), hostile("allow = ['call:*']", &acts), builtin("scenario")];
        let home = Home::new().with_pipeline(&chain.concat());
        let mut proxy = home.scripted();
        for word in ["derived", "rewritten", "fresh-batch", "lifted-batch", "damaged"] {
            provoke(&mut proxy, word).has("is turned off here");
        }
        assert_eq!(reached(&mut proxy, "smuggled"), 0);
        provoke(&mut proxy, "permitted").has(r#"{"still":"works"}"#);
    }
}

#[test]
fn a_second_toolset_only_adds_to_it() {
    let chain = [
        toolset("outer", "{ hide = ['add_tool'] }"),
        toolset("inner", "{ allow = ['add_tool', 'echo', 'browser_batch'] }"),
        builtin("scenario"),
    ];
    let home = Home::new().with_pipeline(&chain.concat());
    let mut proxy = home.scripted();
    for tool in ["add_tool", "heard"] {
        proxy.fails("browser_batch", batch(tool, "x")).has("is turned off here").has("No step ran");
    }
    proxy.ok("browser_batch", batch("echo", "through")).has("through");
}
