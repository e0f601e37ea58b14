//! Cocos Creator 2 and 3. A `.meta` in JSON gives its owner a UUID, and other files refer to that.

use super::{Format, head};
use crate::scan::read::{Json, Text, parse_json};
use crate::scan::scanned::Id;
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "meta prefab scene fire anim animgraph animgraphvari mtl pmtl", scan };

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    // Unity's files have these extensions too, and are many.
    if matches!(bytes.first(), Some(b'%' | b'f')) {
        return Ok(());
    }
    let (start, is_meta) = (head(bytes), paths::has_extension(path, "meta"));
    if !start.trim_start().starts_with(['[', '{']) || !start.contains(if is_meta { "\"uuid\"" } else { "\"__type__\"" })
    {
        return Ok(());
    }
    let text = Text::decode(bytes);
    let parsed = parse_json(&text)?;
    if is_meta {
        declare(parsed.root(), findings);
    }
    parsed.root().walk(&mut |key, value| {
        let id = match key {
            "__type__" => script(value.as_str()),
            _ if is_meta || key == "__uuid__" => uuid(value.as_str()),
            _ => None,
        };
        // The engine's own assets are not in the project, and their UUIDs look like any other.
        id.into_iter().for_each(|id| findings.add(Reference::id(id).optional().at_line(value.line())));
        true
    });
    Ok(())
}

/// Version 2 gives each part of a file, such as a sprite frame, a UUID of its own.
fn declare(meta: Json, findings: &mut Findings) {
    uuid(meta.get("uuid").as_str()).into_iter().for_each(|id| findings.declare(id));
    meta.get("subMetas").members().for_each(|(_, part)| declare(part, findings));
}

/// Version 3 names a part after an `@`.
fn uuid(text: &str) -> Option<Id<&'static str>> {
    let digits = text.split('@').next().filter(|uuid| uuid.len() == 36)?.replace('-', "");
    u128::from_str_radix(&digits, 16).ok().map(|number| Id::Uuid(number.to_be_bytes()))
}

/// A component's type is its script's UUID, as five hexadecimal digits and then Base64.
fn script(text: &str) -> Option<Id<&'static str>> {
    let (digits, packed) = text.split_at_checked(5).filter(|(_, packed)| packed.len() == 18)?;
    let add = |number: u128, digit: u8| Some(number << 6 | BASE64.iter().position(|&it| it == digit)? as u128);
    packed.bytes().try_fold(u128::from_str_radix(digits, 16).ok()?, add).map(|number| Id::Uuid(number.to_be_bytes()))
}
