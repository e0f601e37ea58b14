//! Runs the core on a platform with no files, sockets, clock or threads, whose network answers only later.
//!
//! No public driver is like that yet, so no public interface can show that the core allows it.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::{Duration, SystemTime};

use baler_manifest::Manifest;
use baler_manifest::format::{Codec, POINTER_FILE, Pointer, list};

use super::*;
use crate::update::{Monitor, Request, Response, Result, Selection};
use crate::{Build, Source, SourceFile};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../test-assets/site-v1");

#[derive(Clone, Default)]
struct Files(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

struct Memory {
    site: Files,
    install: Files,
    /// The first request is refused, with a wait.
    is_busy: Mutex<bool>,
    slept: Mutex<Duration>,
}

impl Files {
    fn load(folder: &str) -> Self {
        let (root, files) = (Path::new(FIXTURES).join(folder), Self::default());
        let mut pending = list(&root);
        while let Some(path) = pending.pop() {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            if path.is_dir() { pending.extend(list(&path)) } else { files.put(&name, &std::fs::read(&path).unwrap()) }
        }
        files
    }

    fn get(&self, path: &str) -> Option<Vec<u8>> {
        self.0.lock().unwrap().get(path).cloned()
    }

    fn put(&self, path: &str, bytes: &[u8]) {
        self.0.lock().unwrap().insert(path.to_owned(), bytes.to_vec());
    }
}

impl Source for Files {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        self.get(file).map(SourceFile::from_bytes).ok_or(io::ErrorKind::NotFound.into())
    }
}

struct Appender(Files, String);

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.0.lock().unwrap().entry(self.1.clone()).or_default().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn later() {
    let mut is_due = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut is_due, true) { Poll::Ready(()) } else { Poll::Pending }).await;
}

impl Body for io::Cursor<Vec<u8>> {
    async fn read(&mut self, buffer: &mut [u8], _: &Monitor) -> Result<usize> {
        later().await;
        Ok(Read::read(&mut self.take(100), buffer).unwrap())
    }
}

impl Network for Memory {
    type Body = io::Cursor<Vec<u8>>;

    async fn get(&self, request: Request, _: &Monitor) -> Result<Response<Self::Body>> {
        later().await;
        let status = if std::mem::take(&mut *self.is_busy.lock().unwrap()) { 429 } else { 200 };
        let body = io::Cursor::new(self.site.get(request.url.strip_prefix("test://site/").unwrap()).unwrap());
        Ok(Response::new(status, io::empty()).header("Retry-After", "120").swap_body(body).0)
    }
}

impl Scheduler for Memory {
    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }

    async fn sleep(&self, time: Duration, _: &Monitor) -> Result<()> {
        *self.slept.lock().unwrap() += time;
        Ok(())
    }

    async fn map<I: Sync, T: Send>(&self, items: &[I], work: impl AsyncFn(&I) -> Result<T> + Sync) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for item in items {
            results.push(work(item).await?);
        }
        Ok(results)
    }
}

impl Storage for Memory {
    type File = Appender;
    type Transaction<'a> = &'a Files;

    fn describe(&self, path: &str) -> String {
        path.to_owned()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.install.get(path)
    }

    fn len(&self, path: &str) -> u64 {
        self.install.get(path).map_or(0, |bytes| bytes.len() as u64)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.install.0.lock().unwrap().keys().filter(|path| path.starts_with(folder)).cloned().collect()
    }

    fn open(&self, path: &str) -> Result<SourceFile> {
        self.install.open(path).map_err(self.blame(path))
    }

    fn open_build(&self) -> Option<Build> {
        Build::from_source(self.install.clone()).ok()
    }

    fn create(&self, path: &str) -> Result<Appender> {
        self.install.put(path, b"");
        self.append(path)
    }

    fn append(&self, path: &str) -> Result<Appender> {
        Ok(Appender(self.install.clone(), path.to_owned()))
    }

    fn place(&self, from: &str, to: &str) -> Result<()> {
        self.install.put(to, &self.install.get(from).unwrap());
        self.remove(from);
        Ok(())
    }

    fn remove(&self, path: &str) {
        self.install.0.lock().unwrap().remove(path);
    }

    fn try_begin(&self) -> Result<Option<&Files>> {
        Ok(Some(&self.install))
    }
}

impl Transaction for &Files {
    fn replace(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.put(path, bytes);
        Ok(())
    }

    fn write_receipt(&self, _: &Pointer, _: &Manifest) -> Result<()> {
        Ok(())
    }

    fn switch(&self, pointer: &Pointer, manifest: &Manifest, text: &str) -> Result<()> {
        self.put(&pointer.manifest_file(), manifest.as_bytes());
        self.replace(POINTER_FILE, text.as_bytes())
    }

    fn sweep(&self) {}
}

/// Returns the result, and how often the future had to wait.
fn drive<T>(future: impl Future<Output = T>) -> (T, usize) {
    let mut future = std::pin::pin!(future);
    let mut polls =
        (0..).map(|waits| (future.as_mut().poll(&mut std::task::Context::from_waker(Waker::noop())), waits));
    polls.find_map(|(poll, waits)| if let Poll::Ready(result) = poll { Some((result, waits)) } else { None }).unwrap()
}

#[test]
fn a_first_install_and_a_patch_need_nothing_but_the_platform() {
    let sizes = [Files::default(), Files::load("install")].map(|install| {
        let context = Arc::new(Context {
            platform: Memory { site: Files::load("site"), install, is_busy: true.into(), slept: Mutex::default() },
            hosts: Hosts::new(&["test://site".to_owned()], 1, Duration::ZERO),
            codec: Codec::default(),
            keys: vec![std::fs::read_to_string(format!("{FIXTURES}/key.pub")).unwrap().parse().unwrap()],
            channel: "stable".to_owned(),
            game_version: u64::MAX,
            shipped: None,
        });
        let (everything, monitor) = (Selection::everything(), Monitor::new());
        let ask = || drive(check(&context, &everything, Scrutiny::EveryByte, &monitor)).0.unwrap();
        let Verdict::Available(plan) = ask() else { panic!("there is a newer release") };
        assert_eq!(*context.platform.slept.lock().unwrap(), Duration::from_secs(120));

        let (size, manifest) = (plan.size, plan.info.manifest);
        let (result, waits) = drive(download(*plan, &monitor));
        assert!(result.is_ok() && waits > 0);
        let build = context.platform.open_build().unwrap();
        assert_eq!(build.manifest().hash(), manifest);
        build.manifest().bundles().for_each(|bundle| build.verify(bundle).unwrap());
        assert!(matches!(ask(), Verdict::UpToDate(_)));
        size
    });
    assert!(sizes[1] < sizes[0], "{sizes:?}");
}
