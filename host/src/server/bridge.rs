//! `pwproxy connect`: passes messages between a stdio client and a `pwproxy serve`, and no more.

use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use rmcp::ErrorData;
use rmcp::model::JsonRpcMessage;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, Transport};

use super::http::CLIENT_HEADER;
use super::stdio::StdioTransport;
use crate::framing::MAX_MESSAGE_BYTES;
use crate::upstream::Unanswered;
use crate::{platform, web};

/// How long answers are still waited for once the client's input has ended.
const DRAIN: Duration = Duration::from_secs(5);

pub async fn connect(mcp_url: &str, token: &str) -> Result<()> {
    let mut asked_to_end = std::pin::pin!(platform::shutdown_signal()?);
    let own_name = (CLIENT_HEADER.parse()?, uuid::Uuid::new_v4().to_string().parse()?);
    let config = StreamableHttpClientTransportConfig::with_uri(mcp_url)
        .auth_header(token)
        .custom_headers([own_name].into())
        .max_sse_event_size(MAX_MESSAGE_BYTES)
        .reinit_on_expired_session(true);
    let http = web::client_for(&mcp_url.parse()?).build()?;
    let mut server = StreamableHttpClientTransport::with_client(http, config);
    let (mut client, output) = StdioTransport::open();
    let (mut sending, mut unanswered) = (FuturesUnordered::new(), Unanswered::default());
    let failure = |id, reason: String| {
        let reason = format!(
            "`pwproxy serve` at {mcp_url} did not answer: {reason}. Check that it runs, and that the token is its own."
        );
        JsonRpcMessage::error(ErrorData::internal_error(reason, None), Some(id))
    };
    let mut input_ended_at = None;
    while input_ended_at.is_none() || !unanswered.0.is_empty() {
        let given_up = async {
            tokio::time::sleep_until(input_ended_at? + DRAIN).await;
            Some(())
        };
        tokio::select! {
            message = client.receive(), if input_ended_at.is_none() => match message {
                Some(message) => {
                    let id = unanswered.track(&message);
                    let sent = server.send(message);
                    // The first poll gives a message its place in line, so none may be put off.
                    sending.push(tokio::task::unconstrained(async move { (id, sent.await) }));
                }
                None => input_ended_at = Some(tokio::time::Instant::now()),
            },
            Some((id, sent)) = sending.next() => {
                if let (Some(id), Err(error)) = (id, sent) && unanswered.0.remove(&id) {
                    client.send(failure(id, error.to_string())).await?;
                }
            }
            message = server.receive() => {
                let Some(message) = message else { break };
                match &message {
                    JsonRpcMessage::Response(response) => unanswered.0.remove(&response.id),
                    JsonRpcMessage::Error(error) => error.id.as_ref().is_some_and(|id| unanswered.0.remove(id)),
                    _ => false,
                };
                client.send(message).await?;
            }
            Some(()) = given_up => break,
            () = &mut asked_to_end => break,
        }
    }
    for id in unanswered.0 {
        client.send(failure(id, "the connection ended".into())).await?;
    }
    let _ = tokio::time::timeout(DRAIN, server.close()).await;
    output.finish().await;
    Ok(())
}
