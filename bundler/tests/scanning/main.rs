//! What builds find in each format, seen through their manifests and warnings.

/// Makes a test of each case, and lists them all for the tests that save them otherwise or damage them.
macro_rules! cases {
    ($($name:ident: $case:expr;)*) => {
        $(#[test] fn $name() { $case.check() })*

        pub fn cases() -> Vec<crate::case::Case> {
            vec![$($case),*]
        }
    };
}

mod case;
mod custom;
mod damaged;
mod engines;
mod godot;
mod godot_binary;
mod inferred;
mod maps;
mod models;
mod paths;
mod rules;
mod sample_game;
mod saved_otherwise;
mod scripts;
mod shaders;
mod sprites;
mod unity;

fn all_cases() -> impl Iterator<Item = case::Case> {
    let families = [
        custom::cases,
        engines::cases,
        godot::cases,
        godot_binary::cases,
        maps::cases,
        models::cases,
        paths::cases,
        rules::cases,
        scripts::cases,
        shaders::cases,
        sprites::cases,
        unity::cases,
    ];
    families.into_iter().flat_map(|cases| cases())
}
