//! What every format is turned into: rows that know where they came from.

use std::rc::Rc;

use super::MAX_ROWS;
use super::field::Misread;
use super::node::Node;
use super::number::DecimalMark;
use super::record::{Record, Table};
use crate::effects::model::check::MAX_FAULTS;
use crate::effects::{Fault, FaultKind};

pub struct Row {
    pub table: Table,
    pub place: Place,
    pub mark: DecimalMark,
    pub cells: Vec<(&'static str, Node)>,
}

#[derive(Clone)]
pub enum Place {
    Sheet { file: Rc<str>, row: usize, headers: Rc<[Header]> },
    Document { file: Option<Rc<str>>, path: String },
}

pub struct Header {
    pub typed: String,
    /// The key that checks call it by: `value`, or `parameters.hit`.
    pub key: Option<String>,
}

impl Place {
    pub fn file(file: &Rc<str>) -> Self {
        Self::Document { file: Some(file.clone()), path: String::new() }
    }

    /// Gives a fault its place; `key` is empty for the whole row.
    pub fn fault(&self, key: &str, Misread(kind, message): Misread) -> Fault {
        let fault = Fault::new(kind, key, message);
        match self {
            Self::Sheet { file, row, headers } => {
                let is_key = |header: &Header| header.key.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(key));
                let at = headers.iter().position(is_key);
                let path = at.map_or(fault.path, |at| headers[at].typed.clone());
                Fault { file: Some(file.to_string()), row: Some(*row), column: at.map(|at| at + 1), path, ..fault }
            }
            Self::Document { file, path } => {
                let dot = if path.is_empty() || key.is_empty() { "" } else { "." };
                Fault { file: file.as_deref().map(Into::into), path: format!("{path}{dot}{key}"), ..fault }
            }
        }
    }
}

/// The rows and faults of the files read so far.
#[derive(Default)]
pub struct Reading {
    pub rows: Vec<Row>,
    pub faults: Vec<Fault>,
}

impl Reading {
    pub fn report(&mut self, fault: Fault) {
        if !self.has_given_up() {
            self.faults.push(fault);
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.faults.len() > MAX_FAULTS
    }
}

pub fn unreadable(message: impl Into<String>) -> Misread {
    Misread(FaultKind::Unreadable, message.into())
}

pub fn check_row_count(rows: usize) -> Result<(), Misread> {
    if rows > MAX_ROWS { Err(unreadable(format!("more than {MAX_ROWS} rows; split the table"))) } else { Ok(()) }
}

/// Where a record came from, and which of its fields have been reported as misread.
pub struct Origin {
    pub place: Place,
    pub misread: Vec<&'static str>,
}

impl Row {
    /// Gives the cells their types. A field that cannot be read is reported and keeps its default.
    pub fn into_record<R: Record>(self, reading: &mut Reading) -> (R, Origin) {
        let mut record = R::blank();
        let mut origin = Origin { place: self.place, misread: Vec::new() };
        let mut fields = record.fields();
        for (key, node) in self.cells.into_iter().filter(|(_, node)| *node != Node::Blank) {
            let field = fields.iter_mut().find(|(name, _)| *name == key);
            if let Some(Err(misread)) = field.map(|(_, field)| field.read(node, self.mark)) {
                reading.report(origin.place.fault(key, misread));
                origin.misread.push(key);
            }
        }
        drop(fields);
        record.tidy();
        (record, origin)
    }
}
