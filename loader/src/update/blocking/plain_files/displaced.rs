//! Keeps each of the player's files that a release has taken the place of, and a list of them to show the player.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use baler_manifest::format::list;

use super::Install;
use super::folder::kind;
use super::record::stamp;
use crate::update::Result;
use crate::update::error::Error;

pub(super) const FOLDER: &str = "displaced";
/// The paths from that folder that the player has not been told of. Each ends in a zero byte.
const NEWS: &str = "displaced";

/// Gives a place that nothing has yet, for the file that has `path` in a release's folder.
pub(super) fn make_room(install: &Install, path: &Path) -> Result<PathBuf> {
    let top = install.folder.path().join(FOLDER);
    let is_free = |number: &String| {
        let mut above = path.ancestors().skip(1).filter_map(|above| kind(&top.join(number).join(above)));
        kind(&top.join(number).join(path)).is_none() && above.all(|kind| kind.is_dir())
    };
    let number = (1..).map(|number: u64| number.to_string()).find(is_free).unwrap_or_default();
    let (path, news) = (Path::new(&number).join(path), install.folder.state(NEWS));
    let mut file = install.disk.append(&news).map_err(Error::on_disk)?;
    let listed = file.write_all(format!("{}\0", path.display()).as_bytes());
    listed.map_err(baler_manifest::Error::at(&news)).map_err(Error::on_disk)?;
    install.disk.make_folder(&top.join(&path).with_file_name("")).map_err(Error::on_disk)?;
    Ok(top.join(path))
}

/// Whether the file at `place`, which has `path` in its release's folder, is kept here already.
pub(super) fn holds(install: &Install, path: &Path, place: &Path) -> bool {
    let folders = list(&install.folder.path().join(FOLDER));
    stamp(place).is_some_and(|own| folders.iter().any(|folder| stamp(&folder.join(path)) == Some(own)))
}

/// What has come since the last call.
pub(super) fn take_news(install: &Install) -> Vec<PathBuf> {
    let news = install.folder.state(NEWS);
    let Ok(text) = fs::read_to_string(&news) else { return Vec::new() };
    install.disk.remove(&news);
    let places = text.split_terminator('\0').map(|path| install.folder.path().join(FOLDER).join(path));
    // A move that failed is listed, and is listed again by the next try.
    Vec::from_iter(BTreeSet::from_iter(places.filter(|place| kind(place).is_some())))
}
