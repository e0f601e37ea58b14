//! Spine's and libGDX's texture atlases: the image of each page, and the regions that fonts may use.

use crate::scan::formats::Format;
use crate::scan::read::Text;
use crate::scan::scanned::Id;
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "atlas", scan };

const PAGE_FIELDS: [&str; 6] = ["size", "format", "filter", "repeat", "pma", "scale"];
/// Each region has one of these, and no page does.
const REGION_FIELDS: [&str; 2] = ["xy", "bounds"];

/// Pages and regions are both a name and then `key: value` lines. Their keys tell them apart even where an editor has
/// added or dropped blank lines, and tell other programs' `.atlas` files from these.
fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    let mut lines = text.filled_lines().peekable();
    while let Some(name) = lines.next() {
        let (mut like_page, mut like_region) = (false, false);
        while let Some((key, _)) = lines.next_if(|line| is_field(line)).and_then(|line| line.split_once(':')) {
            like_page |= PAGE_FIELDS.contains(&key.trim_end());
            like_region |= REGION_FIELDS.contains(&key.trim_end());
        }
        if like_page && !like_region && !is_field(name) && !paths::extension(name).is_empty() {
            findings.add(Reference::new(name).at_line(text.line_of(name)));
        } else if like_region && let Some(region) = paths::join(paths::folder(path), name, &mut String::new()) {
            findings.declare(Id::Region(region));
        }
    }
    Ok(())
}

fn is_field(line: &str) -> bool {
    line.contains(':') && !paths::is_absolute(line)
}
