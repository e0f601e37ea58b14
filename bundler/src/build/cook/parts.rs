//! A whole game's large files become parts, and the rest of its folder becomes one more artifact.

use std::ops::Range;

use baler_manifest::whole_game::{IN_PARTS, LARGEST_WHOLE_FILE, TREE_FILE, Tree, each_content, part_name};
use rayon::prelude::*;

use super::{Artifact, Artifacts, Origin, Storage};
use crate::build::index::FileId;
use crate::build::read::Sources;
use crate::build::sniff::{ContentKind, Digest, Digester};
use crate::error::Error;

pub(super) struct Parts {
    tree: Vec<u8>,
    large: foldhash::HashMap<FileId, Large>,
}

struct Large {
    parts: Vec<(String, Range<u64>, Digest)>,
    holds_key: bool,
}

impl Parts {
    pub fn cut(sources: &Sources, tree: &Tree) -> Result<Self, Error> {
        let large = sources.files.entries().filter(|(_, source)| source.file.size() > LARGEST_WHOLE_FILE);
        let cut = |id: FileId| {
            let file = &sources.files[id].file;
            // A key may lie across two parts, so the search goes through the whole file.
            let (mut reader, mut search, mut parts, mut end) =
                (file.open(&sources.root)?, Digester::new(true), Vec::new(), 0);
            let read = |_, len: u64, out: &mut Vec<u8>| {
                let start = out.len();
                out.resize(start + len as usize, 0);
                reader.fill(&mut out[start..]).map(drop)
            };
            each_content(file.size(), read, |part| {
                let range = end..end + part.len() as u64;
                end = range.end;
                search.search(part, end == file.size());
                parts.push((part_name(&file.name, parts.len()), range, Digest::of_searched(part)));
            })?;
            Ok((id, Large { parts, holds_key: search.finish().holds_key }))
        };
        let large =
            Vec::from_iter(large.map(|(id, _)| id)).into_par_iter().map(cut).collect::<Result<Vec<_>, Error>>()?;
        Ok(Self { tree: tree.to_bytes(), large: large.into_iter().collect() })
    }

    pub fn replace<'a>(&'a self, sources: &'a Sources, files: impl Iterator<Item = Artifact<'a>>) -> Artifacts<'a> {
        let made = |name, size, digest, storage| {
            let (kind, origin) = (ContentKind::Asset, Origin::Exported);
            Artifact { name, size, digest: Some(digest), kind, references: None, owner: None, origin, storage }
        };
        let in_memory =
            |name, bytes: &'a [u8]| made(name, bytes.len() as u64, Digest::of_searched(bytes), Storage::Memory(bytes));
        let mut artifacts = vec![in_memory(TREE_FILE, &self.tree)];
        for file in files {
            let large =
                if let Origin::Verbatim(id) = file.origin { self.large.get(&id).map(|it| (id, it)) } else { None };
            let Some((id, Large { parts, holds_key })) = large else {
                artifacts.push(file);
                continue;
            };
            let digest = Digest { holds_key: *holds_key, ..Digest::of_searched(IN_PARTS) };
            artifacts.push(Artifact { digest: Some(digest), kind: file.kind, ..in_memory(file.name, IN_PARTS) });
            for (name, range, digest) in parts {
                let storage =
                    Storage::Part { folder: &sources.root, file: &sources.files[id].file, start: range.start };
                artifacts.push(Artifact { kind: file.kind, ..made(name, range.end - range.start, *digest, storage) });
            }
        }
        artifacts.sort_unstable_by_key(|artifact| artifact.name);
        artifacts.into()
    }
}
