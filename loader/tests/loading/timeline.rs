//! The stream of events.

use baler_loader::{Event, Loader};

use crate::two_levels;

#[test]
fn the_timeline_has_requests_assets_bundles_and_marks_in_order() {
    let loader = Loader::builder().record_events(true).with_build(two_levels().build());
    loader.mark("cave");
    let level = loader.load("c").unwrap();
    assert_eq!(loader.snapshot().assets[0].mark.as_deref(), Some("cave"));
    drop(level);

    let timeline = loader.take_timeline();
    assert!(timeline.is_sorted_by_key(|timed| timed.time) && loader.take_timeline().is_empty());
    let shown: Vec<String> = timeline.iter().map(|timed| serde_json::to_string(&timed.event).unwrap()).collect();
    let expected = [
        r#"{"mark":"cave"}"#,
        r#"{"bundle_opened":"c"}"#,
        r#"{"request_started":{"request":1,"assets":["c"]}}"#,
        r#"{"asset_loaded":"c"}"#,
        r#"{"request_ended":{"request":1,"is_ready":true}}"#,
        r#"{"asset_freed":"c"}"#,
        r#"{"bundle_closed":"c"}"#,
    ];
    assert_eq!(shown, expected);
}

#[test]
fn it_is_bounded_and_off_unless_asked_for() {
    let kept = |loader: Loader| {
        (0..5).for_each(|number| loader.mark(&number.to_string()));
        loader.take_timeline().into_iter().map(|timed| timed.event).collect::<Vec<_>>()
    };
    assert_eq!(kept(Loader::new(two_levels().build())), []);
    let bounded = Loader::builder().record_events(true).event_capacity(2).with_build(two_levels().build());
    assert_eq!(kept(bounded), [Event::Lost(3), Event::Mark("3".into()), Event::Mark("4".into())]);
}
