//! Addresses that an admin gives for the service to call, and the passwords in them.

use std::net::IpAddr;

use axum::http::Uri;

use super::error::{Error, Result};

pub const WEB: &[&str] = &["http", "https"];
/// Stands for a password in replies. Sent back unchanged, it keeps that password.
pub const HIDDEN: &str = "***";
/// Cameras and relays also take passwords as options whose names end so.
const SECRET_OPTIONS: [&str; 6] = ["pass=", "password=", "pwd=", "token=", "key=", "secret="];

/// Door controllers live on private networks, so those are allowed. Cloud metadata services are link-local.
pub fn check(url: &str, schemes: &[&str], what: &str) -> Result<()> {
    let is_allowed = |uri: Uri| {
        let host = host(&uri);
        let is_link_local = match host.parse::<IpAddr>().map(|address| address.to_canonical()) {
            Ok(IpAddr::V4(address)) => address.is_link_local(),
            Ok(IpAddr::V6(address)) => address.is_unicast_link_local(),
            Err(_) => false,
        };
        uri.scheme_str().is_some_and(|scheme| schemes.contains(&scheme)) && !host.is_empty() && !is_link_local
    };
    if url.len() <= 2000 && !url.contains('#') && url.parse().is_ok_and(is_allowed) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{what} must start with {}://, have at most 2000 characters, and not be link-local; in a password, write # as %23, / as %2F and ? as %3F",
        schemes.join(":// or ")
    )))
}

/// Without the brackets of an IPv6 address.
pub fn host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}

pub struct Login {
    pub user: String,
    pub password: String,
}

/// For an address of the form `http://user:password@host/`.
pub fn login(uri: &Uri) -> Option<Login> {
    let (both, _) = uri.authority()?.as_str().rsplit_once('@')?;
    let (user, password) = both.split_once(':').unwrap_or((both, ""));
    let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some(Login { user: decoded(user), password: decoded(password) })
}

pub fn without_passwords(url: &str) -> String {
    let mut shown = url.to_owned();
    let authority = url.parse::<Uri>().ok().and_then(|uri| uri.authority().cloned());
    if let Some((both, _)) = authority.as_ref().and_then(|authority| authority.as_str().rsplit_once('@'))
        && let Some((user, _)) = both.split_once(':')
    {
        shown = shown.replacen(&format!("//{both}@"), &format!("//{user}:{HIDDEN}@"), 1);
    }
    let hide = |option: &str| {
        let lower = option.to_ascii_lowercase();
        let end_of_name = SECRET_OPTIONS.iter().filter_map(|name| Some(lower.find(name)? + name.len())).min();
        end_of_name.map_or(option.to_owned(), |end| format!("{}{HIDDEN}", &option[..end]))
    };
    Vec::from_iter(shown.split('&').map(hide)).join("&")
}

/// `given` itself, or `before` if `given` is that as a reply showed it.
pub fn with_passwords(given: String, before: Option<&str>) -> Result<String> {
    match before {
        Some(before) if without_passwords(before) == given => Ok(before.into()),
        _ if given.contains(HIDDEN) => Err(Error::invalid("the address has changed, so type its password again")),
        _ => Ok(given.trim().into()),
    }
}
