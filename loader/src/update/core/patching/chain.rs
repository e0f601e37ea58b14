//! A chain of one or more patches, of either version.

use std::cmp::Reverse;
use std::io;

use baler_manifest::site::{Kind, Outline, PatchLink};
use baler_manifest::{Bundle, Hash, Manifest};
use foldhash::HashSet;

use super::hop::{Hop, Known, manifest_after};
use super::scratch::ScratchFiles;
use super::{checked, damaged, search};
use crate::internal::LocalContent;
use crate::update::Result;
use crate::update::core::context::Context;
use crate::update::core::platform::{Platform, Storage};
use crate::update::core::release::VerifiedRelease;
use crate::update::core::route::REQUEST_COST;
use crate::update::error::{Error, ErrorKind};
use crate::update::monitor::Monitor;

/// Weighing a part takes a pass over the whole chain, so only this many of the largest are weighed.
const MOST_DOUBTFUL: usize = 64;

/// The patches that lead from a manifest on this machine to the release's.
pub(in crate::update::core) struct Patching {
    /// The manifest that the first starts from.
    start: Manifest,
    /// The last one's.
    outline: Outline,
    hops: Vec<Hop>,
    known: Known,
    /// The new contents that are to be made.
    wanted: HashSet<Hash>,
}

/// A hop's place, and that of one of its parts.
type PartPlace = (usize, usize);

