//! URLs in messages.

/// `location` without the password and the query of a URL, either of which may be a secret. A path stays as it is.
pub fn without_secrets(location: &str) -> String {
    let Some((scheme, rest)) = location.split_once("://") else { return location.to_owned() };
    // Without a user, the host comes first: a name or an address, and perhaps a port.
    let start = rest.split(['/', '?']).next().unwrap_or_default();
    let port = start.rsplit(']').next().unwrap_or_default().split_once(':').map(|(_, port)| port.parse::<u16>());
    let rest = match start.rsplit_once('@') {
        Some((user, _)) => &rest[user.len() + 1..],
        // A password with a slash in it, which was not escaped.
        None if matches!(port, Some(Err(_))) => rest.rsplit('@').next().unwrap_or_default(),
        None => rest,
    };
    format!("{scheme}://{}", rest.split('?').next().unwrap_or_default())
}
