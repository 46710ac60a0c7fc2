//! pwproxy: an MCP proxy for Playwright MCP, with a chain of WebAssembly interceptors.

mod agent;
mod app;
mod cargo;
mod chain;
mod cli;
mod clients;
mod clock;
mod config;
mod editing;
mod embedded;
mod files;
mod framing;
mod logging;
mod pipeline;
mod platform;
mod plugin;
mod refusal;
mod replay;
mod scenarios;
mod secrets;
mod server;
mod session;
mod shell;
mod store;
mod text;
mod unused;
mod upstream;
mod web;

fn main() -> std::process::ExitCode {
    cli::main()
}
