//! The `[[cook]]` rules that hold for this build's target, each with its cooker.

use std::sync::Arc;

use baler_cookers::{CookError, Cooker, Keys, Recipe, Role};

use super::command::Command;
use crate::build::inputs::Inputs;
use crate::build::read::Sources;
use crate::error::Error;
use crate::settings::{self, Choices, CookRule};
use crate::warning::{Warning, WarningKind};

pub(super) struct Rules<'a> {
    inputs: &'a Inputs<'a>,
    active: Vec<Rule<'a>>,
}

pub(super) struct Rule<'a> {
    /// Its place in the settings, from 1.
    pub number: usize,
    pub table: &'a CookRule,
    /// In lower case.
    pub name: String,
    /// `use = "none"` has none, and only keeps later rules off its files.
    pub tool: Option<Tool>,
}

pub(super) enum Tool {
    Cooker(Arc<dyn Cooker>),
    Command(Box<Command>),
}

impl<'a> Rules<'a> {
    /// Checks the rules of other targets too, so that a mistake shows on any machine.
    pub fn new(inputs: &'a Inputs<'a>) -> Result<Self, Error> {
        let mut active = Vec::new();
        for (table, number) in inputs.settings.cook.iter().zip(1..) {
            let name = table.cooker.to_lowercase();
            let tool = find_tool(inputs, &name, &table.keys).map_err(|why| refusal(inputs, number, why))?;
            if table.targets.is_empty() || inputs.options.target.as_ref().is_some_and(|it| table.names_target(it)) {
                active.push(Rule { number, table, name, tool });
            }
        }
        Ok(Self { inputs, active })
    }

    pub fn is_empty(&self) -> bool {
        self.active.is_empty()
    }

    pub fn first_match(&self, path: &str) -> Option<&Rule<'a>> {
        self.active.iter().find(|rule| rule.table.matches(path))
    }

    /// Fails unless the user has allowed what `rule` would do.
    pub fn permit(&self, rule: &Rule<'_>) -> Result<(), Error> {
        match &rule.tool {
            Some(Tool::Command(command)) if !self.inputs.options.allows_commands => {
                let why =
                    format!("it would run `{}`; if you trust this project, pass `--allow-commands`", command.program());
                Err(refusal(self.inputs, rule.number, why))
            }
            _ => Ok(()),
        }
    }

    /// Results would go stale if such a pattern is mistyped.
    pub fn unused_inputs(&self, sources: &Sources) -> Vec<Warning> {
        let all = self.active.iter().map(|rule| &rule.table.inputs);
        if all.clone().all(|inputs| inputs.patterns().len() == 0) {
            return Vec::new();
        }
        let choices = Choices::new(sources.files.iter().map(|source| source.file.name.as_str()).zip(0..), all.clone());
        let warn = |pattern: &str| {
            let message = format!("`{pattern}` in the `inputs` of `[[cook]]` matches no file");
            let hint = "patterns start at the project's folder, and hidden files need `[build] include`";
            Warning::new(WarningKind::UnusedPattern, settings::FILE_NAME, message, hint)
        };
        all.flat_map(|inputs| choices.select(inputs).1).map(warn).collect()
    }
}

fn refusal(inputs: &Inputs<'_>, rule: usize, why: impl std::fmt::Display) -> Error {
    Error::Settings {
        path: inputs.settings.path.clone(),
        line: None,
        message: format!("`[[cook]]` rule {rule}: {why}"),
    }
}

fn find_tool(inputs: &Inputs<'_>, name: &str, keys: &Keys) -> Result<Option<Tool>, CookError> {
    let recipe = Recipe::new(keys, inputs.is_release(), Role::default());
    let own = inputs.options.cookers.iter().rfind(|(own, _)| own.eq_ignore_ascii_case(name));
    let cooker: Arc<dyn Cooker> = match (own, name) {
        (Some((_, cooker)), _) => cooker.clone(),
        (_, "none") if keys.is_empty() => return Ok(None),
        (_, "none") => return Err(CookError::new("`use = \"none\"` takes no keys of its own")),
        (_, "command") => return Command::new(recipe, &inputs.root).map(|it| Some(Tool::Command(Box::new(it)))),
        #[cfg(feature = "encoders")]
        (_, "texture") => Arc::new(baler_cookers::Texture),
        #[cfg(feature = "encoders")]
        (_, "png") => Arc::new(baler_cookers::Png),
        #[cfg(feature = "encoders")]
        (_, "mesh") => Arc::new(baler_cookers::Mesh),
        #[cfg(feature = "encoders")]
        (_, "vorbis") => Arc::new(baler_cookers::Vorbis),
        _ => {
            let known = match cfg!(feature = "encoders") {
                true => "`texture`, `png`, `mesh`, `vorbis`, `command` and `none`",
                false => "`command` and `none`; the others need the `encoders` feature",
            };
            return Err(CookError::new(format_args!("there is no cooker `{name}`; there are {known}")));
        }
    };
    cooker.resolve(recipe).map(|_| Some(Tool::Cooker(cooker)))
}
