//! Ed25519 keys, and how they are written down.

use std::fmt;
use std::str::FromStr;

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};

use super::lines::{from_hex, to_hex};

const PUBLIC: &str = "baler-public-";
const SECRET: &str = "baler-secret-";

/// Checks releases. It prints as, and parses from, the text of a `.pub` file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PublicKey([u8; 32]);

/// Signs releases. It parses from the text of a key file.
#[derive(Clone)]
pub struct SecretKey([u8; 32]);

/// Why some text is not a key. The message never repeats the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct KeyError(&'static str);

impl SecretKey {
    /// Makes a key from the system's randomness.
    #[cfg(not(target_family = "wasm"))]
    pub fn generate() -> std::io::Result<Self> {
        let mut seed = [0; 32];
        ring::rand::SecureRandom::fill(&ring::rand::SystemRandom::new(), &mut seed)
            .map_err(|_| std::io::Error::other("the system gave no random bytes"))?;
        Ok(Self(seed))
    }

    /// The key that games check its signatures with.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.pair().public_key().as_ref().try_into().expect("an Ed25519 key has 32 bytes"))
    }

    /// The text of its key file. Whoever has this can publish.
    pub fn reveal(&self) -> String {
        spell(SECRET, &self.0)
    }

    pub(super) fn sign(&self, message: &[u8]) -> String {
        to_hex(self.pair().sign(message).as_ref())
    }

    fn pair(&self) -> Ed25519KeyPair {
        Ed25519KeyPair::from_seed_unchecked(&self.0).expect("any 32 bytes are a seed")
    }
}

impl PublicKey {
    pub(super) fn has_signed(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        UnparsedPublicKey::new(&ED25519, self.0).verify(message, signature).is_ok()
    }
}

/// A checksum follows the key, so that a mistyped or invented one is refused at once.
fn spell(prefix: &str, key: &[u8; 32]) -> String {
    format!("{prefix}{}{:08x}", to_hex(key), crc32fast::hash(key))
}

fn read(text: &str, prefix: &str) -> Result<[u8; 32], KeyError> {
    let text = text.replace(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '"' | '\''), "").to_lowercase();
    let Some(digits) = text.strip_prefix(prefix) else {
        return Err(KeyError(match prefix {
            PUBLIC if text.starts_with(SECRET) => "this is the secret key; players get only the `.pub` file",
            SECRET if text.starts_with(PUBLIC) => "this is the public key; publishing needs the secret one",
            _ => "not a Baler key; `baler keygen` makes one",
        }));
    };
    let key = digits.get(..64).and_then(from_hex).filter(|key| spell(prefix, key) == text);
    key.ok_or(KeyError("the key is truncated or mistyped, or other text follows it"))
}

impl FromStr for PublicKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        read(text, PUBLIC).map(Self)
    }
}

impl FromStr for SecretKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        read(text, SECRET).map(Self)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&spell(PUBLIC, &self.0))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey(for {})", self.public_key())
    }
}
