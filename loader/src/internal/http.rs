//! The HTTP client's settings.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

/// A client that gives up when nothing moves for `timeout`, and trusts the `authorities` (PEM) or else Mozilla's.
pub fn agent(timeout: Duration, authorities: Option<&[u8]>) -> io::Result<ureq::Agent> {
    let roots = authorities.map_or(Ok(RootCerts::WebPki), certificates)?;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs only a C compiler")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    // Sockets refuse no time at all, and clocks cannot count to for ever.
    let timeout = Some(timeout.clamp(Duration::from_millis(1), Duration::from_hours(24 * 365)));
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots).build())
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
    Ok(config.build().new_agent())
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
