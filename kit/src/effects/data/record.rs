//! The keys of each table, listed once for reading and writing.

use super::field::{Chance, Field, Misread, Plain, folded};
use super::node::Node;
use crate::effects::model::{bare_id, names};
use crate::effects::{Comparison, EffectDef, FaultKind, KindDef, Requirement, ViewEntry};

pub const PARAMETERS: &str = "parameters";

/// One of a catalogue's tables. A sheet holds one, and its headers show which.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Table {
    /// [`EffectDef`]s.
    Effects,
    /// [`Requirement`]s.
    Requirements,
    /// [`ViewEntry`]s.
    Views,
    /// [`KindDef`]s.
    Kinds,
}

/// A table's keys, to look up what people typed.
pub struct Keys {
    pub table: Table,
    keys: Vec<Key>,
}

pub struct Key {
    pub name: &'static str,
    pub is_number: bool,
    folded: String,
}

impl Table {
    pub(super) const ALL: [Self; 4] = [Self::Effects, Self::Requirements, Self::Views, Self::Kinds];

    /// Its key in JSON and MessagePack.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Effects => "effects",
            Self::Requirements => "requirements",
            Self::Views => "views",
            Self::Kinds => "kinds",
        }
    }

    pub(super) fn keys(self) -> Keys {
        fn of<R: Record>() -> Vec<Key> {
            let key = |(name, field): Named<'_>| Key { name, is_number: field.is_number(), folded: folded(name) };
            R::blank().fields().into_iter().map(key).collect()
        }
        let keys = match self {
            Self::Effects => of::<EffectDef>(),
            Self::Requirements => of::<Requirement>(),
            Self::Views => of::<ViewEntry>(),
            Self::Kinds => of::<KindDef>(),
        };
        Keys { table: self, keys }
    }
}

impl Keys {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().map(|key| key.name)
    }

    pub fn find(&self, typed: &str) -> Option<&Key> {
        let typed = folded(typed);
        // Effects call a kind's name `type`, so people will in the kinds table too.
        let typed = if self.table == Table::Kinds && typed == "type" { "kind" } else { &typed };
        self.keys.iter().find(|key| key.folded == typed)
    }

    pub fn unknown(&self, typed: &str) -> Misread {
        let typed: String = folded(typed).chars().take(64).collect();
        let distances = self.keys.iter().map(|key| (strsim::levenshtein(&typed, &key.folded), key.name));
        let hint = match distances.min() {
            Some((distance, nearest)) if distance <= typed.len() / 2 => format!("did you mean `{nearest}`?"),
            _ => "start it with `//` if it is a note".into(),
        };
        Misread(FaultKind::UnknownKey, format!("{} have no such key; {hint}", self.table.name()))
    }
}

/// Whether a key, a header or the start of a row marks a designer's note, which is not read.
pub fn is_note(key: &str) -> bool {
    key.trim_start().starts_with("//")
}

pub type Named<'a> = (&'static str, Box<dyn Field + 'a>);

fn field<'a>(key: &'static str, value: &'a mut dyn Field) -> Named<'a> {
    (key, Box::new(Plain(value)))
}

pub trait Record: Clone {
    const TABLE: Table;

    /// What a row of blank cells means.
    fn blank() -> Self;

    fn fields(&mut self) -> Vec<Named<'_>>;

    /// Settles spellings, once the fields have been read.
    fn tidy(&mut self) {}

    /// The fields that differ from a blank row's.
    fn written(&self) -> Vec<(&'static str, Node)> {
        let (mut own, mut blank) = (self.clone(), Self::blank());
        let pairs = own.fields().into_iter().zip(blank.fields());
        let differing =
            pairs.filter_map(|((key, own), (_, blank))| Some((key, own.write())).filter(|own| own.1 != blank.write()));
        differing.collect()
    }
}

fn tidy_id(id: &mut String) {
    *id = bare_id(id).into();
}

impl Record for EffectDef {
    const TABLE: Table = Table::Effects;

    fn blank() -> Self {
        Self::new("", 0.0)
    }

    fn fields(&mut self) -> Vec<Named<'_>> {
        vec![
            field("id", &mut self.id),
            field("type", &mut self.kind),
            field("value", &mut self.value),
            field("activeCondition", &mut self.active_condition),
            field("deactiveCondition", &mut self.deactive_condition),
            field("activeRequirement", &mut self.active_requirements),
            field("deactiveRequirement", &mut self.deactive_requirements),
            ("activeProbability", Box::new(Chance(&mut self.active_probability))),
            ("deactiveProbability", Box::new(Chance(&mut self.deactive_probability))),
            field("maintainTime", &mut self.maintain_time),
            field("cooldownTime", &mut self.cooldown_time),
            field("logic", &mut self.logic),
            field("triggerTransType", &mut self.retrigger),
            field("tags", &mut self.tags),
            field("subInfoIds", &mut self.sub_effects),
            field("viewInfoIds", &mut self.views),
            field(PARAMETERS, &mut self.parameters),
        ]
    }

    fn tidy(&mut self) {
        self.id.iter_mut().for_each(tidy_id);
        self.id.take_if(|id| id.is_empty());
        let lists =
            [&mut self.active_requirements, &mut self.deactive_requirements, &mut self.sub_effects, &mut self.views];
        lists.into_iter().flatten().for_each(tidy_id);
        for condition in [&mut self.active_condition, &mut self.deactive_condition] {
            if let Some(built_in) = names::CONDITIONS.into_iter().find(|name| folded(name) == folded(condition)) {
                *condition = built_in.into();
            }
        }
    }
}

impl Record for Requirement {
    const TABLE: Table = Table::Requirements;

    fn blank() -> Self {
        Self::new("", "", Comparison::None, 0.0)
    }

    fn fields(&mut self) -> Vec<Named<'_>> {
        vec![
            field("id", &mut self.id),
            field("conditionParameter", &mut self.key),
            field("requirementLogic", &mut self.comparison),
            field("conditionValue", &mut self.value),
            field("isCheckOwner", &mut self.checks_owner),
        ]
    }

    fn tidy(&mut self) {
        tidy_id(&mut self.id);
    }
}

impl Record for ViewEntry {
    const TABLE: Table = Table::Views;

    fn blank() -> Self {
        Self::new("", "", "")
    }

    fn fields(&mut self) -> Vec<Named<'_>> {
        vec![field("id", &mut self.id), field("viewRootType", &mut self.root), field("prefabAddress", &mut self.prefab)]
    }

    fn tidy(&mut self) {
        tidy_id(&mut self.id);
    }
}

impl Record for KindDef {
    const TABLE: Table = Table::Kinds;

    fn blank() -> Self {
        Self::new("")
    }

    fn fields(&mut self) -> Vec<Named<'_>> {
        vec![
            field("kind", &mut self.name),
            field("maxValue", &mut self.max_value),
            field("sumMin", &mut self.sum_min),
            field("sumMax", &mut self.sum_max),
            field("countLimit", &mut self.count_limit),
            field("refuseAtLimit", &mut self.refuse_at_limit),
            field(names::DURATION_TICKER, &mut self.duration_ticker),
            field(names::COOLDOWN_TICKER, &mut self.cooldown_ticker),
        ]
    }
}
