//! Bevy. Its paths start at the `assets` folder, which may be the project or lie in it.

pub mod scene;
pub mod shader;
