//! Proofs of checks: JSON Web Tokens, signed with Ed25519 as RFC 8037 has it.

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use serde_json::{Value, json};

use crate::service::error::{Error, Result};
use crate::service::memory::Site;
use crate::store::checks::CheckRow;

const PROOF_SECONDS: i64 = 120;

pub fn proof(site: &Site, check: &CheckRow) -> Result<String> {
    let key = key(site)?;
    let issued = check.ended.unwrap_or(0) / 1000;
    let header = json!({"alg": "EdDSA", "typ": "JWT", "kid": key_id(&key)});
    let claims = json!({
        "iss": "eigengate",
        "aud": check.collection,
        "sub": check.subject,
        "jti": check.id,
        "purpose": check.purpose,
        "nonce": check.nonce,
        "iat": issued,
        "exp": issued + PROOF_SECONDS,
    });
    let signed = format!("{}.{}", encode(header.to_string()), encode(claims.to_string()));
    Ok(format!("{signed}.{}", encode(key.sign(signed.as_bytes()))))
}

pub fn key_set(site: &Site) -> Result<Value> {
    let key = key(site)?;
    let public = json!({"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "use": "sig", "kid": key_id(&key), "x": encode(key.public_key())});
    Ok(json!({"keys": [public]}))
}

fn key(site: &Site) -> Result<Ed25519KeyPair> {
    Ed25519KeyPair::from_seed_unchecked(&site.key_for("eigengate checks")?)
        .map_err(|cause| Error::Internal(cause.to_string()))
}

fn key_id(key: &Ed25519KeyPair) -> String {
    blake3::hash(key.public_key().as_ref()).to_hex()[..16].into()
}

fn encode(bytes: impl AsRef<[u8]>) -> String {
    base64_simd::URL_SAFE_NO_PAD.encode_to_string(bytes)
}
