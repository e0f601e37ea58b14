//! Picks elements out of S3's answers, which are small and flat.

use quick_xml::Reader;
use quick_xml::events::Event;

/// What lies inside each element called `name`, as it is written.
pub(super) fn elements<'a>(xml: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let mut reader = Reader::from_str(xml);
    std::iter::from_fn(move || {
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) if tag.local_name().into_inner() == name => {
                    let span = reader.read_to_end(tag.name()).ok()?;
                    return xml.get(span.start as usize..span.end as usize);
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    })
}

/// The text of the first element called `name`.
pub(super) fn field(xml: &str, name: &str) -> Option<String> {
    Some(quick_xml::escape::unescape(elements(xml, name).next()?).ok()?.into_owned())
}
