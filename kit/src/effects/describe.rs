//! Descriptions whose numbers come from the definitions, so that a patch cannot make them lie.

use std::fmt;

use super::model::bare_id;
use super::{Definitions, EffectDef};

/// Fills in description templates such as `Attack +{Effect_Atk:%} for {Effect_Atk.time} s`.
///
/// ```
/// # use baler_kit::effects::{Catalogue, Describer, EffectDef};
/// let rage = EffectDef::new("Atk", 0.125).lasts(3.0);
/// let text = Describer::new(&Catalogue::default()).render("+{Effect_Atk:%} for {Effect_Atk.time} s", &[&rage]);
/// assert_eq!(text.unwrap(), "+12.5% for 3 s");
/// ```
#[derive(Clone, Copy)]
pub struct Describer<'a> {
    catalogue: &'a dyn Definitions,
}

/// A placeholder that could not be filled in.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset} of the template: {message}")]
#[non_exhaustive]
pub struct TemplateError {
    /// Where the placeholder's brace is.
    pub offset: usize,
    /// What is wrong with it.
    pub message: String,
}

type Field = fn(&EffectDef) -> f64;

const FIELDS: [(&str, Field); 5] = [
    (".value", |def| def.value),
    (".time", |def| def.maintain_time),
    (".cd", |def| def.cooldown_time),
    (".activeProb", |def| real_chance(def.active_probability)),
    (".deactiveProb", |def| real_chance(def.deactive_probability)),
];

fn real_chance(probability: f64) -> f64 {
    match probability {
        0.0 => 1.0,
        EffectDef::NEVER => 0.0,
        other => other,
    }
}

impl<'a> Describer<'a> {
    /// A describer that finds ids and sub-effects in `catalogue`.
    pub fn new(catalogue: &'a dyn Definitions) -> Self {
        Self { catalogue }
    }

    /// Fills in `template`. `{Effect_Type}` picks among `effects`; `{#id}` may also pick from the
    /// catalogue.
    pub fn render(&self, template: &str, effects: &[&EffectDef]) -> Result<String, TemplateError> {
        let mut text = String::new();
        let mut rest = template;
        while let Some(brace) = rest.find(['{', '}']) {
            text += &rest[..brace];
            rest = &rest[brace..];
            let offset = template.len() - rest.len();
            let error = |message: String| TemplateError { offset, message };
            if rest.starts_with("{{") || rest.starts_with("}}") {
                text += &rest[..1];
                rest = &rest[2..];
                continue;
            }
            let inner =
                rest.strip_prefix('{').ok_or_else(|| error("`}` closes nothing; write `}}` for a brace".into()))?;
            let closed = inner.split_once('}').filter(|(placeholder, _)| !placeholder.contains('{'));
            let (placeholder, after) =
                closed.ok_or_else(|| error("`{` is not closed; write `{{` for a brace".into()))?;
            text += &self.fill(placeholder.trim(), effects).map_err(error)?;
            rest = after;
        }
        Ok(text + rest)
    }

    /// Describes one effect by the template that the game's text table has for its type, if any.
    pub fn describe<T: AsRef<str>>(
        &self,
        effect: &EffectDef,
        template_of_type: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<String>, TemplateError> {
        template_of_type(&effect.kind).map(|template| self.render(template.as_ref(), &[effect])).transpose()
    }

    fn fill(&self, placeholder: &str, effects: &[&EffectDef]) -> Result<String, String> {
        let (path, percent) = placeholder.strip_suffix(":%").map_or((placeholder, false), |path| (path, true));
        let with_field = FIELDS.iter().find_map(|&(suffix, field)| Some((path.strip_suffix(suffix)?, field)));
        let (path, field) = with_field.unwrap_or((path, FIELDS[0].1));
        let unresolved = |step: &str| format!("`{step}` in `{{{placeholder}}}` picks no effect");

        let mut steps = path.split('>');
        let first = steps.next().unwrap_or_default();
        let by_id = || self.catalogue.effect(first.strip_prefix('#')?).map(|def| &**def);
        let mut def = pick(first, effects.iter().copied()).or_else(by_id).ok_or_else(|| unresolved(first))?;
        for step in steps.filter(|&step| step != "subInfos") {
            let subs = def.sub_effects.iter().filter_map(|id| self.catalogue.effect(bare_id(id)));
            def = pick(step, subs.map(|sub| &**sub)).ok_or_else(|| unresolved(step))?;
        }
        match field(def) {
            number if !number.is_finite() => Err(format!("`{{{placeholder}}}` is {number}")),
            number if percent => Ok(two_decimals(number, 2) + "%"),
            number => Ok(two_decimals(number, 0)),
        }
    }
}

impl fmt::Debug for Describer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Describer").finish_non_exhaustive()
    }
}

fn pick<'d>(step: &str, mut among: impl Iterator<Item = &'d EffectDef>) -> Option<&'d EffectDef> {
    match step.strip_prefix('#') {
        Some(id) => among.find(|def| def.id.as_deref().map(bare_id) == Some(id)),
        None => step.strip_prefix("Effect_").and_then(|kind| among.find(|def| def.kind == kind)),
    }
}

/// Prints `number` times ten to the `shift`. It rounds the decimal digits that the designer typed:
/// in binary, 1.005 lies just under its half.
fn two_decimals(number: f64, shift: usize) -> String {
    let typed = number.abs().to_string();
    let (whole, fraction) = typed.split_once('.').unwrap_or((&typed, ""));
    let kept = shift + 2;
    let fraction = format!("{fraction:0<width$}", width = kept + 1);
    let mut digits = format!("0{whole}{}", &fraction[..kept]).into_bytes();
    if fraction.as_bytes()[kept] >= b'5' {
        for digit in digits.iter_mut().rev() {
            *digit = if *digit == b'9' { b'0' } else { *digit + 1 };
            if *digit != b'0' {
                break;
            }
        }
    }
    let digits = String::from_utf8_lossy(&digits);
    let (whole, fraction) = digits.split_at(digits.len() - 2);
    let text = format!("{:0>1}.{fraction}", whole.trim_start_matches('0'));
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if number < 0.0 && text != "0" { format!("-{text}") } else { text.into() }
}