impl Patching {
    /// The patches from one of `manifests`, with the parts chosen that a player with all of it needs.
    pub async fn fetch<'a>(
        release: &VerifiedRelease<impl Platform>,
        manifests: impl Iterator<Item = &'a Manifest>,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        let Some((start, links)) = search::find(release, &Vec::from_iter(manifests), monitor).await? else {
            return Ok(None);
        };
        let (mut last, mut hops) = (None::<Outline>, Vec::new());
        for PatchLink { outline, .. } in links {
            let old =
                last.take().map_or(Ok(start.clone()), |it| manifest_after(&it, &Known::default())).map_err(damaged)?;
            let outline = release.blob(Kind::Patch, outline, monitor, |bytes| Outline::parse(bytes, &old)).await?;
            hops.push(Hop::new(last.insert(outline), hops.len()));
        }
        let (known, wanted) = Default::default();
        Ok(last.map(|outline| Self { start: start.clone(), outline, hops, known, wanted }))
    }

    /// Whether the patches alone will make the whole release, in fewer bytes than any other route is likely to take.
    pub fn suffices(&mut self, local: &LocalContent) -> bool {
        self.start.assets().all(|asset| local.has(asset.hash())) && (self.hops.len() == 1 || self.chain_pays(local))
    }

    /// A chain may make a content only to replace it. That can cost more than the last state of that content does.
    fn chain_pays(&mut self, local: &LocalContent) -> bool {
        let Ok(new) = manifest_after(&self.outline, &self.known) else { return false };
        self.want(&new, &Vec::from_iter(new.bundles()), local);
        let lacking = new.assets().filter(|asset| self.wanted.contains(&asset.hash()));
        let whole = lacking.map(|asset| asset.size()).sum::<u64>() / 3 + new.as_bytes().len() as u64 / 2;
        self.hops.iter().flat_map(Hop::chosen).map(|part| part.stored_size()).sum::<u64>() <= whole + 4 * REQUEST_COST
    }

    /// The new manifest, if the patches have made all of its new contents.
    pub fn made_manifest(&self, signed: Hash) -> Option<Manifest> {
        checked(manifest_after(&self.outline, &self.known), signed).ok()
    }

    /// The new manifest, from hashes that are downloaded and not computed.
    pub async fn fetch_manifest(
        &mut self,
        release: &VerifiedRelease<impl Platform>,
        monitor: &Monitor,
    ) -> Result<Manifest> {
        for hop in &self.hops {
            let unseal = |stored: &[u8]| Ok(self.start.codec().unseal(stored)?.into_owned());
            let hashes = release.blob(Kind::Patch, hop.patch.hashes, monitor, unseal).await?;
            for ((asset, _), &hash) in hop.patch.contents().zip(hashes.as_chunks().0) {
                self.known.insert(hop.stand_in(asset), Hash::from_bytes(hash));
            }
        }
        checked(manifest_after(&self.outline, &self.known), release.claims.manifest)
    }

    /// Keeps the parts that can be applied, and that lead to something that `lacking` needs. Returns the places of those
    /// that also make other content, and so may cost more than they save.
    pub fn want(&mut self, _: &Manifest, lacking: &[Bundle<'_>], local: &LocalContent) -> Vec<PartPlace> {
        let contents = lacking.iter().flat_map(|bundle| bundle.contents()).map(|asset| asset.hash());
        self.wanted = contents.filter(|&content| !local.has(content)).collect();
        self.choose(local);
        let mut doubtful = Vec::new();
        for (number, hop) in self.hops.iter().enumerate() {
            for (place, part) in hop.patch.parts.iter().enumerate() {
                // Finding out the other route's cost takes requests of its own.
                if hop.choices[place].is_chosen
                    && part.stored_size() > REQUEST_COST
                    && hop.made_by(part, &self.known).iter().any(|content| !self.wanted.contains(content))
                {
                    doubtful.push((number, place));
                }
            }
        }
        doubtful.sort_by_key(|&(hop, part)| Reverse(self.hops[hop].patch.parts[part].stored_size()));
        doubtful.truncate(MOST_DOUBTFUL);
        doubtful.sort_unstable();
        doubtful
    }

    /// Lets a part be chosen, or does without it and without the parts that build on it.
    pub fn allow(&mut self, (hop, part): PartPlace, is_allowed: bool, local: &LocalContent) {
        self.hops[hop].choices[part].is_allowed = is_allowed;
        self.choose(local);
    }

    fn choose(&mut self, local: &LocalContent) {
        let (known, mut possible) = (&self.known, HashSet::default());
        for hop in &mut self.hops {
            for (place, part) in hop.patch.parts.iter().enumerate() {
                let has_bases = hop.bases_of(part, known).iter().all(|it| local.has(*it) || possible.contains(it));
                hop.choices[place].is_chosen = hop.choices[place].is_allowed && has_bases;
                if hop.choices[place].is_chosen {
                    possible.extend(hop.made_by(part, known));
                }
            }
        }
        // A fallback comes after the part that it stands in for, so that one is taken first.
        let mut needed = self.wanted.clone();
        for hop in self.hops.iter_mut().rev() {
            let mut bases = Vec::new();
            for (place, part) in hop.patch.parts.iter().enumerate() {
                hop.choices[place].is_chosen = hop.choices[place].is_chosen
                    && hop.made_by(part, known).iter().filter(|&content| needed.remove(content)).count() > 0;
                if hop.choices[place].is_chosen {
                    bases.extend(hop.bases_of(part, known));
                }
            }
            needed.extend(bases.into_iter().filter(|&base| !local.has(base)));
        }
    }

    /// The content that the chosen parts will make.
    pub fn promised(&self, _: &Manifest) -> HashSet<Hash> {
        self.hops.iter().flat_map(|hop| hop.chosen().flat_map(|part| hop.made_by(part, &self.known))).collect()
    }

    /// How many bytes are still to be downloaded.
    pub fn left(&self, storage: &impl Storage) -> u64 {
        self.hops.iter().map(|hop| hop.windows().left(storage)).sum()
    }

    /// Downloads the chosen parts, and adds what they make to `local`.
    pub async fn apply(
        &mut self,
        context: &Context<impl Platform>,
        local: &mut LocalContent,
        monitor: &Monitor,
    ) -> Result<()> {
        let lasting = self.lasting();
        let mut scratch = ScratchFiles::new(&context.platform, self.start.codec(), local);
        for (hop, lasting) in self.hops.iter().zip(&lasting) {
            let fetched = hop.windows().fetch(context, monitor).await;
            match fetched.and_then(|()| hop.apply(lasting, &mut scratch, &mut self.known, monitor)) {
                // A chain can need more room than a plain download does.
                Err(error) if error.kind() == ErrorKind::DiskFull && self.hops.len() > 1 => {
                    scratch.clear();
                    return Err(Error::in_local_content(io::Error::other(error)));
                }
                result => result?,
            }
        }
        Ok(())
    }

    /// For each patch, the assets whose contents are needed beyond the patch after it.
    fn lasting(&self) -> Vec<HashSet<u32>> {
        let (mut needed, mut next, mut lasting) = (self.wanted.clone(), Vec::new(), Vec::new());
        for hop in self.hops.iter().rev() {
            let assets = hop.patch.contents().map(|(asset, _)| asset);
            lasting
                .push(assets.filter(|&it| lasting.is_empty() || needed.contains(&hop.made(it, &self.known))).collect());
            needed.extend(std::mem::replace(
                &mut next,
                hop.chosen().flat_map(|it| hop.bases_of(it, &self.known)).collect(),
            ));
        }
        lasting.reverse();
        lasting
    }
}
