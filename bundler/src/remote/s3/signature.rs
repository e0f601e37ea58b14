//! Signs a request with AWS Signature Version 4.

use std::collections::BTreeMap;
use std::time::SystemTime;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ring::{digest, hmac};

#[derive(Clone, serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Keys {
    pub access_key_id: String,
    pub secret_access_key: String,
    pub token: Option<String>,
}

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.remove(b'/');

/// What a signature covers.
pub(super) struct Signed<'a> {
    pub method: &'a str,
    /// Escaped already, as is `query`.
    pub path: &'a str,
    pub query: &'a str,
    pub body: &'a [u8],
    pub region: &'a str,
}

impl Signed<'_> {
    /// Adds the date, the body's hash and the signature to `headers`, whose names are in lower case.
    pub fn sign(&self, keys: &Keys, headers: &mut BTreeMap<&'static str, String>) {
        let Self { method, path, query, body, region } = self;
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(['-', ':'], "");
        let body_hash = sha256(body);
        headers.extend([("x-amz-date", time.clone()), ("x-amz-content-sha256", body_hash.clone())]);
        headers.extend(keys.token.clone().map(|token| ("x-amz-security-token", token)));

        let names = headers.keys().copied().collect::<Vec<_>>().join(";");
        let lines: String = headers.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
        let request = format!("{method}\n{path}\n{query}\n{lines}\n{names}\n{body_hash}");
        let scope = [&time[..8], region, "s3", "aws4_request"];
        let text = format!("AWS4-HMAC-SHA256\n{time}\n{}\n{}", scope.join("/"), sha256(request.as_bytes()));

        let mac = |key: Vec<u8>, part: &str| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
        };
        let signature = hex(&mac(scope.into_iter().fold(format!("AWS4{}", keys.secret_access_key).into(), mac), &text));
        let credential = format!("{}/{}", keys.access_key_id, scope.join("/"));
        let value = format!("AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders={names}, Signature={signature}");
        headers.insert("authorization", value);
    }
}

pub(super) fn escape_path(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED_IN_PATH).to_string()
}

/// `pairs` are sorted by name.
pub(super) fn query_string(pairs: &[(&str, &str)]) -> String {
    pairs
        .iter()
        .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, ESCAPED)))
        .collect::<Vec<_>>()
        .join("&")
}

fn sha256(bytes: &[u8]) -> String {
    hex(digest::digest(&digest::SHA256, bytes).as_ref())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
