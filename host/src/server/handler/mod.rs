//! Answers one MCP connection. Tools go through the chain; resources and prompts go straight upstream.

mod call;
mod forward;
mod tool_list;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use self::tool_list::ToolList;
use super::client::{McpClient, Shared};
use super::logs::Level;
use crate::session::Connection;
use crate::upstream::{Client, LOG_LEVEL_KEY};

/// How long a handshake waits to learn what another server offers. After that, what it offered
/// last time is assumed, or else everything.
const OTHER_SERVER_PATIENCE: Duration = Duration::from_millis(1_500);

type Context = RequestContext<RoleServer>;

pub struct Handler {
    connection: Arc<Connection>,
    shared: Arc<Shared>,
    /// Whether to start upstream at the handshake, ahead of the first call.
    warms_up: bool,
    /// What another server said in its handshake.
    upstream_info: OnceLock<Value>,
    tools: ToolList,
}

impl Handler {
    pub fn new(connection: Arc<Connection>, warms_up: bool) -> Self {
        Self {
            connection,
            shared: Arc::default(),
            warms_up,
            upstream_info: OnceLock::new(),
            tools: ToolList::default(),
        }
    }

    fn fronts_browser(&self) -> bool {
        self.connection.sessions.services.launcher.is_playwright()
    }

    fn client(&self, context: &Context) -> Arc<dyn Client> {
        Arc::new(self.mcp_client(context))
    }

    fn mcp_client(&self, context: &Context) -> McpClient {
        McpClient::new(
            context,
            self.shared.clone(),
            self.connection.sessions.services.secrets.clone(),
        )
    }

    async fn greet(&self, context: &Context) {
        if !self.warms_up && self.fronts_browser() {
            return;
        }
        let Ok(session) = self.connection.warm_up(self.client(context)) else { return };
        if self.fronts_browser() {
            return;
        }
        let start = async { session.upstream().await?.try_start().await };
        let said =
            tokio::time::timeout(OTHER_SERVER_PATIENCE, start).await.ok().and_then(Result::ok);
        let launcher = &self.connection.sessions.services.launcher;
        if let Some(info) = said.or_else(|| launcher.known_handshake()) {
            let _ = self.upstream_info.set(info);
        }
    }
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

#[expect(deprecated, reason = "clients from before 2026-07-28 still use logging and subscriptions")]
impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = json!({ "tools": { "listChanged": true }, "logging": {} });
        let mut instructions = json!(include_str!("../instructions.txt").trim());
        if !self.fronts_browser() {
            let offered = json!({ "resources": { "listChanged": true }, "prompts": { "listChanged": true }, "completions": {} });
            let info = self.upstream_info.get();
            for name in ["resources", "prompts", "completions"] {
                capabilities[name] =
                    info.map_or(&offered, |info| &info["capabilities"])[name].clone();
            }
            instructions = info.map_or(Value::Null, |info| info["instructions"].clone());
        }
        let mut info = ServerConfig::default();
        info.capabilities = serde_json::from_value(capabilities).unwrap_or_default();
        info.server_info = Implementation::new("pwproxy", env!("CARGO_PKG_VERSION"));
        info.instructions = instructions.as_str().map(String::from);
        info
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        // The client is known by the version that is agreed on, which may not be the one it asked for.
        let mut agreed = request.clone();
        agreed.protocol_version = self.negotiate_initialize(&request)?.protocol_version;
        context.peer.set_peer_info(agreed);
        self.greet(&context).await;
        self.negotiate_initialize(&request)
    }

    async fn discover(&self, context: Context) -> Result<DiscoverResult, ErrorData> {
        Level::of_request(&context)?;
        self.greet(&context).await;
        Ok(DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            self.get_info(),
        ))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Level::of_request(&context)?;
        if self.warms_up || !self.fronts_browser() {
            self.connection.warm_up(self.client(&context)).map_err(internal)?;
        }
        let tools = self.connection.tools().await.map_err(internal)?;
        *self.tools.given.lock() = Some(tools.clone());
        self.follow_tools(&context);
        serde_json::from_value(json!({ "tools": tools })).map_err(internal)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        Level::of_request(&context)?;
        self.call(request, context).await
    }

    /// rmcp also sends a known method here when its parameters do not fit.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: Context,
    ) -> Result<CustomResult, ErrorData> {
        if request.method == "tools/call" {
            return Err(ErrorData::invalid_params(
                "tools/call needs `name`, a string, and takes `arguments`, an object",
                None,
            ));
        }
        self.forward(&request.method, request.params, &context).await
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.forward("resources/list", request, &context).await
    }

    async fn list_resource_templates(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        self.forward("resources/templates/list", request, &context).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.forward::<ReadResourceResult>("resources/read", request, &context)
            .await
            .map(Into::into)
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        self.forward_for_effect("resources/subscribe", request, &context).await
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        self.forward_for_effect("resources/unsubscribe", request, &context).await
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.forward("prompts/list", request, &context).await
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.forward::<GetPromptResult>("prompts/get", request, &context).await.map(Into::into)
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        self.forward("completion/complete", request, &context).await
    }

    async fn set_level(
        &self,
        request: SetLevelRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        *self.shared.log_level.lock() = Level::named(&json!(request.level));
        // Logging is offered whether or not upstream has any.
        self.forward_for_effect("logging/setLevel", request, &context).await.or(Ok(()))
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        // Log messages may not go on this request's stream, whatever level it names.
        let mut context = subscription.request_context().clone();
        context.meta.remove(LOG_LEVEL_KEY);
        let (context, sink) = (&context, subscription.sink());
        self.shared.subscriptions.lock().push(sink.clone());
        if let Ok(tools) = self.connection.tools().await {
            self.tools.given.lock().get_or_insert(tools);
        }
        self.follow_tools(context);
        for uri in subscription.accepted().resource_subscriptions.iter().flatten() {
            let _ = self
                .forward_for_effect("resources/subscribe", json!({ "uri": uri }), context)
                .await;
        }
        subscription.cancelled().await;
        self.shared.subscriptions.lock().retain(|other| other.id() != sink.id());
        Ok(())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        if let Some(session) = self.connection.current() {
            session.supervisor.notify("notifications/roots/list_changed").await;
        }
    }
}
