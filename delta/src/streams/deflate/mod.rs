//! Unpacks a deflate stream so that it can be packed again, bit for bit.
//!
//! The recipe names an encoder's [profile](profiles), and lists where the stream departs from what that predicts. For
//! zlib and zlib-ng that is hardly anywhere. For other encoders the list is long, but an edit changes it only nearby.

mod bits;
mod blocks;
mod predictor;
mod profiles;
mod trees;

use bits::{BitReader, BitWriter};
use blocks::{Block, Header, Kind, MOST_TOKENS, Token};
use predictor::Predictor;
use profiles::{PROFILES, Profile};

use super::{MOST_PACKED, MOST_PLAIN};
use crate::bytes::{Input, put_number, put_string};
use crate::{Malformed, common_len};

/// A profile is chosen by about this many plain bytes.
const SAMPLE: usize = 192 << 10;
/// A correction gives a distance as its rank below this, and otherwise as itself plus this.
const RANKS: usize = 64;

/// The plain bytes of the stream that `packed` starts with, and that stream's length.
pub(super) fn inflate(packed: &[u8]) -> Result<(Vec<u8>, usize), Malformed> {
    let (mut reader, mut plain) = (BitReader::new(packed), Vec::new());
    while !Block::read(&mut reader, &mut plain, MOST_PLAIN)?.is_last {}
    Ok((plain, reader.align()?))
}

/// How many bytes of `packed` read as deflate, up to the stream's end or to its first fault.
pub(super) fn readable_len(packed: &[u8]) -> usize {
    let (mut reader, mut plain) = (BitReader::new(&packed[..packed.len().min(MOST_PACKED)]), Vec::new());
    while Block::read(&mut reader, &mut plain, MOST_PLAIN).is_ok_and(|block| !block.is_last) {}
    reader.passed()
}

/// Gives `take` each block of a stream that has been inflated before, until it returns false.
fn each_block(packed: &[u8], mut take: impl FnMut(Block) -> bool) -> Result<(), Malformed> {
    let (mut reader, mut window) = (BitReader::new(packed), Vec::new());
    loop {
        window.drain(..window.len().saturating_sub(1 << 15));
        let block = Block::read(&mut reader, &mut window, MOST_PLAIN)?;
        if block.is_last | !take(block) {
            return Ok(());
        }
    }
}

/// The profile that predicts the start of a stream best. `likely` is tried first.
pub(super) fn choose_profile(packed: &[u8], plain: &[u8], likely: u8) -> Result<u8, Malformed> {
    let (mut sample, mut size) = (Vec::new(), 0);
    each_block(packed, |block| {
        size += block.tokens.iter().map(|token| usize::from(token.len)).sum::<usize>();
        sample.push(block);
        size < SAMPLE
    })?;
    let mut best = (usize::MAX, 0);
    for number in [likely].into_iter().chain((0..PROFILES.len() as u8).filter(|&it| it != likely)) {
        let Some(&profile) = PROFILES.get(usize::from(number)).filter(|_| best.0 > 0) else { continue };
        let misses = count_misses(&sample, Predictor::new(profile, plain), best.0);
        best = if misses < best.0 { (misses, number) } else { best };
    }
    Ok(best.1)
}

/// It stops counting at `most`.
fn count_misses(blocks: &[Block], mut predictor: Predictor<'_>, most: usize) -> usize {
    let (mut misses, mut size) = (0, 0);
    for block in blocks {
        if let Kind::Stored(len) = block.kind {
            predictor.at += usize::from(len);
        }
        for &token in &block.tokens {
            misses += usize::from(predictor.predict() != token);
            predictor.accept(token);
            size += usize::from(token.len);
            if misses >= most || size >= SAMPLE {
                return misses;
            }
        }
    }
    misses
}

fn profile(number: u8) -> Result<Profile, Malformed> {
    PROFILES.get(usize::from(number)).copied().ok_or(Malformed)
}

/// Appends the recipe of a stream that inflates to `plain`: its blocks as one string, and then its corrections.
pub(super) fn write_recipe(packed: &[u8], plain: &[u8], number: u8, out: &mut Vec<u8>) -> Result<(), Malformed> {
    let mut predictor = Predictor::new(profile(number)?, plain);
    let (mut blocks, mut corrections, mut hits) = (Vec::new(), Vec::new(), 0);
    each_block(packed, |block| {
        let start = predictor.at;
        for &token in &block.tokens {
            if predictor.predict() == token {
                hits += 1;
            } else {
                put_number(&mut corrections, std::mem::take(&mut hits));
                put_token(token, &mut predictor, &mut corrections);
            }
            predictor.accept(token);
        }
        // A block that ends with the plain bytes need not give its length.
        let count = if predictor.at == plain.len() { 0 } else { block.tokens.len() as u64 + 1 };
        let mut put_kind =
            |kind: u64, count: u64| put_number(&mut blocks, count << 3 | kind << 1 | u64::from(block.is_last));
        match &block.kind {
            Kind::Stored(len) => {
                put_kind(0, (*len).into());
                predictor.at += usize::from(*len);
            }
            Kind::Fixed => put_kind(1, count),
            Kind::Dynamic(header) => {
                let differences = header_differences(header, trees::lengths(&block.tokens, &plain[start..]));
                let is_predicted = differences == [0; 4];
                put_kind(if is_predicted { 2 } else { 3 }, count);
                blocks.extend(differences.iter().filter(|_| !is_predicted));
            }
        }
        true
    })?;
    put_string(out, &blocks);
    out.extend(corrections);
    Ok(())
}

