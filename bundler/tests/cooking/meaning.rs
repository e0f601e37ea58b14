//! The `texture` cooker never changes what an image means.

use baler::cook::{Cooker, Job, Keys, NoProject, Recipe, Role};
use image::{Rgba, RgbaImage};
use png::ColorType;

use crate::image_files::{cook, decode, is_srgb, photo, png_info, raw_png, to_png};
use crate::support::{Project, noise};
use crate::{build, faults, load, rule, sample};

const FORMATS: [&str; 4] = ["format = 'bc7'", "format = 'astc'", "format = 'basis'", "format = 'webp'"];

fn exif(orientation: u8) -> Vec<u8> {
    [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]].concat()
}

fn jpeg_with(exif: &[u8]) -> Vec<u8> {
    [b"\xff\xd8\xff\xe1\0", &[8 + exif.len() as u8][..], b"Exif\0\0", exif, &sample("stone.jpg")[2..]].concat()
}

#[test]
fn a_file_that_says_more_than_the_result_could_is_kept() {
    let with = |chunks: &[(&[u8; 4], &[u8])]| raw_png(png_info(8, 8, ColorType::Rgba, 8), chunks, &photo(1, 8, 8));
    let grey = |samples: &[u8]| raw_png(png_info(8, 8, ColorType::Grayscale, 16), &[], samples);
    let heights: Vec<u8> = (0..64u16).flat_map(|it| (20_000 + 40 * it).to_be_bytes()).collect();
    let frame = [&[0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 8][..], &[0; 14]].concat();
    for (source, reason) in [
        (jpeg_with(&exif(6)), "EXIF"),
        (jpeg_with(&exif(2)), "EXIF"),
        (with(&[(b"eXIf", &exif(3))]), "EXIF"),
        (with(&[(b"acTL", &[0, 0, 0, 1, 0, 0, 0, 0]), (b"fcTL", &frame)]), "animated"),
        (with(&[(b"gAMA", &100_000u32.to_be_bytes())]), "colour space"),
        (grey(&heights), "16 bits"),
        (b"GIF89a\x01\0\x01\0\0\0\0;".to_vec(), "not a PNG"),
    ] {
        FORMATS.iter().for_each(|keys| assert!(cook("a.png", &source, keys).unwrap_err().contains(reason), "{reason}"));
    }
    // These only look like those.
    let widened: Vec<u8> = (0..64).flat_map(|it| [it, it]).collect();
    for source in [jpeg_with(&exif(1)), with(&[(b"gAMA", &45_455u32.to_be_bytes())]), grey(&widened)] {
        cook("a.png", &source, "").unwrap();
    }
}

#[test]
fn colour_under_zero_alpha_stays_unless_it_is_an_editors_filler() {
    let halves = |left: [u8; 4], right: [u8; 4]| {
        to_png(&RgbaImage::from_fn(32, 32, |x, _| Rgba(if x < 16 { left } else { right })))
    };
    for keys in FORMATS {
        for source in [halves([255, 0, 0, 0], [0, 0, 0, 255]), halves([250, 9, 9, 0], [9, 99, 9, 255])] {
            let cooked = cook("a.png", &source, keys).unwrap();
            assert!(decode(&cooked, 0)[(14, 0)][0] > 240, "{keys}");
            assert!(keys.contains("webp") || decode(&cooked, 5)[(0, 0)][0] > 100, "{keys}");
        }
    }
    let cooked = cook("a.png", &halves([0, 0, 0, 0], [9, 200, 9, 255]), "").unwrap();
    assert!(decode(&cooked, 0)[(15, 0)][1] > 190);
}

#[test]
fn a_cutout_covers_as_much_in_its_mips() {
    let leaves = noise(1, 32 * 32);
    let image = RgbaImage::from_fn(64, 64, |x, y| {
        Rgba([30, 160, 30, if leaves[(y / 2 * 32 + x / 2) as usize] < 77 { 255 } else { 0 }])
    });
    for (keys, cutoff) in [("", 128), ("alpha_cutoff = 0.8", 204), ("format = 'basis'", 128), ("max_size = 16", 128)] {
        let cooked = cook("a.png", &to_png(&image), keys).unwrap();
        for level in (0..4).map(|level| decode(&cooked, level)).filter(|level| level.width() >= 8) {
            let share = level.pixels().filter(|pixel| pixel[3] >= cutoff).count() as f64 / level.pixels().len() as f64;
            assert!((0.2..0.42).contains(&share), "{keys}: {share} at {} pixels", level.width());
        }
    }
}

#[test]
fn materials_and_sidecars_come_before_the_name_and_the_pixels_after_it() {
    let project = Project::new();
    project.settings(&rule("*.png", "texture", ""));
    project.write("m.mtl", "newmtl a\r\nmap_Kd paint_roughness.png\r\nbump -bm 2 tiles.png\r\n");
    project.write("bevy.png.meta", "(asset: Load(settings: (format: FromExtension, is_srgb: false)))");
    project.write("unity.png.meta", "TextureImporter:\n  mipmaps:\n    sRGBTexture: 0\n");
    let names = ["paint_roughness.png", "tiles.png", "bevy.png", "unity.png", "plain.png"];
    names.iter().for_each(|name| _ = project.write(name, sample("wood.png")));
    build(project.write("unnamed.png", sample("bumps.png")));
    assert_eq!(names.map(|name| is_srgb(&load(&project, name).0)), [true, false, false, false, true]);
    assert!(!is_srgb(&load(&project, "unnamed.png").0));

    assert_eq!(build(project.write("bevy.png.meta", "(is_srgb: true)")).warnings.len(), 0);
    assert!(is_srgb(&load(&project, "bevy.png").0));
}

#[test]
fn a_file_that_declares_more_pixels_than_it_holds_is_refused_by_name() {
    let mut png = Vec::new();
    let mut writer =
        png::Encoder::with_info(&mut png, png_info(16384, 16384, ColorType::Rgba, 16)).unwrap().write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, b"\x78\x9c\x03\0\0\0\0\x01").unwrap();
    drop(writer);
    let (mut jpeg, mut tga) = (sample("stone.jpg"), sample("moss.tga"));
    let frame = jpeg.windows(2).position(|it| it == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x40, 0, 0x40, 0]);
    tga[12..16].copy_from_slice(&[0, 0x40, 0, 0x40]);
    for (cooker, name, source) in
        [("png", "a.png", &png), ("texture", "a.png", &png), ("texture", "a.jpg", &jpeg), ("texture", "a.tga", &tga)]
    {
        let fault = faults(Project::new().settings(&rule("*", cooker, "")).write(name, source)).remove(0);
        assert!(fault.starts_with(name) && fault.contains("declares 16384 by 16384 pixels"), "{fault}");
    }
}

#[test]
fn a_large_image_is_scaled_down_without_being_held_whole() {
    let source = raw_png(png_info(1024, 1024, ColorType::Grayscale, 1), &[], &[0xaa; 128 * 1024]);
    let (keys, mut outputs) = (Keys::from_iter([("max_size".into(), 16.into())]), Vec::new());
    let job = Job::new(&source, "png", Recipe::new(&keys, false, Role::Color), &NoProject);
    let memory = allocation_counter::measure(|| outputs = baler_cookers::Texture.cook(&job).unwrap());
    assert!(memory.bytes_max < 512 << 10, "{memory:?}");
    // Half of the light is 188 in sRGB.
    assert!(decode(&outputs[0].bytes, 0)[(7, 7)][0].abs_diff(188) <= 1);
}
