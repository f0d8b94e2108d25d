//! Tells one browser from another, so that each is asked about other facts.

use axum::http::HeaderMap;
use axum::http::header::COOKIE;

const NAME: &str = "factmill-browser";
const YEAR_SECONDS: u32 = 365 * 24 * 60 * 60;

/// None if it has not been here before.
pub fn browser_id(headers: &HeaderMap) -> Option<String> {
    let cookies = headers.get_all(COOKIE).into_iter().filter_map(|value| value.to_str().ok());
    let id = cookies
        .flat_map(|all| all.split(';'))
        .find_map(|cookie| cookie.trim().strip_prefix(NAME)?.strip_prefix('='))?;
    (id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| id.into())
}

/// The value of `Set-Cookie`.
pub fn remembering(id: &str) -> String {
    format!("{NAME}={id}; Max-Age={YEAR_SECONDS}; SameSite=Lax; HttpOnly")
}
