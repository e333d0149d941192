//! Whom this process trusts when it connects out.

use std::path::Path;
use std::sync::LazyLock;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

/// The operating system's authorities, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
pub fn system_roots() -> &'static [CertificateDer<'static>] {
    static ROOTS: LazyLock<Vec<CertificateDer>> = LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    &ROOTS
}

/// Empty if the text holds none.
pub fn certificates(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem).flatten().collect()
}

/// Trusts the authority in this PEM text alone, or else the system's.
pub fn trusting(authority: Option<&str>) -> rustls::ClientConfig {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(
        authority.map_or_else(|| system_roots().to_vec(), |pem| certificates(pem.as_bytes())),
    );
    let builder = rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().expect("the default provider has them");
    builder.with_root_certificates(roots).with_no_client_auth()
}

/// For a blocking client.
pub fn client_config(roots: &[CertificateDer<'static>]) -> ureq::tls::TlsConfig {
    let roots: Vec<_> = roots.iter().map(|root| ureq::tls::Certificate::from_der(root).to_owned()).collect();
    let provider = rustls::crypto::aws_lc_rs::default_provider();
    ureq::tls::TlsConfig::builder().root_certs(roots.into()).unversioned_rustls_crypto_provider(provider.into()).build()
}

/// Makes this authority the only one that connections to PostgreSQL trust, as libpq's `sslrootcert` does.
///
/// sqlx adds the given authority to the system's, and reads those through the two variables at each
/// connection. All else here uses [`system_roots`], which is read before they change.
///
/// # Safety
///
/// The process must have one thread, since this changes its environment.
pub unsafe fn pin_database_authority(authority: &Path) {
    system_roots();
    // SAFETY: the caller has promised that no other thread can be reading the environment.
    unsafe {
        std::env::set_var("SSL_CERT_FILE", authority);
        std::env::remove_var("SSL_CERT_DIR");
    }
}
