//! Opens a release on a site as a build, downloading each bundle when it is first read.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use baler_common::internal::files::TemporaryFolder;
use baler_loader::{Build, Bytes, Source, SourceFile};
use baler_manifest::format::{POINTER_FILE, Pointer};
use baler_manifest::site::{Catalogue, Release, StoredBundle};
use baler_manifest::{Bundle, BundleKind, Cause, ContentKey};
use foldhash::HashSet;

use super::store::SiteStore;
use crate::error::Error;

/// Bundles of a site, in a temporary folder that all its releases share.
pub(super) struct Mirror {
    site: Arc<SiteStore>,
    keys: Vec<ContentKey>,
    folder: TemporaryFolder,
    downloaded: Mutex<HashSet<PathBuf>>,
}

struct StoredRelease {
    mirror: Arc<Mirror>,
    pointer: Pointer,
    manifest: Bytes,
    catalogue: Catalogue,
}

impl Mirror {
    pub fn new(site: Arc<SiteStore>, keys: &[ContentKey]) -> Result<Arc<Self>, Error> {
        let folder = TemporaryFolder::create().map_err(Error::at(&std::env::temp_dir()))?;
        Ok(Arc::new(Self { site, keys: keys.to_vec(), folder, downloaded: Mutex::default() }))
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn open(self: &Arc<Self>, release: &Release) -> Result<(Build, Catalogue), Error> {
        let (manifest, catalogue) = self.site.manifest(release, &self.keys)?;
        let source = StoredRelease {
            mirror: self.clone(),
            pointer: Pointer { manifest: release.manifest, encoding: "site".to_owned() },
            manifest: Bytes::copy_from_slice(manifest.as_bytes()),
            catalogue: catalogue.clone(),
        };
        Ok((Build::from_source_with_keys(source, &self.keys)?, catalogue))
    }

    fn download(&self, stored: StoredBundle, bundle: Bundle<'_>, path: &Path) -> Result<(), Cause> {
        let packed = path.with_extension("bale");
        if !self
            .site
            .remote
            .get_into(&stored.file(), stored.size, &mut File::create(&packed)?)
            .map_err(io::Error::other)?
        {
            return Err(Cause::Damaged("the site lacks it"));
        }
        let file = SourceFile::open(&packed)?;
        let index = stored.open_index(&file.read(stored.index_range())?, bundle)?;
        if packed == path {
            return Ok(());
        }
        let mut out = BufWriter::new(File::create(path)?);
        for asset in bundle.contents() {
            let entry = index.entry(asset.slot(), asset.size())?;
            bundle.manifest().codec().decode_entry(
                entry,
                asset.hash(),
                |range| file.read(range),
                |plain| out.write_all(plain),
            )?;
        }
        Ok(out.flush()?)
    }
}

impl Source for StoredRelease {
    fn open(&self, file: &str) -> io::Result<SourceFile> {
        Ok(SourceFile::from_bytes(if file == POINTER_FILE {
            self.pointer.to_text().into()
        } else {
            self.manifest.clone()
        }))
    }

    fn open_bundle(&self, bundle: Bundle<'_>, _: &str) -> io::Result<SourceFile> {
        let stored = self.catalogue.find(bundle).map_err(io::Error::other)?;
        let (stem, extension) = if bundle.kind() == BundleKind::Raw { ("raw", "plain") } else { ("packed", "bale") };
        let path = self.mirror.folder().join(format!("{stem}-{}.{extension}", stored.index.hash));
        let mut downloaded = self.mirror.downloaded.lock().unwrap_or_else(PoisonError::into_inner);
        if !downloaded.contains(&path) {
            let blame =
                |cause| io::Error::other(format!("`{}`: {cause}", self.mirror.site.remote.describe(&stored.file())));
            self.mirror.download(stored, bundle, &path).map_err(blame)?;
            downloaded.insert(path.clone());
        }
        SourceFile::open(path)
    }
}
