//! One load: its assets, from whichever mounts their names meant when it started, and the one that is being read.

use std::cell::{Cell, RefCell};
use std::io::BufRead;
use std::rc::Rc;

use baler_loader::update::hosted::{Plan, PlannedAsset};
use baler_loader::{BundleReader, Stream};

use crate::boundary::{Lent, call};
use crate::failure::Failure;
use crate::mount::Version;

pub(crate) struct Load {
    pub roots: Vec<usize>,
    pub assets: Vec<Located>,
    bundle: Cell<Option<BundleReader>>,
    stream: RefCell<Option<Stream>>,
}

/// An asset, with the build that it comes from.
pub(crate) struct Located {
    pub planned: PlannedAsset,
    pub version: Rc<Version>,
}

impl Load {
    pub fn new(plan: Plan, mounted: &[&Rc<Version>]) -> Result<Self, Failure> {
        let locate = |planned: PlannedAsset| {
            let version = mounted.iter().find(|it| std::ptr::eq(it.build.manifest(), planned.info.build().manifest()));
            Some(Located { version: Rc::clone(version?), planned })
        };
        let assets = plan.assets.into_iter().map(locate).collect::<Option<_>>().ok_or_else(Failure::gone)?;
        Ok(Self { roots: plan.roots, assets, bundle: Cell::default(), stream: RefCell::default() })
    }

    pub fn asset(&self, place: f64) -> Result<&Located, Failure> {
        self.assets.get(place as usize).ok_or_else(Failure::gone)
    }

    /// Starts to read an asset. Its bundle stays open for the next.
    pub fn start(&self, Located { planned, version }: &Located) -> Result<(), Failure> {
        let asset = planned.info.asset();
        let bundle = self.bundle.take().filter(|open| open.bundle() == asset.bundle());
        let bundle = bundle.map_or_else(|| version.build.open_bundle(asset.bundle()), Ok)?;
        self.stream.replace(Some(bundle.stream(asset)?));
        self.bundle.set(Some(bundle));
        Ok(())
    }

    /// Lends the worker the asset's next bytes, which are empty at its end.
    pub fn lend_piece(&self) -> Result<(), Failure> {
        let mut stream = self.stream.borrow_mut();
        let stream = stream.as_mut().ok_or_else(Failure::gone)?;
        let piece = stream.fill_buf()?;
        let len = call("piece", &[("bytes", &Lent(piece))]).map(|_| piece.len())?;
        stream.consume(len);
        Ok(())
    }

    /// Forgets the open bundle, whose file is to be fetched again.
    pub fn close(&self) {
        self.bundle.take();
        self.stream.take();
    }
}
