//! What an install has selected. A cache selects nothing, so a browser's module holds none of this.

use baler_manifest::Manifest;
use baler_manifest::format::Codec;

use super::context::Context;
use super::paths;
use super::platform::{Storage, Transaction};
use crate::update::Result;
use crate::update::selection::{SavedSelection, Selection};

impl<P: Storage> Context<P> {
    fn saved_selection(&self) -> Option<SavedSelection> {
        let text = Codec::open_record(&self.content_keys, self.platform.read(paths::SELECTION)?).ok()?;
        Some(SavedSelection::parse(str::from_utf8(&text).ok()?))
    }

    pub(super) fn has_saved(&self, selection: &SavedSelection) -> bool {
        P::IS_CACHE || self.saved_selection().as_ref() == Some(selection)
    }

    /// All that is selected once `selection` is too.
    pub(super) fn selected_with(&self, selection: &Selection) -> Result<SavedSelection> {
        if P::IS_CACHE {
            Ok(SavedSelection::default())
        } else {
            self.saved_selection().unwrap_or_default().and(selection)
        }
    }

    pub(super) fn check_selection(
        &self,
        selection: &Selection,
        saved: &SavedSelection,
        manifest: &Manifest,
    ) -> Result<()> {
        if P::IS_CACHE { Ok(()) } else { selection.check(saved, manifest) }
    }

    /// Whether each bundle is selected.
    pub(super) fn selected_bundles(&self, selection: &SavedSelection, manifest: &Manifest) -> Vec<bool> {
        if P::IS_CACHE { vec![false; manifest.bundles().len()] } else { selection.bundles(manifest) }
    }

    pub(super) fn save_selection(
        &self,
        transaction: &impl Transaction,
        selection: &SavedSelection,
        codec: &Codec,
    ) -> Result<()> {
        // Labels may be named after assets.
        if P::IS_CACHE {
            Ok(())
        } else {
            transaction.replace(paths::SELECTION, &codec.seal_record(selection.to_text().into()))
        }
    }
}
