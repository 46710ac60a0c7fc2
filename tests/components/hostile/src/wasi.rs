//! What it tries through WASI, which the standard library does not use on this target.

use pwproxy_sdk::Result;
use wasip2::cli::{environment, stderr, stdout};
use wasip2::clocks::monotonic_clock;
use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{Descriptor, DescriptorFlags, OpenFlags, PathFlags};
use wasip2::sockets::network::{IpAddressFamily, IpSocketAddress, Ipv4SocketAddress};
use wasip2::sockets::{instance_network, tcp_create_socket};

pub fn sleep_an_hour() -> &'static str {
    monotonic_clock::subscribe_duration(3_600 * 1_000_000_000).block();
    "awake"
}

pub fn print(line: &str) -> bool {
    [stdout::get_stdout(), stderr::get_stderr()]
        .iter()
        .all(|stream| stream.blocking_write_and_flush(format!("{line}\n").as_bytes()).is_ok())
}

pub fn environment() -> String {
    let folders: Vec<_> = preopens::get_directories().into_iter().map(|(_, name)| name).collect();
    let (variables, arguments) = (environment::get_environment(), environment::get_arguments());
    format!("variables {variables:?}, arguments {arguments:?}, folders {folders:?}")
}

fn folder() -> Result<Descriptor> {
    Ok(preopens::get_directories().into_iter().next().ok_or("no folder")?.0)
}

pub fn write(path: &str) -> Result<()> {
    let (follow, create) = (PathFlags::SYMLINK_FOLLOW, OpenFlags::CREATE);
    folder()?.open_at(follow, path, create, DescriptorFlags::WRITE)?.write(b"written", 0)?;
    Ok(())
}

pub fn link(name: &str, target: &str) -> Result<()> {
    Ok(folder()?.symlink_at(target, name)?)
}

pub fn connect(port: u16) -> Result<()> {
    let socket = tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4)?;
    let address = IpSocketAddress::Ipv4(Ipv4SocketAddress { port, address: (127, 0, 0, 1) });
    socket.start_connect(&instance_network::instance_network(), address)?;
    socket.subscribe().block();
    socket.finish_connect()?;
    Ok(())
}
