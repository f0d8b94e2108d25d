//! Keeps other web pages, and strangers, from reading or writing through the server.

use std::io;
use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::Options;

pub struct Guard {
    is_loopback: bool,
    hosts: Vec<String>,
    /// What a verdict must come with.
    pub token: Option<String>,
}

impl Guard {
    /// A name of its own means that a proxy lets others in, so that needs a token too.
    pub fn new(options: &Options) -> io::Result<Self> {
        let (is_loopback, mut token) = (options.bind.ip().is_loopback(), options.token.clone());
        if token.is_none() && !(is_loopback && options.hosts.is_empty()) {
            let mut secret = [0; 24];
            getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
            token = Some(BASE64_URL_SAFE_NO_PAD.encode(secret));
        }
        Ok(Self { is_loopback, hosts: options.hosts.clone(), token })
    }

    /// Another site can point its own name at this server, but cannot pass for an address.
    fn knows(&self, host: &str) -> bool {
        let authority = match host.parse::<Authority>() {
            Ok(authority) if !host.contains('@') => authority,
            _ => return false,
        };
        let name = authority.host();
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || !self.is_loopback => true,
            _ => self
                .hosts
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|host| host.eq_ignore_ascii_case(name)),
        }
    }

    pub fn check(&self, request: &Request) -> Result<(), &'static str> {
        let header = |name: &str| {
            request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
        };
        let host = header(HOST.as_str()).filter(|host| self.knows(host));
        let host =
            host.ok_or("the Host is not one of this server's names; --allow-host adds one")?;
        let is_same_origin = |origin: &str| {
            origin
                .split_once("://")
                .is_some_and(|(_, origin_host)| origin_host.eq_ignore_ascii_case(host))
        };
        let is_foreign = header(ORIGIN.as_str()).is_some_and(|origin| !is_same_origin(origin))
            || header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
        let follows_link = request.method() == Method::GET
            && header("sec-fetch-dest") == Some("document")
            && request.uri().path() != "/sparql";
        if is_foreign && !follows_link {
            Err("requests from other web pages are refused")
        } else {
            Ok(())
        }
    }

    /// Hashes are compared, so that the time that it takes tells nothing of the token.
    pub fn may_review(&self, headers: &HeaderMap) -> bool {
        let given = headers
            .get(AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        self.token.as_ref().is_none_or(|token| {
            given.is_some_and(|given| Sha256::digest(given) == Sha256::digest(token))
        })
    }
}
