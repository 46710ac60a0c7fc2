//! The code that is generated from the WIT.

wasmtime::component::bindgen!({
    path: "../wit",
    world: "plugin",
    imports: {
        "pwproxy:plugin/next.run": async | trappable,
        "pwproxy:plugin/types.[method]reply.fit-image": async | trappable,
        "pwproxy:plugin/types.[method]call.report-progress": async | trappable,
        "pwproxy:plugin/person": async | trappable,
        "pwproxy:plugin/kv": async | trappable,
        "pwproxy:plugin/history": async | trappable,
        "pwproxy:plugin/checkpoints": async | trappable,
        "pwproxy:plugin/browser.request": async | trappable,
        "pwproxy:plugin/page-script.call": async | trappable,
        "pwproxy:plugin/page-script.pause": async | trappable,
        "pwproxy:plugin/output-files": async | trappable,
        "pwproxy:plugin/http": async | trappable,
        default: trappable,
    },
    exports: { default: async },
    with: {
        "pwproxy:plugin/types.call": crate::chain::Call,
        "pwproxy:plugin/types.reply": crate::chain::Reply,
        "pwproxy:plugin/history.entry": crate::store::Request,
    },
});

pub use self::pwproxy::plugin::*;
