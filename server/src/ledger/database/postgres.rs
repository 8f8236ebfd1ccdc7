//! What only PostgreSQL needs: settings, and libpq's rule for verifying certificates.

use crate::ledger::LedgerError;

/// PostgreSQL keeps a statement's plan while the tables grow, so these settings make it use the indexes from the start.
/// Replicas wait for each other's row locks and then go on, which a stricter isolation level would turn into errors.
pub(super) const SETTINGS: &str = "
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET jit = off; SET client_min_messages = warning; SET default_transaction_isolation = 'read committed'";

/// The URL as sqlx must get it. With a root certificate, libpq verifies the server under `sslmode=require` too, but
/// sqlx does not. `variable` reads the environment.
pub(super) fn url(given: &str, variable: impl Fn(&str) -> Option<String>) -> Result<String, LedgerError> {
    if !given.starts_with("postgres://") && !given.starts_with("postgresql://") {
        return Err(LedgerError::database("the URL does not start with postgres://"));
    }
    let query = given.split_once('?').map(|(_, query)| query);
    let setting = |keys: &[&str], name| {
        let pairs = form_urlencoded::parse(query.unwrap_or_default().as_bytes());
        let value = pairs.filter(|(key, _)| keys.contains(&&**key)).last();
        value.map(|(_, value)| value.into_owned()).or_else(|| variable(name))
    };
    let in_home = variable("HOME").map(|home| format!("{home}/.postgresql/root.crt"));
    let in_home = in_home.filter(|path| std::path::Path::new(path).exists());
    let root = setting(&["sslrootcert", "ssl-root-cert", "ssl-ca"], "PGSSLROOTCERT").or(in_home);
    let mode = setting(&["sslmode", "ssl-mode"], "PGSSLMODE").unwrap_or_default().to_lowercase();
    let (Some(root), "require" | "verify-ca" | "verify-full") = (root, &*mode) else {
        return Ok(given.into());
    };
    let mut added = form_urlencoded::Serializer::new(String::new());
    added
        .append_pair("sslmode", if mode == "require" { "verify-ca" } else { &mode })
        .append_pair("sslrootcert", &root);
    Ok(format!("{given}{}{}", if query.is_some() { '&' } else { '?' }, added.finish()))
}

#[cfg(test)]
mod tests {
    use sqlx::postgres::{PgConnectOptions, PgSslMode};

    #[test]
    fn a_root_certificate_is_never_ignored_where_tls_is_required() {
        let mode = |query: &str, root: Option<&str>| {
            let variable = |name: &str| root.filter(|_| name == "PGSSLROOTCERT").map(String::from);
            let url = super::url(&format!("postgres://db/ledger?{query}"), variable).unwrap();
            url.parse::<PgConnectOptions>().unwrap().get_ssl_mode()
        };
        assert!(matches!(mode("sslmode=require&sslrootcert=ca.pem", None), PgSslMode::VerifyCa));
        assert!(matches!(mode("sslmode=require", Some("ca.pem")), PgSslMode::VerifyCa));
        assert!(matches!(mode("sslmode=verify-full", Some("ca.pem")), PgSslMode::VerifyFull));
        assert!(matches!(mode("sslmode=require", None), PgSslMode::Require));
    }
}
