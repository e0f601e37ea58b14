//! Follows what a `[[scanners]]` table has found.

use foldhash::HashMap;

use super::resolver::{Resolver, Site};
use super::search::{self, Found};
use crate::left_out::{LeftOutReason, reason_for_name};
use crate::scan::paths;
use crate::scan::rule::GROUP_SEPARATOR;
use crate::scan::scanned::{Id, parse_uid};
use crate::settings::ScannerRule;

impl<'a> Resolver<'_, 'a> {
    pub(super) fn follow_match(&mut self, site: Site<'a>, number: u32, written: &'a str, buffer: &mut String) {
        let project = self.project;
        let Some(rule) = project.settings.scanners.get(number as usize) else { return };
        let site = Site { optional: rule.optional, ..site };
        let to = |target: u32| Site { weak: rule.weak.holds_for(project.index.path(target)), ..site };
        let before = self.links.strong.len() + self.links.weak.len() + self.links.warnings.len();

        let groups: Vec<&str> = written.split(GROUP_SEPARATOR).collect();
        if let Some(path) = groups[0].strip_prefix("res://") {
            let path = path.split_once("::").map_or(path, |(file, _)| file);
            self.follow_godot(Site { weak: rule.weak.holds_for(path), ..site }, path, buffer);
        } else if let Some(id) = parse_uid(groups[0]).map(Id::Uid) {
            self.follow_id(project.ids.find(project.index, site.file, id).map_or(site, to), id);
        } else {
            let is_guess = rule.pattern.is_none();
            let found = match is_guess {
                true => search::guess(project.index, &rule.paths, site.path, written),
                false => search::find(project.index, &rule.paths, site.path, &groups),
            };
            let is_working_file = |&file: &u32| {
                reason_for_name(paths::file_name(project.index.path(file))) == Some(LeftOutReason::WorkingFile)
            };
            match found {
                Some(Found::Several(_)) if !rule.ties => {}
                // Exporters note the file that they read, which no game loads.
                Some(found) if is_guess && found.files().iter().all(is_working_file) => {}
                Some(Found::Series(files)) => files.into_iter().for_each(|it| self.link(to(it), it)),
                // A guess is not sure enough of itself to warn of a spelling, and an id need not be spelt as its file is.
                Some(Found::One(target, _)) if is_guess || rule.optional && paths::extension(groups[0]).is_empty() => {
                    self.link(to(target), target);
                }
                Some(Found::One(target, spelt)) => self.link_by_path(to(target), target, &spelt),
                // Each may be the one that is meant, so all ship, and none is loaded for nothing.
                Some(Found::Several(files)) => files.iter().for_each(|&it| self.link(Site { weak: true, ..site }, it)),
                None if let Some(&target) = self.addresses().get(groups[0]) => self.link(to(target), target),
                None => self.found_nothing(site, rule, &groups, buffer),
            }
        }
        if self.links.strong.len() + self.links.weak.len() + self.links.warnings.len() > before {
            self.links.matched_rules.insert(number);
        }
    }

    /// Warns as if the first of the rule's paths were the only one.
    fn found_nothing(&mut self, site: Site<'a>, rule: &ScannerRule, groups: &[&str], buffer: &mut String) {
        let Some((below, path)) = search::candidates(&rule.paths, site.path, groups).next().filter(|_| !site.optional)
        else {
            return;
        };
        let path = below.map_or(path.clone(), |below| format!("{below}**/{path}"));
        let path = path.replace(paths::ANY_NUMBER, "{n}");
        let is_absolute = paths::is_absolute(groups[0].trim_start_matches('/'));
        match paths::join("", &path, buffer).filter(|_| !is_absolute) {
            // A weak reference may name a folder.
            Some(path) => self.follow_path(Site { weak: rule.weak.holds_for(path), ..site }, path),
            None => self.outside(site, groups[0]),
        }
    }

    fn addresses(&self) -> &HashMap<String, u32> {
        let project = self.project;
        project.addresses.get_or_init(|| {
            let roots = project.settings.roots.iter().filter_map(|root| Some((&root.include, root.address.as_ref()?)));
            let owners = || project.index.numbered().filter(|&(file, _)| project.owners[file as usize] == file);
            let named = roots.flat_map(|(include, address)| {
                owners().filter(|(_, path)| include.matches(path)).map(|(file, path)| (address.address_of(path), file))
            });
            named.collect()
        })
    }
}
