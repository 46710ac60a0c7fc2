//! Requests to the network. Needs `http:<host glob>`.

use super::with;

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub fn fetch(
    method: &str,
    url: &str,
    _headers: &[(String, String)],
    body: &[u8],
) -> Result<Response, String> {
    let mut network = with(|host| host.network.take()).ok_or("the test has no network")?;
    let response = network(method, url, body);
    with(|host| host.network = Some(network));
    response
}
