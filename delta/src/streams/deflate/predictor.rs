//! Predicts an encoder's tokens from the plain bytes, by searching as that encoder does.

use super::blocks::Token;
use super::profiles::{Key, Profile, Strategy};
use crate::common_len;

const LONGEST: usize = 258;
/// How many places of a chain a correction can name by their rank.
const MOST_RANKED: usize = 512;

pub(super) struct Predictor<'a> {
    profile: Profile,
    plain: &'a [u8],
    /// The last place with each key. As in zlib, 0 means none.
    heads: Vec<u32>,
    /// For each recent place, the one before it with its key.
    earlier: Vec<u32>,
    /// The places before this are in their chains, or were left out.
    listed: usize,
    /// Where the next token starts.
    pub at: usize,
    /// A search that looked ahead: its place, and what it found.
    ahead: (usize, Token),
}

impl<'a> Predictor<'a> {
    pub fn new(profile: Profile, plain: &'a [u8]) -> Self {
        let (heads, earlier) = (vec![0; 1 << 16], vec![0; plain.len().next_power_of_two().min(1 << 16)]);
        Self { profile, plain, heads, earlier, listed: 0, at: 0, ahead: (usize::MAX, Token::LITERAL) }
    }

    /// The token that the encoder would write next.
    #[inline]
    pub fn predict(&mut self) -> Token {
        let (at, profile) = (self.at, self.profile);
        let found = if self.ahead.0 == at { self.ahead.1 } else { self.search(at, 2) };
        match profile.strategy {
            _ if found == Token::LITERAL => found,
            Strategy::Lazy if found.len < profile.lazy => {
                let next = self.search(at + 1, found.len.into());
                if next == Token::LITERAL {
                    return found;
                }
                self.ahead = (at + 1, next);
                Token::LITERAL
            }
            Strategy::Medium => self.medium(found),
            _ => found,
        }
    }

    /// Moves past the token that the encoder really wrote.
    #[inline]
    pub fn accept(&mut self, token: Token) {
        let end = self.at + usize::from(token.len);
        if self.profile.strategy == Strategy::Greedy && token.len > self.profile.lazy {
            // zlib-ng keeps the last place.
            self.leave_out(end - usize::from(self.profile.shortest > 3 && self.profile.lazy > 0));
        }
        self.at = end;
    }

    /// The distances at which the next `len` bytes occur too, nearest first.
    pub fn distances(&mut self, len: u16) -> impl Iterator<Item = u16> {
        self.list(self.at + 1);
        let (this, wanted) = (&*self, &self.plain[self.at..][..len.into()]);
        let places = std::iter::successors(Some(this.at), |&place| Some(this.before(place))).skip(1);
        let within =
            places.take(MOST_RANKED).take_while(|&place| place > 0 && this.at.wrapping_sub(place + 1) < 1 << 15);
        within.filter(move |&place| this.plain[place..].starts_with(wanted)).map(|place| (this.at - place) as u16)
    }

    fn medium(&mut self, mut found: Token) -> Token {
        loop {
            let end = self.at + usize::from(found.len);
            if found.len > 16 * self.profile.lazy {
                self.leave_out(end - 1);
            }
            let next =
                if end + 262 < self.plain.len() + usize::from(found.len) { self.search(end, 2) } else { return found };
            self.ahead = (end, next);
            let from = end - usize::from(next.distance);
            let most = usize::from(found.len.min(256_u16.saturating_sub(next.len))).min(from - 1);
            let back = (1..=most).take_while(|back| self.plain[from - back] == self.plain[end - back]).count() as u16;
            if next == Token::LITERAL || found.len - back > 1 {
                return found;
            }
            let stretched = Token { len: next.len + back, ..next };
            if back < found.len {
                self.ahead = (self.at + 1, stretched);
                return Token::LITERAL;
            }
            found = stretched;
        }
    }

    /// The repeat at `at` that the encoder would find, if it is longer than `least`.
    #[inline]
    fn search(&mut self, at: usize, least: usize) -> Token {
        let Profile { strategy, good, nice, chain, shortest, near, reach, .. } = self.profile;
        let wanted = &self.plain[at.min(self.plain.len())..self.plain.len().min(at + LONGEST)];
        if wanted.len() <= least {
            return Token::LITERAL;
        }
        self.list(at + 1);
        let mut place = if strategy == Strategy::Runs { at.saturating_sub(1) } else { self.before(at) };
        let (mut best, mut from, nice) = (least, 0, wanted.len().min(nice.into()));
        // zlib lets only the first place lie at the full reach.
        let mut limit = at.saturating_sub(usize::from(reach) + 1);
        for _ in 0..if least >= good.into() { (chain / 4).max(1) } else { chain } {
            if place <= limit || place >= at {
                break;
            }
            if self.plain[place + best - 1..][..2] == wanted[best - 1..][..2] {
                let len = common_len(&self.plain[place..], wanted);
                if len > best {
                    (best, from) = (len, place);
                    if len >= nice {
                        break;
                    }
                }
            }
            (place, limit) = (self.before(place), at.saturating_sub(reach.into()));
        }
        let token = Token { len: best as u16, distance: (at - from) as u16 };
        let is_poor = from == 0 || token.len < shortest || token.len == shortest && token.distance > near;
        if is_poor { Token::LITERAL } else { token }
    }

    #[inline]
    fn before(&self, place: usize) -> usize {
        self.earlier[place & (self.earlier.len() - 1)] as usize
    }

    /// Puts the places before `end` in their chains.
    #[inline]
    fn list(&mut self, end: usize) {
        for place in self.listed..end {
            let word = match self.plain[place..] {
                [a, b, c, d, ..] => u32::from_le_bytes([a, b, c, d]),
                [a, b, c] => u32::from_le_bytes([a, b, c, 0]),
                _ => break,
            };
            let key = match self.profile.key {
                Key::Shifted(bits) => {
                    let (shift, [a, b, c, _]) = (bits.div_ceil(3), word.to_le_bytes().map(u32::from));
                    (a << (2 * shift) ^ b << shift ^ c) & ((1 << bits) - 1)
                }
                Key::Multiplied(factor) => word.wrapping_mul(factor) >> 16,
                Key::Chromium => word.wrapping_add(1).wrapping_mul(66521) >> 16 & 0x7fff,
            };
            let slot = place & (self.earlier.len() - 1);
            self.earlier[slot] = std::mem::replace(&mut self.heads[key as usize], place as u32);
        }
        self.listed = self.listed.max(end);
    }

    /// Keeps the places after the next one, up to `end`, out of the chains.
    fn leave_out(&mut self, end: usize) {
        self.list(self.at + 1);
        self.listed = self.listed.max(end);
    }
}
