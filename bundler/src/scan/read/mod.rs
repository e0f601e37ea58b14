//! The syntaxes that several formats share.

mod binary;
mod comments;
mod json;
mod names;
mod numbered;
mod text;
mod tokens;
mod xml;

pub(super) use binary::Binary;
pub(super) use json::{Json, parse_json};
pub(super) use names::{file_names, qualified, readings, words};
pub(super) use numbered::numbered_names;
pub(crate) use text::Text;
pub(crate) use tokens::{Dialect, Kind, Token, Tokens};
pub(super) use xml::parse_xml;
