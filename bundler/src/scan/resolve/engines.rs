//! Follows the references that only one engine or tool has.

use super::resolver::{Resolver, Site};
use crate::scan::paths;
use crate::scan::scanned::{Id, Place};

/// The files whose folder is where Lua's `require` starts, in LÖVE and in Defold.
const LUA_ROOTS: [&str; 2] = ["main.lua", "game.project"];
/// The folders that games commonly add to `package.path`.
const LUA_FOLDERS: [&str; 6] = ["", "lua/", "lib/", "libs/", "scripts/", "src/"];

impl<'a> Resolver<'_, 'a> {
    /// Looks in the game's folder, and then in each folder above the script. `./` is only the script's own.
    pub(super) fn follow_module(&mut self, site: Site<'a>, module: &str, buffer: &mut String) {
        let index = self.project.index;
        let mut find = |folder: &str, path: &str| index.exact(paths::join(folder, path, buffer)?);
        let is_relative = module.starts_with("./");
        let above = paths::ancestors(site.path).take(if is_relative { 1 } else { usize::MAX });
        let first = match is_relative {
            true => Some(paths::without_extension(site.path)),
            false => above.clone().find(|folder| LUA_ROOTS.iter().any(|it| find(folder, it).is_some())),
        };
        for library in LUA_FOLDERS {
            let names = [format!("{library}{module}.lua"), format!("{library}{module}/init.lua")];
            for folder in first.into_iter().chain(above.clone()) {
                if let Some(target) = names.iter().filter_map(|it| find(folder, it)).find(|&it| it != site.file) {
                    return self.link(site, target);
                }
            }
        }
    }

    /// Other engines use Defold's extensions too, so nothing counts outside a folder with a `game.project`.
    pub(super) fn follow_defold(&mut self, site: Site<'a>, written: &str, buffer: &mut String) {
        let index = self.project.index;
        let is_project =
            |folder: &&str| paths::join(folder, "game.project", buffer).and_then(|it| index.exact(it)).is_some();
        let Some(project) = paths::ancestors(site.path).find(is_project) else { return };
        // A top folder that the project lacks is the engine's `builtins`, or a library that the editor fetches.
        let top = written.split('/').find(|part| !part.is_empty()).unwrap_or_default();
        let is_own = paths::file_name(written) == top
            || paths::join(project, top, buffer).is_some_and(|top| index.below(top).next().is_some());
        if let Some(path) = paths::join(project, written, buffer).filter(|_| is_own) {
            self.follow_path(site, path);
        }
    }

    /// libGDX takes a font's page from the skin's atlas, if a region there has the font's name.
    pub(super) fn follow_page(&mut self, site: Site<'a>, place: Place, buffer: &mut String) {
        let project = self.project;
        if let Place::Project(page) | Place::Outside(page) = place
            && let page = site.scanned.string(page)
            && project.index.exact(page).is_none()
            && let regions = [site.path, page].map(|path| Id::Region(paths::without_extension(path)))
            && let Some(atlas) = regions.into_iter().find_map(|id| project.ids.find(project.index, site.file, id))
        {
            return self.link(site, atlas);
        }
        self.follow_place(site, place, buffer);
    }

    pub(super) fn follow_tiles(&mut self, site: Site<'a>, place: Place, buffer: &mut String) {
        let Place::Project(path) = place else { return self.follow_place(site, place, buffer) };
        let path = site.scanned.string(path);
        let (start, end) = path.split_once("<UDIM>").unwrap_or((path, ""));
        let files = self.project.index.files;
        let first = files.partition_point(|file| file.path < start);
        let rests =
            (first as u32..).zip(&files[first..]).map_while(|(it, file)| Some((it, file.path.strip_prefix(start)?)));
        let is_tile = |rest: &str| rest.strip_suffix(end).is_some_and(|it| it.len() == 4 && it.parse::<u16>().is_ok());
        let tiles: Vec<u32> = rests.filter(|(_, rest)| is_tile(rest)).map(|(file, _)| file).collect();
        if tiles.is_empty() {
            self.missing(site, path);
        }
        tiles.into_iter().for_each(|tile| self.link(site, tile));
    }
}
