use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use baler_loader::testing::TestBuild;
use baler_loader::{AssetHandle, ErrorKind, Loader};

use crate::{chain, threaded};

struct Texture(u32, #[expect(dead_code, reason = "its clones are counted")] Arc<()>);
struct Model(Arc<Texture>);

fn models() -> TestBuild {
    let build = TestBuild::new().asset("props/a.model", "../art/t.TEX").needs("art/t.TEX");
    let build = build.asset("props/b.model", "art/t.TEX").needs("art/t.TEX").asset("art/t.TEX", "7");
    build.asset("c.model", "bad.tex").needs("bad.tex").asset("bad.tex", "seven").asset("panic.tex", "")
}

/// Returns how many textures have been decoded, and a token that each live one has a clone of.
fn register(loader: &Loader) -> (Arc<AtomicUsize>, std::sync::Weak<()>) {
    let (decoded, token) = (Arc::new(AtomicUsize::new(0)), Arc::new(()));
    let result = (decoded.clone(), Arc::downgrade(&token));
    loader.register(&["tex"], move |asset| {
        assert!(!asset.bytes().is_empty(), "no pixels");
        decoded.fetch_add(1, Ordering::Relaxed);
        Ok(Texture(str::from_utf8(asset.bytes())?.parse()?, token.clone()))
    });
    loader.register(&["model"], |asset| Ok(Model(asset.dependency(str::from_utf8(asset.bytes())?)?)));
    result
}

#[test]
fn a_value_is_shared_reaches_its_dependencies_and_goes_with_its_last_handle() {
    let loader = models().loader();
    let (decoded, token) = register(&loader);
    let a = loader.load_as::<Model>("props/a.model").unwrap();
    let b = loader.request_as::<Model>("props/b.model").wait().unwrap();
    assert!(Arc::ptr_eq(&a.0, &b.0));
    assert_eq!(a.handle().dependencies()[0].decoded::<Texture>().unwrap().0, 7);
    drop(a);
    assert_eq!((decoded.load(Ordering::Relaxed), token.strong_count()), (1, 2));
    drop(b);
    assert_eq!(token.strong_count(), 1);
}

#[test]
fn many_threads_share_one_decoding() {
    let loader = threaded(&models().source(), 4);
    let (decoded, _) = register(&loader);
    let _bytes = loader.load("art/t.TEX").unwrap();
    assert_eq!(decoded.load(Ordering::Relaxed), 0);
    let requests = [(); 16].map(|()| loader.request_as::<Model>("props/a.model"));
    assert_eq!(requests.map(|request| request.wait().unwrap().0.0), [7; 16]);
    assert_eq!(decoded.load(Ordering::Relaxed), 1);
}

#[test]
fn a_decoder_that_fails_or_panics_fails_only_the_requests_that_need_it() {
    let loader = threaded(&models().source(), 1);
    register(&loader);
    let (failing, panicking) = (loader.request_as::<Model>("c.model"), loader.request_as::<Texture>("panic.tex"));
    let (untyped, other) = (loader.request("c.model"), loader.request_as::<Model>("props/a.model"));

    let error = failing.wait().unwrap_err();
    assert_eq!((error.kind(), error.asset(), error.needed_by()), (ErrorKind::Decode, Some("bad.tex"), Some("c.model")));
    assert!(error.reason().is::<std::num::ParseIntError>());
    assert!(panicking.wait().unwrap_err().to_string().ends_with("its decoder panicked: no pixels"));
    assert!(untyped.wait().is_ok() && other.wait().is_ok());
    assert!(loader.snapshot().is_empty());
}

#[test]
fn a_type_without_a_decoder_is_an_error() {
    let loader = models().loader();
    assert_eq!(loader.load_as::<Model>("c.model").unwrap_err().kind(), ErrorKind::NoDecoder);
    assert_eq!(loader.request_as::<Model>("c.model").wait().unwrap_err().kind(), ErrorKind::NoDecoder);
}

#[test]
fn the_longest_extension_picks_a_dependencys_decoder() {
    let loader = TestBuild::new().asset("root", "").needs("a.atlas.json").asset("a.atlas.json", "").loader();
    loader.register(&["*.atlas.json"], |_| Ok('a'));
    loader.register(&["json"], |_| Ok(0u8));
    loader.register(&[], |asset| Ok((asset.dependencies::<char>().count(), asset.dependencies::<u8>().count())));
    assert_eq!(*loader.load_as::<(usize, usize)>("root").unwrap(), (1, 0));
}

#[test]
fn a_cycle_decodes_with_the_asset_that_was_asked_for_last() {
    let build = TestBuild::new().asset("a.n", "a").in_bundle("ring").needs("b.n");
    let loader = build.asset("b.n", "b").in_bundle("ring").needs("a.n").loader();
    loader.register(&["n"], |asset| Ok(asset.dependencies::<usize>().count()));
    assert_eq!(*loader.load_as::<usize>("b.n").unwrap(), 1);
}

#[test]
fn a_deep_chain_of_values_decodes_and_drops_without_recursion() {
    struct Link(usize, #[expect(dead_code, reason = "it makes the chain")] Option<Arc<Link>>);
    let loader = chain(20_000).loader();
    loader.register(&["link"], |asset| {
        let next = asset.dependencies::<Link>().next().map(|(_, next)| next);
        Ok(Link(next.as_ref().map_or(1, |next| next.0 + 1), next))
    });
    let on_small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let length = on_small_stack.spawn(move || loader.load_as::<Link>("0.link").unwrap().0);
    assert_eq!(length.unwrap().join().unwrap(), 20_000);
}

#[test]
fn a_value_may_hold_handles() {
    let loader = models().loader();
    let inner = loader.clone();
    loader.register(&[], move |_| Ok(inner.load("bad.tex")?));
    drop(loader.load_as::<AssetHandle>("panic.tex").unwrap());
    assert!(loader.snapshot().is_empty());
}

#[test]
fn a_decoder_finds_a_dependency_that_its_file_misspells() {
    let loader = models().asset("props/a.model", "..\\Art\\T.tex").loader();
    register(&loader);
    assert_eq!(loader.load_as::<Model>("props/a.model").unwrap().0.0, 7);
}

#[test]
fn a_decoder_looks_up_each_of_20_000_dependencies() {
    let names: Vec<String> = (0..20_000).map(|n| n.to_string()).collect();
    let build = names.iter().fold(TestBuild::new(), |build, name| build.asset(name, "1").in_bundle("tiles"));
    let loader = names.iter().fold(build.asset("map", ""), |build, name| build.needs(name)).loader();
    loader.register(&[], move |map| Ok(names.iter().filter(|name| map.dependency_bytes(name).is_ok()).count()));
    assert_eq!(*loader.load_as::<usize>("map").unwrap(), 20_000);
}

/// Fails in place of hanging.
fn must_end(work: impl FnOnce() + Send + 'static) {
    let (ended, end) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        work();
        ended.send(())
    });
    end.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
}

