//! Large inputs cost no more than they must.

use baler::scan::scan_in_memory;

use crate::support::Project;

#[test]
fn scanning_takes_less_than_twice_a_files_size_besides_the_file() {
    let many = |item: &str| vec![item; 2_000_000 / item.len()].join("");
    let image = r#""tilesets": [{"image": "t.png"}]"#;
    for (name, text) in [
        ("numbers.tmj", format!(r#"{{"layers": [{{"data": [{}0]}}], {image}}}"#, many("0,"))),
        (
            "objects.tmj",
            format!(r#"{{"layers": [{{"objects": [{}{{}}]}}], {image}}}"#, many(r#"{"id":1,"name":"a"},"#)),
        ),
        ("tiles.tmx", format!(r#"<map>{}<image source="t.png"/></map>"#, many(r#"<tile gid="1"/>"#))),
    ] {
        let project = [(name, text.as_bytes()), ("t.png", b"")].into();
        let peak = allocation_counter::measure(|| assert_eq!(scan_in_memory(&project).0.len(), 1)).bytes_max;
        assert!(peak < 2 * text.len() as u64, "{name}: {peak} bytes");
    }
}

#[test]
fn thousands_of_patterns_choose_the_right_files() {
    let project = Project::new();
    (0..200).for_each(|number| _ = project.write(&format!("d{}/File{number}.txt", number % 7), number.to_string()));
    let patterns: Vec<String> = (0..4000).map(|number| format!("**/file{}.*", 2 * number)).collect();
    let report = project.settings(&format!("[build]\nexclude = {patterns:?}")).build();
    let is_odd = |path: &str| path.trim_end_matches(".txt").ends_with(['1', '3', '5', '7', '9']);
    assert!(report.assets == 100 && report.manifest.assets().all(|asset| is_odd(asset.path())));
}

#[test]
fn only_a_near_name_is_suggested() {
    let project = Project::new();
    assert!(project.settings("[build]\nunreferensed = 'skip'").failure().contains("the nearest is `unreferenced`"));
    assert!(!project.settings("[build]\nzzzzzz = 'skip'").failure().contains("the nearest is"));
}
