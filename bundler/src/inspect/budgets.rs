//! Puts the verdicts on a build's `[budgets]` into words.

use super::Inspection;
use super::words::{count, figure, size};
pub(crate) use crate::measure::budgets::Verdict;
use crate::measure::budgets::{Budget, Measured};
use crate::settings::Budgets;

impl Budget {
    /// An amount in this budget's unit.
    pub fn amount(self, amount: u64) -> String {
        if self == Self::BundleCount { count(amount as usize, "bundle") } else { size(amount) }
    }
}

impl Verdict<'_> {
    pub fn sentence(&self) -> String {
        let [limit, amount] = [self.limit, self.figure].map(|amount| self.budget.amount(amount));
        let name = self.name.as_deref().unwrap_or_default();
        if !self.passed && self.figure <= self.limit {
            return format!("{}: `{name}` matches nothing", self.budget.key());
        }
        let subject = match (self.root, self.budget) {
            (_, Budget::Labels) => format!("`{name}` loads"),
            (_, Budget::Patterns) => format!("`{name}` matches"),
            (Some(root), _) if self.passed => format!("the heaviest root, {root}, loads"),
            (Some(root), _) => format!("{root} loads"),
            (None, Budget::TotalSize) => "the build stores".into(),
            (None, _) => "the build has".into(),
        };
        let verdict = match (self.figure.saturating_sub(self.limit), self.budget) {
            (0, _) => "within".into(),
            (excess, Budget::BundleCount) => format!("{} over", figure(excess as usize)),
            (excess, _) => format!("{} over", size(excess)),
        };
        format!("{}: {subject} {amount}, {verdict} the budget of {limit}", self.budget.key())
    }
}

impl<'a> Inspection<'a> {
    pub fn verdicts(&self, budgets: &Budgets) -> Vec<Verdict<'a>> {
        Measured { manifest: self.manifest, stored: &self.stored, weights: &|| &self.weights }.verdicts(budgets)
    }
}
