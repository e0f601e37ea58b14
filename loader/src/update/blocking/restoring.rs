//! Mends a whole game's earlier release, whose files the release after it may have written to through hard links.

use baler_manifest::Bundle;

use super::native::block_on;
use super::sweep::share_demand_folder;
use super::updater::Updater;
use crate::Build;
use crate::internal::LocalContent;
use crate::update::Result;
use crate::update::core::{Assembly, Unpacker, VerifiedRelease};
use crate::update::error::Error;
use crate::update::monitor::Monitor;

impl Updater {
    /// Call it before starting a whole game's release that the game has gone back to. If the release that failed has
    /// written into a file that both share, it downloads what was overwritten. Otherwise it needs no network.
    pub fn restore(&self, build: &Build, monitor: &Monitor) -> Result<()> {
        let (native, manifest) = (&self.context.platform, build.manifest());
        native.plain_files.forget();
        let Some(game) = native.plain_files.release(manifest).filter(|game| game.is_overwritten()) else {
            return Ok(());
        };
        let _writer = native.folder.lock(|| ()).map_err(Error::on_disk)?;
        let _scratch = share_demand_folder(native)?;
        let (release, wanted) = (VerifiedRelease::recorded(&self.context, manifest.hash())?, game.installed_bundles());
        let lacking: Vec<Bundle<'_>> = manifest.bundles().filter(|&it| wanted[it.index()] && !game.holds(it)).collect();
        let mut local = LocalContent::default();
        game.add_content(&mut local);
        game.begin(&lacking)?;
        for bundle in lacking {
            let assembly = Assembly::on_demand(&release, bundle, "restored", monitor);
            block_on(async { assembly.run(&assembly.route(&local).await?, &local).await })?;
        }
        game.finish(&wanted)
    }
}
