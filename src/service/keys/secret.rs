pub const KEY_PREFIX: &str = "egk_";
pub const TOKEN_PREFIX: &str = "egt_";

/// What the holder of a key or a token sends.
pub struct Secret(pub String);

impl Secret {
    pub fn new(prefix: &str) -> Self {
        Self(format!("{prefix}{}", base64_simd::URL_SAFE_NO_PAD.encode_to_string(rand::random::<[u8; 32]>())))
    }

    pub fn hash(&self) -> String {
        blake3::hash(self.0.as_bytes()).to_string()
    }
}
