//! One suite for every store.

use std::sync::Arc;
use std::thread;

use super::{Purpose, Remote, RemoteErrorKind};

fn site() -> Purpose {
    Purpose::Site(Arc::new(|_| {}))
}

fn behaves_as_a_store(remote: &Remote) {
    assert_eq!(remote.get("a/one", 9).unwrap(), None);
    assert!(!remote.exists("a/one").unwrap() && remote.list("a").unwrap().is_empty());
    assert!(remote.swap("a/one", None, b"first").unwrap());
    assert!(!remote.swap("a/one", None, b"second").unwrap());
    assert_eq!(remote.get("a/one", 5).unwrap().unwrap(), b"first");
    assert_eq!(remote.get("a/one", 4).unwrap_err().kind(), RemoteErrorKind::TooLarge);
    assert_eq!(remote.put("../out", b"").unwrap_err().kind(), RemoteErrorKind::Settings);

    let large: Vec<u8> = (0..=250).collect::<Vec<u8>>().repeat(70_000);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &large).unwrap();
    remote.put_file("a/b/large", file.path()).unwrap();
    remote.put("ab/empty", b"").unwrap();
    remote.check_conditional_writes("ab/empty").unwrap();
    remote.put_with("a/failed", 9, |out| out.write_all(b"half").and(Err(std::io::Error::other("no")))).unwrap_err();
    let mut copy = Vec::new();
    assert!(remote.get_into("a/b/large", u64::MAX, &mut copy).unwrap() && copy == large);
    let listed: Vec<_> = remote.list("a").unwrap().into_iter().map(|file| (file.key, file.size)).collect();
    assert_eq!(listed, [("a/b/large".to_owned(), large.len() as u64), ("a/one".to_owned(), 5)]);
    assert!(remote.list("ab").unwrap()[0].modified.elapsed().unwrap_or_default().as_secs() < 600);

    remote.delete("a/one").unwrap();
    remote.delete("a/one").unwrap();
    assert!(!remote.exists("a/one").unwrap() && remote.exists("ab/empty").unwrap());

    let append = || loop {
        let (bytes, seen) = remote.get_versioned("count", 99).unwrap().unzip();
        if remote.swap("count", seen.as_ref(), &[bytes.unwrap_or_default(), vec![1]].concat()).unwrap() {
            break;
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| (0..5).for_each(|_| append())))));
    assert_eq!(remote.get("count", 99).unwrap().unwrap().len(), 20, "a swap was lost");
}

#[test]
fn a_folder_is_a_store() {
    let folder = tempfile::tempdir().unwrap();
    behaves_as_a_store(&Remote::open(folder.path().join("new"), site()).unwrap());
}

#[test]
#[cfg(feature = "s3")]
#[ignore = "needs the S3 server that `.ci/servers` starts"]
fn servers_a_bucket_is_a_store() {
    assert!(std::env::var("AWS_ENDPOINT_URL").unwrap().starts_with("http://127.0.0.1:"));
    let location = format!("{}/store +é&={}", std::env::var("BALER_TEST_S3").unwrap(), std::process::id());
    behaves_as_a_store(&Remote::open(location, site()).unwrap());
}

#[test]
fn a_web_address_is_never_written_to() {
    let address = "http://127.0.0.1:1/site";
    assert_eq!(Remote::open(address, Purpose::Cache).err().unwrap().kind(), RemoteErrorKind::Settings);
    let written = Remote::open(address, site()).and_then(|site| site.put("a", b""));
    assert_eq!(written.unwrap_err().kind(), RemoteErrorKind::Settings);
}
