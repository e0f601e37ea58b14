//! Where the keys come from: variables, a CI job's token, or the machine's role.

use std::ffi::OsString;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use baler_loader::internal::http::Client;
use ureq::Body;
use ureq::http::{Request, Response};

use super::config::{amazon, endpoint, variable};
use super::signature::{Keys, query_string};
use super::xml;
use crate::remote::error::{Fault, RemoteErrorKind, settings};

/// Set to 1, it lets credentials come from the machine's role, which means asking the cloud's metadata address.
const INSTANCE_CREDENTIALS: &str = "BALER_S3_INSTANCE_CREDENTIALS";
/// A role's keys are handed out at least five minutes before they expire.
const REFRESH: Duration = Duration::from_secs(240);

pub(super) struct Credentials {
    source: Source,
    fetched: Mutex<Option<(Keys, Instant)>>,
}

enum Source {
    Static(Keys),
    WebIdentity { url: String, token_file: OsString, role: String, session: String },
    Container { url: String, token: Option<String>, token_file: Option<OsString> },
    Instance { url: String },
}

impl Credentials {
    pub fn from_env(region: &str) -> Result<Self, Fault> {
        let file = |name| std::env::var_os(name).filter(|path| !path.is_empty());
        let keys = variable("AWS_ACCESS_KEY_ID")?.zip(variable("AWS_SECRET_ACCESS_KEY")?);
        let source = if let Some((access_key_id, secret_access_key)) = keys {
            Source::Static(Keys { access_key_id, secret_access_key, token: variable("AWS_SESSION_TOKEN")? })
        } else if let Some((token_file, role)) = file("AWS_WEB_IDENTITY_TOKEN_FILE").zip(variable("AWS_ROLE_ARN")?) {
            let url = endpoint(&["AWS_ENDPOINT_URL_STS"])?.unwrap_or_else(|| amazon("sts", region));
            let session = variable("AWS_ROLE_SESSION_NAME")?.unwrap_or_else(|| "baler".to_owned());
            Source::WebIdentity { url, token_file, role, session }
        } else if variable(INSTANCE_CREDENTIALS)?.is_none_or(|value| value != "1") {
            // No one should contact the metadata address by accident.
            let why = format!(
                "no credentials are configured; set `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`, or \
                 `{INSTANCE_CREDENTIALS}=1` to use the role of this machine or container"
            );
            return Err((RemoteErrorKind::Denied, why.into()));
        } else if let Some(url) = container_url()? {
            let token_file = file("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
            Source::Container { url, token: variable("AWS_CONTAINER_AUTHORIZATION_TOKEN")?, token_file }
        } else {
            let url = endpoint(&["AWS_EC2_METADATA_SERVICE_ENDPOINT"])?;
            Source::Instance { url: url.unwrap_or_else(|| "http://169.254.169.254".to_owned()) }
        };
        Ok(Self { source, fetched: Mutex::default() })
    }

    pub fn keys(&self, http: &Client) -> Result<Keys, Fault> {
        let mut fetched = self.fetched.lock().unwrap_or_else(PoisonError::into_inner);
        match &*fetched {
            Some((keys, time)) if time.elapsed() < REFRESH => Ok(keys.clone()),
            _ => Ok(fetched.insert((self.source.fetch(http)?, Instant::now())).0.clone()),
        }
    }
}

impl Source {
    fn fetch(&self, http: &Client) -> Result<Keys, Fault> {
        let direct = |request: ureq::http::request::Builder| text(http.send_direct(request.body(()).map_err(failure)?));
        match self {
            Self::Static(keys) => Ok(keys.clone()),
            Self::WebIdentity { url, token_file, role, session } => {
                let form = query_string(&[
                    ("Action", "AssumeRoleWithWebIdentity"),
                    ("RoleArn", role),
                    ("RoleSessionName", session),
                    ("Version", "2011-06-15"),
                    ("WebIdentityToken", &read_token(token_file)?),
                ]);
                let request = Request::post(url).header("content-type", "application/x-www-form-urlencoded");
                let answer = text(http.send(request.body(form).map_err(failure)?))?;
                let field = |name| xml::field(&answer, name).ok_or_else(|| failure("the answer holds no keys"));
                let (access_key_id, secret_access_key) = (field("AccessKeyId")?, field("SecretAccessKey")?);
                Ok(Keys { access_key_id, secret_access_key, token: Some(field("SessionToken")?) })
            }
            Self::Container { url, token, token_file } => {
                let token = token_file.as_ref().map(read_token).transpose()?.or_else(|| token.clone());
                let request = token.into_iter().fold(Request::get(url), |it, token| it.header("authorization", token));
                serde_json::from_str(&direct(request)?).map_err(failure)
            }
            Self::Instance { url } => {
                let request = Request::put(format!("{url}/latest/api/token"));
                let token = direct(request.header("x-aws-ec2-metadata-token-ttl-seconds", "60"))?;
                let get = |path: &str| {
                    let request = Request::get(format!("{url}/latest/meta-data/iam/security-credentials/{path}"));
                    direct(request.header("x-aws-ec2-metadata-token", token.trim()))
                };
                serde_json::from_str(&get(get("")?.lines().next().unwrap_or_default())?).map_err(failure)
            }
        }
    }
}

fn container_url() -> Result<Option<String>, Fault> {
    let relative = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")?;
    Ok(relative.map(|path| format!("http://169.254.170.2{path}")).or(variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")?))
}

fn read_token(path: &OsString) -> Result<String, Fault> {
    let text = std::fs::read_to_string(path).map_err(|error| settings(format!("`{}`: {error}", path.display())))?;
    Ok(text.trim().to_owned())
}

fn text(response: Result<Response<Body>, ureq::Error>) -> Result<String, Fault> {
    let mut response = response.map_err(failure)?;
    let (status, text) = (response.status(), response.body_mut().read_to_string().map_err(failure)?);
    if status.is_success() {
        return Ok(text);
    }
    let kind = if status.is_client_error() { RemoteErrorKind::Denied } else { RemoteErrorKind::Unavailable };
    Err((kind, failure(format!("{status} {}", xml::field(&text, "Message").unwrap_or_default()).trim()).1))
}

fn failure(why: impl std::fmt::Display) -> Fault {
    (RemoteErrorKind::Unavailable, format!("the role's keys could not be fetched: {why}").into())
}
