//! Sends requests, each through the proxy that the environment names for it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Request, Response};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, AsSendBody, Body, Proxy};

use super::proxy::{ProxyError, ProxySettings};

/// It follows no redirect, and takes no status for an error. Clones share its connections.
#[derive(Clone)]
pub struct Client {
    direct: Agent,
    /// For `http://` and for `https://`, if a proxy is set.
    proxied: [Option<Result<Agent, ProxyError>>; 2],
    proxies: Arc<ProxySettings>,
}

impl Client {
    /// A client that gives up when nothing moves for `timeout`, and trusts the `authorities` (PEM) or else Mozilla's.
    pub fn new(timeout: Duration, authorities: Option<&[u8]>) -> io::Result<Self> {
        let roots = authorities.map_or(Ok(RootCerts::WebPki), certificates)?;
        let agent = |proxy: Option<Proxy>| agent(timeout, roots.clone(), proxy);
        let proxies = ProxySettings::from_env();
        let proxied = ["http", "https"].map(|scheme| Some(proxies.proxy_for(scheme)?.map(|it| agent(Some(it)))));
        Ok(Self { direct: agent(None), proxied, proxies: Arc::new(proxies) })
    }

    /// A proxy variable that cannot be used fails with [`io::ErrorKind::InvalidInput`]: it never means going direct.
    pub fn send(&self, request: Request<impl AsSendBody>) -> Result<Response<Body>, ureq::Error> {
        let uri = request.uri();
        let proxied = self.proxied[usize::from(uri.scheme_str() == Some("https"))].as_ref();
        match proxied.filter(|_| !self.proxies.bypasses(uri.host().unwrap_or_default())) {
            None => self.direct.run(request),
            Some(Ok(agent)) => agent.run(request),
            Some(Err(error)) => Err(io::Error::new(io::ErrorKind::InvalidInput, *error).into()),
        }
    }

    /// Ignores the proxy variables, for an address that only this machine can reach.
    pub fn send_direct(&self, request: Request<impl AsSendBody>) -> Result<Response<Body>, ureq::Error> {
        self.direct.run(request)
    }
}

fn agent(timeout: Duration, roots: RootCerts, proxy: Option<Proxy>) -> Agent {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs only a C compiler")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    // Sockets refuse no time at all, and clocks cannot count to for ever.
    let timeout = Some(timeout.clamp(Duration::from_millis(1), Duration::from_hours(24 * 365)));
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots).build())
        .proxy(proxy)
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("baler/", env!("CARGO_PKG_VERSION")))
        // Ranges and sizes are those of the stored bytes.
        .accept_encoding("identity")
        .max_idle_connections(64)
        .max_idle_connections_per_host(64)
        .timeout_resolve(timeout)
        .timeout_connect(timeout)
        .timeout_recv_response(timeout)
        .timeout_per_read(timeout)
        .timeout_per_write(timeout);
    config.build().new_agent()
}

fn certificates(pem: &[u8]) -> io::Result<RootCerts> {
    let mut certificates = Vec::new();
    for item in parse_pem(pem.strip_prefix(b"\xef\xbb\xbf").unwrap_or(pem)) {
        if let PemItem::Certificate(certificate) = item.map_err(io::Error::other)? {
            certificates.push(certificate);
        }
    }
    if certificates.is_empty() {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "it holds no PEM certificate"));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}
