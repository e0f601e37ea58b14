//! Downloads a patch's windows, and gives them to its maker.

use baler_manifest::site::{Kind, Materials, Part, Span, Window};
use baler_manifest::{Cause, Hash};
use bytes::Bytes;

use super::damaged;
use crate::internal::ContentReader;
use crate::update::Result;
use crate::update::core::context::Context;
use crate::update::core::paths;
use crate::update::core::platform::{Platform, Storage};
use crate::update::core::transfer::Transfer;
use crate::update::error::Error;
use crate::update::monitor::Monitor;

pub(super) struct Windows<'a>(Vec<Download<'a>>);

/// A window, how it is fetched, and its file in the install.
type Download<'a> = (&'a Window, Transfer, String);

/// The content on this machine, and the windows that have been downloaded.
struct Downloaded<'a, S, F> {
    storage: &'a S,
    reader: ContentReader<'a>,
    content_of: F,
    left: std::slice::Iter<'a, Download<'a>>,
}

impl<'a> Windows<'a> {
    /// `first` keeps their files apart from those of the other patches of a chain.
    pub fn of(parts: impl Iterator<Item = &'a Part>, first: usize) -> Self {
        let mut downloads = Vec::new();
        for window in parts.flat_map(|part| &part.windows) {
            let transfer = Transfer::blob(Kind::Patch, window.stored);
            let path = transfer.path(paths::DOWNLOADS, &(first + downloads.len()).to_string());
            downloads.push((window, transfer, path));
        }
        Self(downloads)
    }

    /// How many bytes are still to be downloaded.
    pub fn left(&self, storage: &impl Storage) -> u64 {
        self.0.iter().map(|(_, transfer, path)| transfer.left(storage, path)).sum()
    }

    pub async fn fetch(&self, context: &Context<impl Platform>, monitor: &Monitor) -> Result<()> {
        let fetch = async |download: &Download<'_>| {
            download.1.to_file(context, monitor, &download.2, &|| read(&context.platform, download).map(drop)).await
        };
        context.platform.map(&self.0, fetch).await.map(drop)
    }

    /// `content_of` gives the content that a span's asset stands for.
    pub fn materials(
        &'a self,
        storage: &'a impl Storage,
        reader: ContentReader<'a>,
        content_of: impl Fn(u32) -> Hash,
    ) -> impl Materials<Error = Error> {
        Downloaded { storage, reader, content_of, left: self.0.iter() }
    }
}

impl<S: Storage, F: Fn(u32) -> Hash> Materials for Downloaded<'_, S, F> {
    type Error = Error;

    fn read_old(&mut self, span: Span, out: &mut Vec<u8>) -> Result<()> {
        self.reader.read((self.content_of)(span.asset), span.start, span.len, out).map_err(Error::in_local_content)
    }

    fn next_window(&mut self) -> Result<(&Window, Bytes)> {
        let download = self.left.next().expect("an outline's windows are as long as its steps");
        Ok((download.0, read(self.storage, download)?))
    }

    fn upcoming(&self) -> Option<&Window> {
        self.left.as_slice().first().map(|download| download.0)
    }

    fn blame(&self, cause: Cause) -> Error {
        damaged(cause)
    }
}

fn read(storage: &impl Storage, (window, transfer, path): &Download<'_>) -> Result<Bytes> {
    let file = storage.open(path)?;
    let bytes = file.read(0..file.size()).map_err(storage.blame(path))?;
    window.stored.check(&bytes).map_err(Error::in_download(&transfer.file))?;
    Ok(bytes)
}
