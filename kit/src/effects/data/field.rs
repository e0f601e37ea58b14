//! How each type of field is read from an untyped value, and written as one.

use std::fmt::Debug;

use super::node::Node;
use super::number::DecimalMark;
use crate::effects::model::names;
use crate::effects::{Comparison, EffectDef, FaultKind, Logic, Parameters, Retrigger};

/// A fault that does not know its place yet.
pub struct Misread(pub FaultKind, pub String);

impl Misread {
    pub fn malformed(message: impl Into<String>) -> Self {
        Self(FaultKind::Malformed, message.into())
    }
}

pub trait Field {
    /// Takes a value that is not blank.
    fn read(&mut self, node: Node, mark: DecimalMark) -> Result<(), Misread>;

    fn write(&self) -> Node;

    fn is_number(&self) -> bool {
        false
    }
}

/// A field that is read and written as its type is.
pub struct Plain<'a>(pub &'a mut dyn Field);

impl Field for Plain<'_> {
    fn read(&mut self, node: Node, mark: DecimalMark) -> Result<(), Misread> {
        self.0.read(node, mark)
    }

    fn write(&self) -> Node {
        self.0.write()
    }

    fn is_number(&self) -> bool {
        self.0.is_number()
    }
}

/// A name without what people vary: letter case, spaces, `_` and `-`.
pub fn folded(name: &str) -> String {
    name.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-').map(|c| c.to_ascii_lowercase()).collect()
}

fn scalar(node: Node) -> Result<String, Misread> {
    match node {
        Node::Blank => Ok(String::new()),
        Node::Bool(flag) => Ok(flag.to_string()),
        Node::Number(number) => Ok(number.to_string()),
        Node::Text(text) => Ok(text),
        Node::List(_) | Node::Map(_) => Err(Misread::malformed("expected one value, not a list or a map")),
    }
}

impl Field for String {
    fn read(&mut self, node: Node, _: DecimalMark) -> Result<(), Misread> {
        scalar(node).map(|text| *self = text)
    }

    fn write(&self) -> Node {
        Node::text(self)
    }
}

impl Field for f64 {
    fn read(&mut self, node: Node, mark: DecimalMark) -> Result<(), Misread> {
        *self = if let Node::Number(number) = node { number } else { mark.parse(&scalar(node)?)? };
        Ok(())
    }

    fn write(&self) -> Node {
        Node::Number(*self)
    }

    fn is_number(&self) -> bool {
        true
    }
}

/// A chance, where `0%` differs from a bare 0.
pub struct Chance<'a>(pub &'a mut f64);

impl Field for Chance<'_> {
    fn read(&mut self, node: Node, mark: DecimalMark) -> Result<(), Misread> {
        let is_percent = matches!(&node, Node::Text(text) if text.ends_with('%'));
        self.0.read(node, mark)?;
        if is_percent && *self.0 == 0.0 {
            *self.0 = EffectDef::NEVER;
        }
        Ok(())
    }

    fn write(&self) -> Node {
        if *self.0 == EffectDef::NEVER { Node::text("0%") } else { f64::write(self.0) }
    }

    fn is_number(&self) -> bool {
        true
    }
}

impl Field for u32 {
    fn read(&mut self, node: Node, mark: DecimalMark) -> Result<(), Misread> {
        let mut number = 0.0;
        number.read(node, mark)?;
        *self = number as u32;
        if f64::from(*self) == number { Ok(()) } else { Err(Misread::malformed(format!("{number} is not a count"))) }
    }

    fn write(&self) -> Node {
        Node::Number(f64::from(*self))
    }

    fn is_number(&self) -> bool {
        true
    }
}

impl Field for bool {
    fn read(&mut self, node: Node, _: DecimalMark) -> Result<(), Misread> {
        let text = scalar(node)?;
        *self = match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => true,
            "false" | "no" | "0" => false,
            _ => return Err(Misread::malformed(format!("`{text}` is not `true` or `false` (or 1 or 0)"))),
        };
        Ok(())
    }

    fn write(&self) -> Node {
        Node::Bool(*self)
    }
}

impl<T: Field + Default> Field for Option<T> {
    fn read(&mut self, node: Node, mark: DecimalMark) -> Result<(), Misread> {
        self.insert(T::default()).read(node, mark)
    }

    fn write(&self) -> Node {
        self.as_ref().map_or(Node::Blank, T::write)
    }

    fn is_number(&self) -> bool {
        T::default().is_number()
    }
}

impl Field for Vec<String> {
    fn read(&mut self, node: Node, _: DecimalMark) -> Result<(), Misread> {
        *self = match node {
            Node::List(items) => items.into_iter().map(scalar).collect::<Result<_, _>>()?,
            single => scalar(single)?.split('|').map(|item| item.trim().into()).collect(),
        };
        self.retain(|item| !item.is_empty());
        let Some(item) = self.iter().find(|item| item.contains('|')) else { return Ok(()) };
        Err(Misread::malformed(format!("`{item}` holds `|`, which separates a list's items")))
    }

    fn write(&self) -> Node {
        Node::List(self.iter().map(String::write).collect())
    }
}

impl Field for Parameters {
    fn read(&mut self, node: Node, _: DecimalMark) -> Result<(), Misread> {
        let Node::Map(entries) = node else { return Err(Misread::malformed("expected a map of keys to text")) };
        for (key, value) in entries.into_iter().filter(|(_, value)| *value != Node::Blank) {
            let Node::Text(key) = Node::text(&key) else { return Err(Misread::malformed("a key is blank")) };
            if self.get(&key).is_some() {
                return Err(Misread(FaultKind::DuplicateKey, format!("`{key}` is given twice")));
            }
            let value = scalar(value).map_err(|Misread(kind, cause)| Misread(kind, format!("`{key}`: {cause}")))?;
            let built_in = [names::DURATION_TICKER, names::COOLDOWN_TICKER, names::TRIGGER_TARGET];
            self.set(built_in.into_iter().find(|name| folded(name) == folded(&key)).unwrap_or(&key), value);
        }
        Ok(())
    }

    fn write(&self) -> Node {
        Node::Map(self.iter().map(|(key, value)| (key.into(), Node::text(value))).collect())
    }
}

/// An enum, read by name or by its place in `ALL`.
trait Choice: Copy + Debug + 'static {
    const ALL: &[Self];
}

impl Choice for Logic {
    const ALL: &[Self] = &[Self::None, Self::OnlyActiveOnce, Self::ReactiveAfterCooldownEnd];
}

impl Choice for Retrigger {
    const ALL: &[Self] = &[Self::SkipNewOne, Self::CutOldOne, Self::KeepOldOneWithoutTimerReset];
}

impl Choice for Comparison {
    const ALL: &[Self] = &[Self::None, Self::Greater, Self::GreaterEqual, Self::Equal, Self::LessEqual, Self::Less];
}

impl<T: Choice> Field for T {
    fn read(&mut self, node: Node, mark: DecimalMark) -> Result<(), Misread> {
        let text = scalar(node)?;
        let (name, number) = (folded(&text), mark.parse(&text).ok());
        let choices = || T::ALL.iter().zip(0u8..);
        let found = choices().find(|&(choice, at)| number == Some(at.into()) || folded(&format!("{choice:?}")) == name);
        *self = found.map(|(&choice, _)| choice).ok_or_else(|| {
            let all: Vec<_> = choices().map(|(choice, at)| format!("`{choice:?}` ({at})")).collect();
            Misread::malformed(format!("`{text}` is none of {}", all.join(", ")))
        })?;
        Ok(())
    }

    fn write(&self) -> Node {
        Node::Text(format!("{self:?}"))
    }
}
