use baler_manifest::format::Pointer;
use baler_manifest::{Cause, Hash};

fn pointer() -> Pointer {
    Pointer::new(Hash::of(b"manifest"), "fast1-zstd1")
}

#[test]
fn a_pointer_survives_an_editor_and_later_lines() {
    let text = pointer().to_text();
    for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n")), text + "later fact\n"] {
        assert_eq!(Pointer::parse(text.as_bytes()).unwrap(), pointer());
    }
}

#[test]
fn a_truncated_foreign_or_newer_pointer_is_refused() {
    let text = pointer().to_text();
    assert!((0..text.len() - 1).all(|len| Pointer::parse(&text.as_bytes()[..len]).is_err()));
    assert!(matches!(Pointer::parse(b"<html>"), Err(Cause::NotA(_))));
    assert!(matches!(Pointer::parse(text.replace("baler 1", "baler 2").as_bytes()), Err(Cause::TooNew { .. })));
    assert!(Pointer::parse(text.replace("fast1", "../x").as_bytes()).is_err());
}
