//! The plugin under Bevy's real `AssetServer`, in a headless app.

mod loading;
mod models;
mod reloading;
mod rig;
