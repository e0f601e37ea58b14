//! The compressed streams of an old file, which a patch reads in their plain form.

use std::collections::BTreeSet;

use baler_delta::streams::{Format, MOST_TABLE};

use super::Span;

/// The plain bytes of some streams, and after those their recipes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// The number by which a [`Span`] names it.
    pub asset: u32,
    /// Its length.
    pub size: u64,
    /// In order.
    pub streams: Vec<Stream>,
}

/// One compressed stream.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stream {
    /// How it is compressed.
    pub format: Format,
    /// The encoder's setting, if its recipe is part of the source.
    pub setting: Option<u8>,
    /// Where it lies in the old assets.
    pub spans: Vec<Span>,
}

impl Source {
    /// Gives `emit` its bytes, in pieces. Returns false if a stream does not unpack, or if they grow past its size.
    pub fn unpack<E>(
        &self,
        mut read_old: impl FnMut(Span, &mut Vec<u8>) -> Result<(), E>,
        mut emit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<bool, E> {
        let (mut recipes, mut size) = (Vec::new(), 0);
        for Stream { format, setting, spans } in &self.streams {
            let mut packed = Vec::new();
            spans.iter().try_for_each(|&span| read_old(span, &mut packed))?;
            let Ok(unpacked) = format.unpack(&packed) else { return Ok(false) };
            if let Some(setting) = setting.filter(|_| recipes.len() < MOST_TABLE) {
                let Ok(recipe) = unpacked.recipe(setting) else { return Ok(false) };
                recipes.extend(recipe);
            }
            size += unpacked.plain.len() as u64;
            if size + recipes.len() as u64 > self.size {
                return Ok(false);
            }
            emit(&unpacked.plain)?;
        }
        emit(&recipes).map(|()| true)
    }
}

/// `spans`, with the ranges that each source is unpacked from in the place of those in that source.
pub(super) fn resolve(sources: &[Source], mut spans: Vec<Span>) -> Vec<Span> {
    let place = |span: &Span| span.asset.checked_sub(sources.first()?.asset);
    let used = BTreeSet::from_iter(spans.iter().filter_map(place));
    spans.retain(|span| place(span).is_none());
    let streams = used.into_iter().filter_map(|place| sources.get(place as usize)).flat_map(|source| &source.streams);
    spans.extend(streams.flat_map(|stream| &stream.spans));
    spans
}
