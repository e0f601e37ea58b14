//! Defold.

use super::engine::Engine;

/// In a Defold project, `.go` files are game objects, not Go source.
pub(super) const ENGINE: Engine = Engine { assets_like_code: &["go"], ..Engine::new("game.project") };
