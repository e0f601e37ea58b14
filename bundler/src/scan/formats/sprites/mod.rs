//! Sprite sheets, bitmap fonts, and what else 2D games load.

pub mod atlas;
pub mod bmfont;
pub mod live2d;
pub mod phaser;
pub mod sheet;
pub mod skin;
