//! Draws rectangles, text and a picture into the window's pixels.

use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont, point};

static FONT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    const LEN: usize = epaint_default_fonts::UBUNTU_LIGHT.len();
    fdeflate::decompress_to_vec_bounded(include_bytes!(concat!(env!("OUT_DIR"), "/font.zlib")), LEN + 1)
        .unwrap_or_default()
});

pub(super) struct Canvas {
    /// Each is `0xRRGGBB`.
    pub pixels: Vec<u32>,
    width: usize,
    font: FontRef<'static>,
}

#[derive(Clone, Copy)]
pub(super) struct Area {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

pub(super) struct Picture {
    width: usize,
    height: usize,
    /// Grey or red, green and blue, and then alpha.
    samples: Vec<u8>,
}

impl Area {
    pub fn holds(self, (x, y): (usize, usize)) -> bool {
        (self.x..self.x + self.width).contains(&x) && (self.y..self.y + self.height).contains(&y)
    }

    fn points(self) -> impl Iterator<Item = (usize, usize)> {
        (self.y..self.y + self.height).flat_map(move |y| (self.x..self.x + self.width).map(move |x| (x, y)))
    }
}

impl Picture {
    /// The window does without a picture that cannot be read.
    pub fn read(path: &Path) -> Option<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(std::fs::read(path).ok()?));
        decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
        let mut reader = decoder.read_info().ok()?;
        let mut samples = vec![0; reader.output_buffer_size().filter(|&size| size <= 256 << 20)?];
        let png::OutputInfo { width, height, .. } = reader.next_frame(&mut samples).ok()?;
        Some(Self { width: width as usize, height: height as usize, samples })
    }

    fn at(&self, (x, y): (usize, usize)) -> [u8; 4] {
        let step = self.samples.len() / (self.width * self.height);
        match self.samples[(y.min(self.height - 1) * self.width + x.min(self.width - 1)) * step..][..step] {
            [red, green, blue, alpha] => [red, green, blue, alpha],
            [grey, alpha] => [grey, grey, grey, alpha],
            _ => [0; 4],
        }
    }
}

impl Canvas {
    pub fn new(width: usize, height: usize, color: u32) -> Option<Self> {
        let font = FontRef::try_from_slice(&FONT).ok()?;
        Some(Self { pixels: vec![color; width * height], width, font })
    }

    pub fn fill(&mut self, area: Area, color: u32) {
        for row in self.pixels.chunks_mut(self.width).skip(area.y).take(area.height) {
            row.iter_mut().skip(area.x).take(area.width).for_each(|pixel| *pixel = color);
        }
    }

    /// Fills the area with the middle of the picture. Each pixel is the mean of those that it stands for.
    pub fn cover(&mut self, area: Area, picture: &Picture) {
        let scale = (picture.width as f32 / area.width as f32).min(picture.height as f32 / area.height as f32);
        let source = |at: usize, ours: usize, theirs: usize| {
            (theirs as f32 / 2.0 + (at as f32 - ours as f32 / 2.0) * scale) as usize
        };
        let side = (scale.ceil() as usize).max(1);
        for (x, y) in area.points() {
            let (left, top) =
                (source(x - area.x, area.width, picture.width), source(y - area.y, area.height, picture.height));
            let samples = Area { x: left, y: top, width: side, height: side }.points().map(|it| picture.at(it));
            let sums =
                samples.fold([0; 4], |sums, sample| std::array::from_fn(|it| sums[it] + usize::from(sample[it])));
            let [red, green, blue, alpha] = sums.map(|sum| (sum / (side * side)) as u8);
            self.blend((x, y), u32::from_be_bytes([0, red, green, blue]), f32::from(alpha) / 255.0);
        }
    }

    /// Writes one line from the start of its baseline, and gives where it ends.
    pub fn write(&mut self, text: &str, (x, y): (usize, usize), size: f32, color: u32) -> usize {
        let (font, mut end) = (self.font.clone().into_scaled(size), x as f32);
        for letter in text.chars().filter(|letter| !letter.is_control()) {
            let glyph = font.glyph_id(letter).with_scale_and_position(size, point(end, y as f32));
            end += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                // The font is thin, so its edges are drawn stronger.
                outline.draw(|x, y, cover| {
                    self.blend(((corner.x + x as f32) as usize, (corner.y + y as f32) as usize), color, cover.powf(0.7))
                });
            }
        }
        end as usize
    }

    pub fn measure(&self, text: &str, size: f32) -> usize {
        let font = self.font.as_scaled(size);
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum::<f32>() as usize
    }

    /// Breaks a text between its words, or within one that is longer than a line.
    pub fn wrap<'a>(&self, text: &'a str, size: f32, width: usize) -> Vec<&'a str> {
        let mut lines = Vec::new();
        for mut rest in text.lines() {
            while let Some((over, _)) = rest
                .char_indices()
                .skip(1)
                .find(|&(at, letter)| self.measure(&rest[..at + letter.len_utf8()], size) > width)
            {
                let (line, next) = rest.split_at(rest[..over].rfind(' ').filter(|&at| at > 0).unwrap_or(over));
                lines.push(line);
                rest = next.trim_start();
            }
            lines.push(rest);
        }
        lines
    }

    fn blend(&mut self, (x, y): (usize, usize), color: u32, cover: f32) {
        if let Some(pixel) = self.pixels.get_mut(y * self.width + x).filter(|_| x < self.width) {
            let (old, new) = (pixel.to_be_bytes().map(f32::from), color.to_be_bytes().map(f32::from));
            *pixel =
                u32::from_be_bytes(std::array::from_fn(|it| (old[it] + (new[it] - old[it]) * cover.min(1.0)) as u8));
        }
    }
}
