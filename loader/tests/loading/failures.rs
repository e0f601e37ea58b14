//! The listener for failures.

use std::sync::mpsc;

use baler_loader::ErrorKind::{Io, NoDecoder, NotFound};

use crate::two_levels;

#[test]
fn each_failure_is_told_once_and_the_listener_may_use_the_loader() {
    let source = two_levels().source();
    let (loader, (tell, told)) = (source.loader(), mpsc::channel());
    let again = loader.clone();
    loader.on_error(move |error| tell.send((error.kind(), again.contains(error.asset().unwrap()))).unwrap());
    source.fail("c");

    assert!(loader.load("absent").is_err() && loader.stream("absent").is_err() && loader.load_as::<u8>("a").is_err());
    assert!(loader.request("absent").is_done() && loader.stream("c").is_err());
    let request = loader.request("a");
    loader.update(usize::MAX);
    assert!(request.wait().is_err());
    loader.request("b").cancel();
    let expected = [(NotFound, false), (NotFound, false), (NoDecoder, true), (NotFound, false), (Io, true), (Io, true)];
    assert_eq!(Vec::from_iter(told.try_iter()), expected);

    loader.on_error(|_| panic!("a listener's own fault"));
    assert_eq!(loader.load("absent").unwrap_err().kind(), NotFound);
}
