//! Codes values in as few bits as their contexts allow.

mod coder;
mod model;

pub(crate) use coder::{Coder, Decoder, Encoder};
pub(crate) use model::{Model, hash};
