//! Requests that are not about tools. They pass no plugin, and only secrets are taken out.

use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Context, Handler, Level, internal};

impl Handler {
    pub(super) async fn forward<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        context: &Context,
    ) -> Result<T, ErrorData> {
        Level::of_request(context)?;
        if self.fronts_browser() {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method.to_owned(), None));
        }
        let session = self.connection.warm_up(self.client(context)).map_err(internal)?;
        let services = &self.connection.sessions.services;
        let asked = session
            .upstream()
            .await
            .map_err(internal)?
            .request(method, Some(json!(params)).filter(|params| !params.is_null()));
        let answer = tokio::time::timeout(services.settings.call_timeout, asked).await;
        let mut result = answer.map_err(|_| internal("upstream did not answer in time"))?.map_err(
            |mut error| {
                error.scrub(&services.secrets);
                ErrorData::from(error)
            },
        )?;
        services.secrets.scrub_json(&mut result);
        serde_json::from_value(result).map_err(internal)
    }

    pub(super) async fn forward_for_effect(
        &self,
        method: &str,
        params: impl Serialize,
        context: &Context,
    ) -> Result<(), ErrorData> {
        self.forward::<Value>(method, params, context).await.map(drop)
    }
}
