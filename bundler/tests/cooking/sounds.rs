//! The `vorbis` cooker.

use crate::support::Project;
use crate::{build, load, number, rule};

/// `more` are further chunks.
fn wav(codec: u16, channels: u16, bits: u16, frames: u32, more: &[u8]) -> Vec<u8> {
    let align = channels * bits / 8;
    let format = [
        &codec.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &44100u32.to_le_bytes(),
        &(44100 * u32::from(align)).to_le_bytes(),
        &align.to_le_bytes(),
        &bits.to_le_bytes(),
    ];
    let data: Vec<u8> = (0..frames * u32::from(align)).map(|at| (at % 53) as u8).collect();
    [b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0", &format.concat()[..], more, b"data", &(data.len() as u32).to_le_bytes(), &data]
        .concat()
}

/// The position that the last page gives.
fn samples(ogg: &[u8]) -> usize {
    number(ogg, ogg.windows(4).rposition(|it| it == b"OggS").unwrap() + 6)
}

#[test]
fn every_kind_of_pcm_keeps_its_exact_length() {
    let odd_chunk = b"LIST\x03\0\0\0abc\0";
    for (codec, channels, bits, frames) in [(1, 1, 8, 1), (1, 2, 16, 44_101), (1, 6, 24, 1023), (3, 1, 32, 2049)] {
        let project = Project::new();
        build(project.settings(&rule("*", "vorbis", "")).write("a.wav", wav(codec, channels, bits, frames, odd_chunk)));
        let (ogg, format) = load(&project, "a.wav");
        assert_eq!((samples(&ogg), &*format), (frames as usize, "ogg"));
    }
}

#[test]
fn one_sound_gives_the_same_bytes_in_any_container() {
    let tone = || (0..2000).map(|at| ((at as f32 / 9.0).sin() * 20_000.0) as i16);
    let cook = |codec: u16, bits: u16, valid: u16, sample: &dyn Fn(i16) -> Vec<u8>| {
        let (mut file, data) = (wav(0xfffe, 1, bits, 0, &[]), tone().flat_map(sample).collect::<Vec<_>>());
        file.truncate(36);
        file[16] = 40;
        file.extend([22, valid, 4, 0, codec].into_iter().flat_map(u16::to_le_bytes).chain([0; 14]));
        let project = Project::new();
        project.write("a.wav", [&file[..], b"data", &(data.len() as u32).to_le_bytes(), &data].concat());
        build(project.settings(&rule("*", "vorbis", "")));
        load(&project, "a.wav").0
    };
    let plain = cook(1, 16, 16, &|it| it.to_le_bytes().into());
    assert!(plain == cook(1, 24, 20, &|it| (i32::from(it) << 16).to_le_bytes()[1..].into()));
    assert!(plain == cook(1, 32, 24, &|it| (i32::from(it) << 16).to_le_bytes().into()));
    assert!(plain == cook(3, 32, 32, &|it| (f32::from(it) / 32768.0).to_le_bytes().into()));
    assert!(plain == cook(3, 64, 64, &|it| (f64::from(it) / 32768.0).to_le_bytes().into()));
}

#[test]
fn a_loop_becomes_tags() {
    let sampler = [&b"smpl\x3c\0\0\0"[..], &[0; 44], &100u32.to_le_bytes(), &899u32.to_le_bytes(), &[0; 8]].concat();
    let project = Project::new();
    build(project.settings(&rule("*", "vorbis", "")).write("a.wav", wav(1, 1, 16, 1000, &sampler)));
    let text = String::from_utf8_lossy(&load(&project, "a.wav").0).into_owned();
    assert!(text.contains("LOOPSTART=100") && text.contains("LOOPLENGTH=800"));
}