/// Undoes [`inflate`].
pub(super) fn deflate(plain: &[u8], number: u8, mut recipe: Input<'_>) -> Result<Vec<u8>, Malformed> {
    let (mut predictor, mut out) = (Predictor::new(profile(number)?, plain), BitWriter::default());
    let (mut blocks, corrections) = (Input(recipe.string()?), &mut recipe);
    let hits_ahead = |input: &mut Input<'_>| if input.0.is_empty() { Ok(u64::MAX) } else { input.number() };
    let mut hits = hits_ahead(corrections)?;
    loop {
        let (head, start, mut tokens) = (blocks.at_most((MOST_TOKENS + 2) << 3)?, predictor.at, Vec::new());
        let (count, kind, is_last) = (head >> 3, head >> 1 & 3, head & 1 == 1);
        while kind != 0 && tokens.len() + 1 != count && predictor.at < plain.len() {
            let mut token = predictor.predict();
            hits = match hits.checked_sub(1) {
                Some(left) => left,
                None => {
                    token = take_token(&mut predictor, plain.len(), corrections)?;
                    hits_ahead(corrections)?
                }
            };
            predictor.accept(token);
            tokens.push(token);
            Malformed::unless(tokens.len() <= MOST_TOKENS)?;
        }
        let predicted = || trees::lengths(&tokens, &plain[start..]);
        let kind = match kind {
            0 => {
                predictor.at += count;
                Kind::Stored(count.try_into().map_err(|_| Malformed)?)
            }
            1 => Kind::Fixed,
            2 => Kind::Dynamic(take_header(predicted(), &mut Input(&[0; 4]))?),
            _ => Kind::Dynamic(take_header(predicted(), &mut blocks)?),
        };
        Block { is_last, kind, tokens }.write(plain.get(start..predictor.at).ok_or(Malformed)?, &mut out)?;
        Malformed::unless(out.bytes.len() <= MOST_PACKED)?;
        if is_last {
            out.align();
            return Ok(out.bytes);
        }
    }
}

fn put_token(token: Token, predictor: &mut Predictor<'_>, out: &mut Vec<u8>) {
    put_number(out, u64::from(token.len).saturating_sub(2));
    if token != Token::LITERAL {
        let rank = predictor.distances(token.len).take(RANKS).position(|distance| distance == token.distance);
        put_number(out, rank.unwrap_or(RANKS + usize::from(token.distance) - 1) as u64);
    }
}

fn take_token(predictor: &mut Predictor<'_>, size: usize, input: &mut Input<'_>) -> Result<Token, Malformed> {
    let len = input.at_most(256)? as u16 + 2;
    if len == 2 {
        return Ok(Token::LITERAL);
    }
    Malformed::unless(predictor.at + usize::from(len) <= size)?;
    let distance = match input.at_most(RANKS + (1 << 15) - 1)? {
        rank @ ..RANKS => predictor.distances(len).nth(rank).ok_or(Malformed)?,
        far => (far - RANKS + 1) as u16,
    };
    Ok(Token { len, distance })
}

/// Each of a header's lists is predicted from the true ones before it.
fn header_differences(header: &Header, [literals, distances]: [Vec<u8>; 2]) -> Vec<u8> {
    let mut out = Vec::new();
    put_difference(&header.literals, &literals, &mut out);
    put_difference(&header.distances, &distances, &mut out);
    put_difference(&header.runs, &trees::runs([&header.literals, &header.distances]), &mut out);
    put_difference(&header.run_codes, &trees::run_codes(&header.runs), &mut out);
    out
}

fn take_header([literals, distances]: [Vec<u8>; 2], input: &mut Input<'_>) -> Result<Header, Malformed> {
    let (literals, distances) = (take_difference(literals, input)?, take_difference(distances, input)?);
    let runs = take_difference(trees::runs([&literals, &distances]), input)?;
    let run_codes = take_difference(trees::run_codes(&runs), input)?;
    Ok(Header { literals, distances, runs, run_codes })
}

/// 0 if the two are equal. Otherwise, the lengths of their common start and end, and the differences in between.
fn put_difference(actual: &[u8], predicted: &[u8], out: &mut Vec<u8>) {
    if actual == predicted {
        return out.push(0);
    }
    let start = common_len(actual, predicted);
    let end = actual[start..].iter().rev().zip(predicted[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let middle = (start..actual.len() - end).map(|at| actual[at].wrapping_sub(predicted.get(at).copied().unwrap_or(0)));
    put_number(out, start as u64 + 1);
    put_number(out, end as u64);
    put_string(out, &Vec::from_iter(middle));
}

fn take_difference(predicted: Vec<u8>, input: &mut Input<'_>) -> Result<Vec<u8>, Malformed> {
    let Some(start) = input.at_most(predicted.len() + 1)?.checked_sub(1) else { return Ok(predicted) };
    let (end, middle) = (input.at_most(predicted.len())?, input.string()?);
    Malformed::unless(middle.len() <= 1024)?;
    let middle = (start..).zip(middle).map(|(at, it)| it.wrapping_add(predicted.get(at).copied().unwrap_or(0)));
    Ok([&predicted[..start], &Vec::from_iter(middle), &predicted[predicted.len() - end..]].concat())
}
