//! `project.binary`: a count, and then each setting's name and encoded value.

use crate::Cause;

const MAGIC: &[u8; 4] = b"ECFG";

/// Each name with its value, as Godot's `var_to_bytes` encodes it, in the file's order.
pub fn read_settings(bytes: &[u8]) -> Result<Vec<(&str, &[u8])>, Cause> {
    let read = || {
        let (count, mut rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let mut field = || {
            let (len, after) = rest.split_first_chunk()?;
            let field;
            (field, rest) = after.split_at_checked(u32::from_le_bytes(*len) as usize)?;
            Some(field)
        };
        (0..u32::from_le_bytes(*count)).map(|_| Some((str::from_utf8(field()?).ok()?, field()?))).collect::<Option<_>>()
    };
    read().ok_or(Cause::Damaged("Godot's project settings cannot be read"))
}

/// Undoes [`read_settings`].
pub fn write_settings(settings: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = [*MAGIC, (settings.len() as u32).to_le_bytes()].concat();
    for field in settings.iter().flat_map(|&(name, value)| [name.as_bytes(), value]) {
        bytes.extend((field.len() as u32).to_le_bytes());
        bytes.extend(field);
    }
    bytes
}
