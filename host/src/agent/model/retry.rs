//! Sending a request again when the other side is busy or failing.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use reqwest::header::HeaderMap;
use reqwest::{RequestBuilder, StatusCode};
use serde_json::Value;

use crate::{clock, text, web};

const ATTEMPTS: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(500);

/// A browser is held all the while, so a server that asks for more is given up on.
const LONGEST_DELAY: Duration = Duration::from_secs(60);

/// An answer that would be the same the next time.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refused {
    pub status: StatusCode,
    pub message: String,
    /// The part of the request that is at fault, or empty.
    pub param: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} did not answer in time")]
pub struct TimedOut(String);

/// Returns the body of a success. `name` is what to call the other side in an error.
pub async fn send(name: &str, request: RequestBuilder) -> Result<Vec<u8>> {
    let mut attempt = 1;
    loop {
        let copy = request
            .try_clone()
            .with_context(|| format!("{name} has a key that no header can hold"))?;
        let (failure, asked) = match copy.send().await {
            Ok(response) => {
                let (status, asked) = (response.status(), asked_delay(response.headers()));
                let body = web::read_body(response.bytes_stream(), 16 << 20, |_| {}).await;
                let body = body.with_context(|| format!("{name} did not finish its answer"))?;
                if status.is_success() {
                    return Ok(body);
                }
                let error = &serde_json::from_slice::<Value>(&body).unwrap_or_default()["error"];
                let whole = String::from_utf8_lossy(&body);
                let said = text::clip(error["message"].as_str().unwrap_or(&whole), 500);
                let message = format!("{name} answered {status}: {said}");
                let may_pass = matches!(status.as_u16(), 408 | 429 | 500..);
                if !may_pass || error["code"] == "insufficient_quota" {
                    let param = error["param"].as_str().unwrap_or_default().into();
                    return Err(Refused { status, message, param }.into());
                }
                (anyhow!(message), asked)
            }
            Err(error) if error.is_timeout() && !error.is_connect() => {
                return Err(TimedOut(name.into()).into());
            }
            Err(error) => {
                (anyhow!(error.without_url()).context(format!("{name} cannot be reached")), None)
            }
        };
        // The clock spreads out the tasks that were refused together.
        let jitter = 1.0 + (clock::now() % 250) as f64 / 1_000.0;
        let delay = asked.unwrap_or(FIRST_DELAY.mul_f64(jitter) * (1 << (attempt - 1)));
        if attempt == ATTEMPTS || delay > LONGEST_DELAY {
            return Err(failure);
        }
        tracing::info!("trying again in {} ms: {failure:#}", delay.as_millis());
        tokio::time::sleep(delay).await;
        attempt += 1;
    }
}

fn asked_delay(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let number = |name, per_second: f64| {
        Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? / per_second).ok()
    };
    number("retry-after-ms", 1_000.0).or(number("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(text("retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delay_is_read_in_each_of_its_forms() {
        let asked = |name: &str, value: &str| {
            asked_delay(&HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]))
        };
        assert_eq!(asked("retry-after", "2"), Some(Duration::from_secs(2)));
        assert_eq!(asked("retry-after-ms", "250"), Some(Duration::from_millis(250)));
        assert_eq!(asked("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!(asked("retry-after", "-1"), None);
    }
}
