//! The objects that commands answer with. `src/protocol.ts` has their types.

use std::rc::Rc;

use baler_loader::Changes;
use baler_loader::update::hosted::Outcome;
use baler_loader::update::{Abandoned, ReleaseInfo};

use crate::boundary::{Value, push_object};
use crate::failure::Failure;
use crate::load::{Load, Located};
use crate::mount::Offer;

impl Value for Failure {
    fn push(&self) {
        push_object(&[("kind", &self.kind), ("message", &self.message)]);
    }
}

impl Value for ReleaseInfo {
    fn push(&self) {
        let [name, notes, commit, game, target] = [&self.name, &self.notes, &self.commit, &self.game, &self.target]
            .map(|text| text.as_deref().unwrap_or_default());
        push_object(&[
            ("sequence", &self.sequence),
            ("name", &name),
            ("notes", &notes),
            ("commit", &commit),
            ("game", &game),
            ("target", &target),
        ]);
    }
}

impl Value for Abandoned {
    fn push(&self) {
        push_object(&[("release", &self.release), ("reason", &self.reason.to_string())]);
    }
}

impl Value for Offer {
    fn push(&self) {
        let status = match self.outcome {
            Outcome::Current => "up-to-date",
            Outcome::Available => "available",
            Outcome::NeedsNewerGame => "needs-newer-game",
            Outcome::Abandoned => "abandoned",
        };
        push_object(&[("status", &status), ("release", &self.release)]);
    }
}

impl Value for Changes {
    fn push(&self) {
        let Self { added, removed, changed, dependents, .. } = self;
        push_object(&[("added", added), ("removed", removed), ("changed", changed), ("dependents", dependents)]);
    }
}

impl Value for Rc<Load> {
    fn push(&self) {
        push_object(&[("roots", &self.roots), ("assets", &self.assets)]);
    }
}

impl Value for Located {
    fn push(&self) {
        let asset = self.planned.info.asset();
        let bundle = asset.bundle();
        push_object(&[
            ("path", &asset.path()),
            ("size", &asset.size()),
            ("hash", &asset.hash().to_string()),
            ("format", &asset.format()),
            ("needs", &self.planned.needs),
            ("bundle", &bundle.name()),
            ("bundleSize", &bundle.source_size()),
            ("mount", &self.version.mount),
            ("file", &self.version.file_of(bundle)),
        ]);
    }
}