#[test]
fn a_decoder_may_load_its_own_asset_as_another_type() {
    must_end(|| {
        let loader = models().loader();
        register(&loader);
        let inner = loader.clone();
        loader.register(&[], move |asset| Ok(inner.load_as::<Texture>(asset.path())?.0 + 1));
        assert_eq!(*loader.load_as::<u32>("art/t.TEX").unwrap(), 8);
    });
}

#[test]
fn a_decoder_and_its_error_may_hold_handles() {
    #[derive(Debug, thiserror::Error)]
    #[error("use {0:?}")]
    struct Substitute(AssetHandle);

    for steps in [0, usize::MAX] {
        must_end(move || {
            let source = models().source();
            let loader = source.loader();
            let fallback = loader.load("art/t.TEX").unwrap();
            loader.register::<Texture>(&[], move |_| Err(Substitute(fallback.clone()).into()));
            let request = loader.request_as::<Texture>("bad.tex");
            loader.update(steps);
            drop(loader);
            drop(request);
            assert_eq!(source.open_files(), 0);
        });
    }
}

#[test]
fn under_decode_all_a_group_is_ready_when_it_is_decoded_and_its_progress_says_so() {
    let loader = Loader::builder().threads(0).decode_all(true).with_build(models().source().build());
    let (decoded, _) = register(&loader);
    let request = loader.request_folder("props");
    let mut fractions = vec![request.progress().fraction()];
    while request.try_get().is_none() {
        assert!(request.progress().fraction() < 1.0);
        loader.update(1);
        fractions.push(request.progress().fraction());
    }
    assert!(fractions.is_sorted() && fractions.contains(&0.5) && fractions.ends_with(&[1.0]), "{fractions:?}");
    assert_eq!(decoded.load(Ordering::Relaxed), 1);
    assert_eq!(loader.load("props/a.model").unwrap().decoded::<Model>().unwrap().0.0, 7);
    assert_eq!(loader.load("c.model").unwrap_err().kind(), ErrorKind::Decode);
}
