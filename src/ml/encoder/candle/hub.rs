//! Finds a model's files: in a folder, in Hugging Face's standard cache, or on the hub.
//!
//! The crate `hf-hub` would bring some two hundred others.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use ureq::tls::{RootCerts, TlsConfig};
use ureq::{
    Agent, Body,
    http::{Method, Request, Response},
};

use crate::util::files::write_atomically;

pub const CONFIG: &str = "config.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const TOKENIZER: &str = "tokenizer.json";
pub const VOCABULARY: [&str; 2] = ["vocab.txt", "tokenizer_config.json"];

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|own| !own.is_empty())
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
    let is_part = |own: &str| {
        own.starts_with(char::is_alphanumeric)
            && own.bytes().all(|own| own.is_ascii_alphanumeric() || b"-_.".contains(&own))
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
        .map(|own| repository.join("snapshots").join(own.trim()));
    let is_offline = variable("HF_HUB_OFFLINE")
        .is_some_and(|own| ["1", "true", "yes", "on"].contains(&own.to_lowercase().as_str()));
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

fn download(name: &str, repository: &Path) -> Result<PathBuf, String> {
    let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let token = variable("HF_TOKEN").or_else(|| {
        fs::read_to_string(variable("HF_TOKEN_PATH").map_or(home().join("token"), PathBuf::from))
            .ok()
    });
    let patience =
        variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|own| own.parse::<u32>().ok()).unwrap_or(30);
    let patience = Some(Duration::from_secs(patience.into()));
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let agent: Agent = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(patience)
        .timeout_recv_response(patience)
        .redirect_auth_headers(ureq::config::RedirectAuthHeaders::SameHost)
        .build()
        .into();
    let ask = |method: Method, revision: &str, file: &str| {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/{name}/resolve/{revision}/{file}", endpoint.trim_end_matches('/')));
        let request = token.iter().fold(request, |own, token| {
            own.header("Authorization", format!("Bearer {}", token.trim()))
        });
        match request.body(()).map_err(ureq::Error::from).and_then(|own| agent.run(own)) {
            Ok(response) => Ok(Some(response)),
            Err(ureq::Error::StatusCode(401 | 403 | 404)) => Ok(None),
            Err(error) => {
                Err(format!("it is no folder, and {endpoint} did not give {file}: {error}"))
            }
        }
    };
    let config = ask(Method::HEAD, "main", CONFIG)?.ok_or(format!(
        "it is no folder, and {endpoint} has no such model, or wants HF_TOKEN for it"
    ))?;
    let commit = config.headers().get("x-repo-commit").and_then(|own| own.to_str().ok());
    let commit = commit
        .filter(|own| !own.is_empty() && own.bytes().all(|own| own.is_ascii_hexdigit()))
        .unwrap_or("main");
    let folder = repository.join("snapshots").join(commit);
    let write = |path: PathBuf, mut content: &mut dyn io::Read| {
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| write_atomically(&path, |file| io::copy(&mut content, file).map(drop)))
            .map_err(|error| format!("cannot download it to {}: {error}", path.display()))
    };
    let save = |file: &str, response: Response<Body>| {
        write(folder.join(file), &mut response.into_body().into_reader())
    };
    let fetch = |file: &str| match folder.join(file).is_file() {
        true => Ok(true),
        false => {
            ask(Method::GET, commit, file)?.map_or(Ok(false), |own| save(file, own).map(|()| true))
        }
    };
    fetch(CONFIG)?;
    if !fetch(TOKENIZER)? {
        VOCABULARY.into_iter().try_for_each(|own| fetch(own).map(drop))?;
    }
    fetch(WEIGHTS)?;
    write(repository.join("refs/main"), &mut commit.as_bytes())?;
    Ok(folder)
}
