//! What one load needs: each asset, from whichever mount and variant its name means when the load starts.

use baler_loader::manifest::Asset;
use baler_loader::update::hosted::Mounts;
use baler_loader::{AssetInfo, BundleReader, Stream};

use crate::failure::Failure;

#[derive(Default)]
pub(crate) struct Plan {
    pub assets: Vec<AssetInfo>,
    /// For each asset, the names that it refers to, with their places in `assets`.
    pub needs: Vec<Vec<(String, usize)>>,
    /// The places of the names that were asked for.
    pub roots: Vec<usize>,
    open: Option<BundleReader>,
    pub stream: Option<Stream>,
}

impl Plan {
    pub fn new(mounts: &Mounts, names: &[&str], follows: bool) -> Result<Self, Failure> {
        let (mut plan, mut places) = (Self::default(), foldhash::HashMap::default());
        let mut place_of = |assets: &mut Vec<AssetInfo>, name: &str| {
            let found = mounts.find(name)?;
            let place = *places.entry(found.asset().path().to_owned()).or_insert(assets.len());
            assets.extend((place == assets.len()).then_some(found));
            Ok::<_, baler_loader::Error>(place)
        };
        plan.roots = names.iter().map(|name| place_of(&mut plan.assets, name)).collect::<Result<_, _>>()?;
        while let Some(next) = plan.assets.get(plan.needs.len()).cloned() {
            let asset = next.asset();
            let names = asset.dependencies().map(Asset::path).chain(asset.late_dependencies()).filter(|_| follows);
            let needs = names.map(|name| Ok((name.to_owned(), place_of(&mut plan.assets, name)?)));
            let missing = |error: baler_loader::Error| {
                Failure::new("MissingDependency", format_args!("`{}` needs {error}", asset.path()))
            };
            plan.needs.push(needs.collect::<Result<_, _>>().map_err(missing)?);
        }
        Ok(plan)
    }

    /// Starts to read an asset. Its bundle stays open for the next.
    pub fn start(&mut self, place: usize) -> Result<(), Failure> {
        let (build, asset) = (self.assets[place].build(), self.assets[place].asset());
        let open = self.open.take().filter(|open| open.bundle() == asset.bundle());
        let open = open.map_or_else(|| build.open_bundle(asset.bundle()), Ok)?;
        self.stream = Some(open.stream(asset)?);
        self.open = Some(open);
        Ok(())
    }

    /// Forgets the open bundle, whose file is to be fetched again.
    pub fn close(&mut self) {
        (self.open, self.stream) = (None, None);
    }
}
