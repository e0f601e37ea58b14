//! `png`: makes a PNG smaller, and changes no pixel.

use serde::Deserialize;

use crate::cooker::refuse;
use crate::texture::decode;
use crate::{CookError, Cooker, Job, Output, Recipe};

/// The `png` cooker.
#[derive(Debug)]
pub struct Png;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    level: Option<u8>,
}

fn level(recipe: Recipe<'_>) -> Result<u8, CookError> {
    match recipe.parse::<Options>()?.level {
        Some(7..) => refuse!("`level` is from 0 to 6"),
        level => Ok(level.unwrap_or(if recipe.is_release { 4 } else { 2 })),
    }
}

impl Cooker for Png {
    fn revision(&self) -> &str {
        "png-1"
    }

    fn resolve(&self, recipe: Recipe<'_>) -> Result<String, CookError> {
        Ok(level(recipe)?.to_string())
    }

    fn memory(&self, job: &Job<'_>) -> u64 {
        decode::size(job.bytes).map_or(0, |(width, height)| 32 * u64::from(width) * u64::from(height))
    }

    fn cook(&self, job: &Job<'_>) -> Result<Vec<Output>, CookError> {
        if !job.bytes.starts_with(decode::PNG_MAGIC) {
            refuse!("it is not a PNG");
        }
        decode::size(job.bytes)?;
        // The presets keep every chunk, and the colours of transparent pixels.
        let options = oxipng::Options::from_preset(level(job.recipe)?);
        Ok(vec![Output::new(oxipng::optimize_from_memory(job.bytes, &options).map_err(decode::damaged)?)])
    }
}
