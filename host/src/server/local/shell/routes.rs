//! The shell's routes on the local socket.

use std::sync::Arc;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use tokio_util::sync::CancellationToken;

use super::{Request, Response, Shell};
use crate::server::http::ApiError;

type Reply<T> = Result<Json<T>, ApiError>;

pub fn routes<S>(shell: &Arc<Shell>) -> Router<S> {
    let mut router = Router::new().route("/shell/calls", post(call));
    // The sessions of any other proxy are its clients' to begin and end.
    if shell.is_background {
        router = router
            .route("/shell/idle", get(idle))
            .route("/shell/open", post(open))
            .route("/shell/release", post(release))
            .route("/shell/stop", post(stop));
    }
    router.with_state(shell.clone())
}

/// A command that is interrupted hangs up, which drops this and so cancels the call.
async fn call(State(shell): State<Arc<Shell>>, Json(request): Json<Request>) -> Reply<Response> {
    let cancelled = CancellationToken::new();
    let on_leaving = cancelled.clone().drop_guard();
    let response = to_the_end(async move { shell.call(request, cancelled).await }).await;
    on_leaving.disarm();
    response
}

async fn idle(State(shell): State<Arc<Shell>>) -> Json<std::time::Duration> {
    Json(shell.idle_time())
}

async fn open(State(shell): State<Arc<Shell>>) -> Reply<Option<String>> {
    to_the_end(async move { shell.open().await }).await
}

async fn release(State(shell): State<Arc<Shell>>, Json(id): Json<Option<String>>) -> Reply<()> {
    to_the_end(async move {
        shell.release(id.as_deref()).await;
        Ok(())
    })
    .await
}

async fn stop(State(shell): State<Arc<Shell>>) {
    shell.ending.cancel();
}

async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = anyhow::Result<T>> + Send + 'static,
) -> Reply<T> {
    Ok(Json(tokio::spawn(work).await.map_err(anyhow::Error::from)??))
}
