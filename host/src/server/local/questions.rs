//! The questions that wait for a person, for `pwproxy approve` and the inspector.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;

use crate::server::http::ApiError;
use crate::session::{OpenQuestion, Sessions};
use crate::text;

pub fn routes() -> Router<Arc<Sessions>> {
    Router::new().route("/questions", get(list)).route("/questions/{id}", post(answer))
}

async fn list(State(sessions): State<Arc<Sessions>>) -> Json<Vec<OpenQuestion>> {
    sessions.services.questions.note_look();
    Json(sessions.services.questions.open())
}

#[derive(Deserialize)]
struct Given {
    yes: bool,
    by: String,
}

async fn answer(
    State(sessions): State<Arc<Sessions>>,
    Path(id): Path<String>,
    Json(Given { yes, by }): Json<Given>,
) -> Result<Json<()>, ApiError> {
    Ok(Json(sessions.services.questions.answer(&id, yes, &text::clip(&by, 100))?))
}
