//! The `texture` and `png` cookers.

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};

use crate::support::{Project, files};
use crate::{build, builder, faults, load, number, rule, sample};

const BC7_LINEAR: usize = 145;
const BC7_SRGB: usize = 146;

fn png(width: u32, height: u32) -> Vec<u8> {
    let image = RgbaImage::from_fn(width, height, |x, y| {
        Rgba([(x * 7) as u8, (y * 5) as u8, 9, if x % 3 == 0 { 0 } else { 255 }])
    });
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// Its Vulkan format, width, height and number of levels.
#[track_caller]
pub fn header(ktx: &[u8]) -> [usize; 4] {
    assert!(ktx.starts_with(b"\xabKTX 20"));
    [12, 20, 24, 40].map(|at| number(ktx, at))
}

#[test]
fn each_source_and_format_gives_ktx2_with_all_its_mips() {
    for (format, vulkan) in [("bc7", BC7_SRGB), ("ASTC", 158), ("astc-8x8", 172)] {
        let project = Project::new();
        project.settings(&rule("*", "texture", &format!("format = '{format}'")));
        ["wood.png", "stone.jpg", "moss.tga"].iter().for_each(|name| _ = project.write(name, sample(name)));
        build(&project);
        let headers = ["wood.png", "stone.jpg", "moss.tga"].map(|name| header(&load(&project, name).0));
        assert_eq!(headers, [[vulkan, 32, 32, 6], [vulkan, 32, 32, 6], [vulkan, 16, 16, 5]]);
    }
}

#[test]
fn a_jpeg_may_hold_plain_rgb() {
    // Adobe's marker, with no transform.
    let (project, jpeg) = (Project::new(), sample("stone.jpg"));
    let tables = jpeg.windows(2).position(|it| it == [0xff, 0xdb]).unwrap();
    project.write("a.jpg", [b"\xff\xd8\xff\xee\0\x0eAdobe\0\x64\0\0\0\0\0", &jpeg[tables..]].concat());
    build(project.settings(&rule("*", "texture", "")).write("b.jpg", jpeg));
    let [rgb, usual] = ["a.jpg", "b.jpg"].map(|name| load(&project, name).0);
    assert!(header(&rgb) == header(&usual) && rgb != usual);
}

#[test]
fn a_size_that_the_format_cannot_hold_is_kept_resized_or_padded() {
    for (keys, size, expected) in [
        ("fit = 'resize'", (30, 21), [32, 20, 6]),
        ("fit = 'pad'\nmips = false", (30, 21), [32, 24, 1]),
        ("fit = 'resize'", (1, 1), [4, 4, 3]),
        ("max_size = 18", (90, 41), [16, 8, 5]),
        ("max_size = 18\nfit = 'pad'", (17, 3), [16, 4, 5]),
    ] {
        let project = Project::new();
        build(project.settings(&rule("*", "texture", keys)).write("a.png", png(size.0, size.1)));
        assert_eq!(header(&load(&project, "a.png").0)[1..], expected, "{keys}");
    }
    let project = Project::new();
    project.settings(&rule("*", "texture", "")).write("a.png", png(30, 21));
    let (said, why) = (project.succeeds("build project -o out"), "its sides are no whole number of blocks");
    assert!(said.contains(&format!("1 file left uncooked\n    1 file: {why}\n")), "{said}");
    for command in ["inspect out", "inspect out a.png"] {
        assert!(String::from_utf8(project.run(command).stdout).unwrap().contains(why), "{command}");
    }
    let cached = serde_json::to_value(build(&project)).unwrap();
    assert_eq!((&cached["cooked"], &cached["cooking"]["kept_by_reason"]), (&0.into(), &serde_json::json!({why: 1})));
    assert_eq!(load(&project, "a.png"), (png(30, 21), "png".into()));
    build(project.settings(&rule("*", "texture", "max_size = 30")));
    assert_eq!(load(&project, "a.png").1, "png");
}

#[test]
fn a_change_of_size_that_a_referrer_cannot_follow_is_an_error() {
    let project = Project::new();
    project.write("tiles.tsx", r#"<tileset><image source="wood.png"/></tileset>"#).write("wood.png", png(30, 21));
    assert!(
        faults(project.settings(&rule("*.png", "texture", "fit = 'resize'")))[0]
            .starts_with("tiles.tsx: `wood.png` would be resized")
    );
    build(project.settings(&rule("*.png", "texture", "fit = 'pad'")));
    project.write("flag.gltf", sample("flag.gltf")).write("bumps.png", sample("bumps.png"));
    assert!(faults(&project)[0].starts_with("flag.gltf: `wood.png` would be padded"));
}

#[test]
fn an_image_that_no_model_shows_has_the_role_of_its_rule_or_its_name() {
    let project = Project::new();
    project.settings(&(rule("mask.png", "texture", "role = 'data'") + &rule("**", "texture", "")));
    let expected = [
        ("mask.png", "wood.png", BC7_LINEAR),
        ("wall_Roughness.png", "wood.png", BC7_LINEAR),
        ("wall_normal.png", "bumps.png", BC7_LINEAR),
        ("brick/normal.png", "bumps.png", BC7_LINEAR),
        ("brick/roughness.png", "wood.png", BC7_LINEAR),
        ("button_normal.png", "wood.png", BC7_SRGB),
        ("rough_metal.png", "wood.png", BC7_SRGB),
    ];
    expected.iter().for_each(|(name, source, _)| _ = project.write(name, sample(source)));
    build(&project);
    expected.iter().for_each(|(name, _, format)| assert_eq!(header(&load(&project, name).0)[0], *format, "{name}"));
}

#[test]
fn the_number_of_threads_changes_no_byte_and_one_edit_is_one_encode() {
    let project = Project::new();
    project.settings(
        &(rule("a.png", "texture", "format = 'astc'") + &rule("b.png", "texture", "") + &rule("c.png", "png", "")),
    );
    project.write("a.png", png(64, 48)).write("b.png", png(128, 64)).write("c.png", png(99, 99));
    builder(&project).jobs(1).build(project.beside("one")).unwrap();
    builder(&project).jobs(5).build(project.out()).unwrap();
    assert!(files(&project.beside("one")) == files(&project.out()));
    assert_eq!(build(project.write("b.png", png(64, 64))).cooked, 1);
}

#[test]
fn png_keeps_every_pixel_even_the_transparent_ones() {
    let (project, source) = (Project::new(), png(99, 70));
    build(project.settings(&rule("*", "png", "")).write("a.png", &source));
    let (cooked, pixels) =
        (load(&project, "a.png").0, |file: &[u8]| image::load_from_memory(file).unwrap().into_rgba8());
    assert!(cooked.len() < source.len() && pixels(&cooked) == pixels(&source));
}
