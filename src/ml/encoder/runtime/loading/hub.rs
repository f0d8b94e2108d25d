//! Finds a model's files: in a folder, in Hugging Face's standard cache, or on the hub.
//!
//! The crate `hf-hub` 1.0 would bring a hundred others, with a storage client that cannot be left out.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, thread};

use ureq::config::RedirectAuthHeaders;
use ureq::http::{Method, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::util::files::write_atomically;

/// Failures in a row after which a download is given up. Each doubles the pause before the next try.
const MAX_FAILURES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A longer `Retry-After` is cut to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const TOKENIZER: &str = "tokenizer.json";
pub const VOCABULARY: [&str; 2] = ["vocab.txt", "tokenizer_config.json"];

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn home() -> PathBuf {
    let caches = variable("XDG_CACHE_HOME")
        .map_or_else(|| env::home_dir().unwrap_or_default().join(".cache"), PathBuf::from);
    variable("HF_HOME").map_or(caches.join("huggingface"), PathBuf::from)
}

fn is_whole(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).is_file();
    has(CONFIG) && has(WEIGHTS) && (has(TOKENIZER) || VOCABULARY.into_iter().all(has))
}

/// A model that is in the cache is taken as it is, so that a night's run needs no network.
pub fn folder_of(name: &str, announce: &dyn Fn()) -> Result<PathBuf, String> {
    let is_part = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    if Path::new(name).is_dir() {
        return Ok(name.into());
    } else if name.split('/').count() > 2
        || !name.split('/').all(is_part)
        || Path::new(name).exists()
    {
        return Err(
            "it is neither a folder nor a name such as sentence-transformers/all-MiniLM-L6-v2"
                .into(),
        );
    }
    let cache = variable("HF_HUB_CACHE").map_or_else(|| home().join("hub"), PathBuf::from);
    let repository = cache.join(format!("models--{}", name.replace('/', "--")));
    let cached = fs::read_to_string(repository.join("refs/main"))
        .map(|revision| repository.join("snapshots").join(revision.trim()));
    let is_offline = variable("HF_HUB_OFFLINE")
        .is_some_and(|value| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str()));
    match cached {
        Ok(folder) if is_whole(&folder) => Ok(folder),
        _ if is_offline => Err(format!(
            "it is no folder and is not in {}, and HF_HUB_OFFLINE is set",
            cache.display()
        )),
        _ => {
            announce();
            download(name, &repository)
        }
    }
}

struct Hub {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

impl Hub {
    fn from_environment() -> Self {
        let token_file = || {
            fs::read_to_string(
                variable("HF_TOKEN_PATH").map_or(home().join("token"), PathBuf::from),
            )
            .ok()
        };
        let seconds =
            variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u32>().ok());
        let patience = Some(Duration::from_secs(seconds.unwrap_or(30).into()));
        let agent = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_connect(patience)
            .timeout_recv_response(patience)
            // This limits a whole body, so a long download takes several requests.
            .timeout_recv_body(patience)
            .http_status_as_error(false)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .build();
        Self {
            agent: agent.into(),
            endpoint: variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()),
            token: variable("HF_TOKEN").or_else(token_file),
        }
    }

    /// Asks for a file from a byte on, and asks again while the hub is busy. None if it has no such file for us.
    fn ask(&self, method: Method, path: &str, from: u64) -> io::Result<Option<Response<Body>>> {
        for failures in 0..MAX_FAILURES {
            let mut request = Request::builder()
                .method(&method)
                .uri(format!("{}/{path}", self.endpoint.trim_end_matches('/')));
            if let Some(token) = &self.token {
                request = request.header("Authorization", format!("Bearer {}", token.trim()));
            }
            if from > 0 {
                request = request.header("Range", format!("bytes={from}-"));
            }
            let response = self
                .agent
                .run(request.body(()).map_err(io::Error::other)?)
                .map_err(ureq::Error::into_io)?;
            match response.status().as_u16() {
                200 | 206 => return Ok(Some(response)),
                401 | 403 | 404 => return Ok(None),
                429 | 500.. if failures + 1 < MAX_FAILURES => {
                    let asked =
                        header(&response, "retry-after").and_then(|seconds| seconds.parse().ok());
                    thread::sleep(
                        asked
                            .map_or(FIRST_PAUSE * (1 << failures), Duration::from_secs)
                            .min(LONGEST_PAUSE),
                    );
                }
                status => {
                    return Err(io::Error::other(format!("it answered with the status {status}")));
                }
            }
        }
        unreachable!("the last try returns")
    }

    /// Goes on from where a body broke off or stalled. Returns whether the hub has the file.
    fn fetch(&self, path: &str, destination: &Path) -> io::Result<bool> {
        if destination.is_file() {
            return Ok(true);
        }
        let Some(mut response) = self.ask(Method::GET, path, 0)? else { return Ok(false) };
        destination.parent().map_or(Ok(()), fs::create_dir_all)?;
        write_atomically(destination, |file| {
            let (mut written, mut failures) = (0, 0);
            loop {
                // A server that ignores the range starts from the beginning.
                let repeated = if response.status() == 206 { 0 } else { written };
                let mut body = response.into_body().into_reader();
                let before = written;
                let skipped = io::copy(&mut body.by_ref().take(repeated), &mut io::sink());
                let Err(error) = skipped.and_then(|_| copy_counting(&mut body, file, &mut written))
                else {
                    return Ok(());
                };
                failures = if written > before { 0 } else { failures + 1 };
                if failures == MAX_FAILURES {
                    return Err(error);
                }
                response = self.ask(Method::GET, path, written)?.ok_or(error)?;
            }
        })?;
        Ok(true)
    }
}

/// Unlike `io::copy`, it tells how far it came when it fails.
fn copy_counting(from: &mut dyn Read, to: &mut dyn Write, written: &mut u64) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = from.read(&mut buffer)? {
        to.write_all(&buffer[..count])?;
        *written += count as u64;
    }
    Ok(())
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn download(name: &str, repository: &Path) -> Result<PathBuf, String> {
    let hub = Hub::from_environment();
    let endpoint = &hub.endpoint;
    let failed = |file: &str, error| {
        format!("it is no folder, and {file} could not be downloaded from {endpoint}: {error}")
    };
    let config = hub
        .ask(Method::HEAD, &format!("{name}/resolve/main/{CONFIG}"), 0)
        .map_err(|error| failed(CONFIG, error))?;
    let config = config.ok_or(format!(
        "it is no folder, and {endpoint} has no such model, or wants HF_TOKEN for it"
    ))?;
    let is_hash =
        |commit: &&str| !commit.is_empty() && commit.bytes().all(|digit| digit.is_ascii_hexdigit());
    let commit = header(&config, "x-repo-commit").filter(is_hash).unwrap_or("main");
    let folder = repository.join("snapshots").join(commit);
    let fetch = |file: &str| {
        hub.fetch(&format!("{name}/resolve/{commit}/{file}"), &folder.join(file))
            .map_err(|error| failed(file, error))
    };
    fetch(CONFIG)?;
    if !fetch(TOKENIZER)? {
        VOCABULARY.into_iter().try_for_each(|file| fetch(file).map(drop))?;
    }
    fetch(WEIGHTS)?;
    let refs = repository.join("refs");
    let noted = fs::create_dir_all(&refs).and_then(|()| {
        write_atomically(&refs.join("main"), |file| file.write_all(commit.as_bytes()))
    });
    noted.map_err(|error| format!("cannot download it to {}: {error}", repository.display()))?;
    Ok(folder)
}
