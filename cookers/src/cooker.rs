//! The trait that every cooker has, and what a cooker is given.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{FindDependencies, Output, Role, Usage};

/// The keys of a `[[cook]]` rule that are the cooker's own.
pub type Keys = serde_json::Map<String, Value>;

/// Converts files of one kind.
pub trait Cooker: Send + Sync {
    /// A name for cache keys. Change it whenever the cooker would make something else of the same job.
    fn revision(&self) -> &str;

    /// All of `recipe` that affects the result, for cache keys. An error here refuses the rule before any work.
    fn resolve(&self, recipe: Recipe<'_>) -> Result<String, CookError> {
        Ok(format!("{} {} {:?}", Value::from(recipe.keys.clone()), recipe.is_release, recipe.role))
    }

    /// For a format that names other files which the cooker reads, a function that finds them.
    fn dependencies(&self) -> Option<FindDependencies> {
        None
    }

    /// About how many bytes of memory the job needs. Jobs that need much run one at a time.
    fn memory(&self, job: &Job<'_>) -> u64 {
        4 * job.bytes.len() as u64
    }

    /// The first output ships under the source's name.
    ///
    /// A cooker never changes what a file means. If it cannot convert the file correctly, it returns
    /// [`CookError::keep`], and the source ships as it is. So it does if there is no output.
    ///
    /// The result is cached, so it must depend on `job` alone.
    fn cook(&self, job: &Job<'_>) -> Result<Vec<Output>, CookError>;
}

/// How a file is to be cooked.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Recipe<'a> {
    /// The rule's keys.
    pub keys: &'a Keys,
    /// Whether the profile is `release`, which may take long.
    pub is_release: bool,
    /// What the file is for, if it is an image.
    pub role: Role,
    #[cfg_attr(not(feature = "encoders"), expect(dead_code, reason = "only the `texture` cooker reads it"))]
    pub(crate) usage: Usage,
}

/// One file to cook. It has no name, so that a renamed file is not cooked again.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Job<'a> {
    /// The source's content.
    pub bytes: &'a [u8],
    /// Its extension, in lower case.
    pub extension: &'a str,
    /// How to cook it.
    pub recipe: Recipe<'a>,
    /// The other files that it may look at.
    pub project: &'a dyn Project,
}

/// The files around a source, by their paths from its folder.
pub trait Project: Sync {
    /// The content of one of the rule's `inputs`, of the source's [dependencies](Cooker::dependencies), or of a
    /// model's buffers.
    fn read(&self, path: &str) -> Result<Vec<u8>, CookError>;

    /// What has become of an image that a model shows, if that has changed its format.
    fn shipped(&self, path: &str) -> Option<&Shipped>;
}

/// A [`Project`] with no files, to try a cooker with.
#[derive(Debug)]
pub struct NoProject;

/// An image as it ships.
#[derive(Debug, Clone)]
pub struct Shipped {
    /// The usual extension of its format.
    pub format: String,
    /// If it is used as colour and as data: what follows its name in the name of the linear copy.
    pub linear_suffix: Option<&'static str>,
    /// If the model must name one of its variants: what follows the stem in that one's path.
    pub variant_tag: String,
}

/// Why a file could not be cooked. The builder adds the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CookError {
    message: String,
    keeps_source: bool,
}

impl CookError {
    /// Fails the build. It is for a damaged file or a wrong rule.
    pub fn new(cause: impl ToString) -> Self {
        Self { message: cause.to_string(), keeps_source: false }
    }

    /// Ships the source as it is. It is for a valid file that the cooker cannot convert correctly.
    ///
    /// The build's summary counts files by this reason, so leave out figures that differ from file to file.
    pub fn keep(reason: impl ToString) -> Self {
        Self { message: reason.to_string(), keeps_source: true }
    }

    /// Whether it was made by [`Self::keep`].
    pub fn keeps_source(&self) -> bool {
        self.keeps_source
    }
}

impl<'a> Recipe<'a> {
    /// A recipe of these parts.
    pub fn new(keys: &'a Keys, is_release: bool, role: Role) -> Self {
        Self { keys, is_release, role, usage: Usage::default() }
    }

    /// The same, for an image that is used in this way.
    #[doc(hidden)]
    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { role: usage.role, usage, ..self }
    }

    /// The keys as a struct.
    pub fn parse<T: DeserializeOwned>(self) -> Result<T, CookError> {
        T::deserialize(self.keys).map_err(|error| {
            CookError::new(error.to_string().replace("unknown variant", "unknown value").replace(" field", " key"))
        })
    }

    /// The same, for keys whose strings are all words, in any letter case.
    #[cfg(feature = "encoders")]
    pub(crate) fn parse_words<T: DeserializeOwned>(self) -> Result<T, CookError> {
        let mut keys = self.keys.clone();
        for value in keys.values_mut() {
            if let Value::String(word) = value {
                *word = word.trim().to_lowercase().replace(['_', ' '], "-");
            }
        }
        Recipe { keys: &keys, ..self }.parse()
    }
}

impl<'a> Job<'a> {
    /// A job of these parts.
    pub fn new(bytes: &'a [u8], extension: &'a str, recipe: Recipe<'a>, project: &'a dyn Project) -> Self {
        Self { bytes, extension, recipe, project }
    }
}

impl Project for NoProject {
    fn read(&self, path: &str) -> Result<Vec<u8>, CookError> {
        Err(CookError::new(format_args!("there is no `{path}`")))
    }

    fn shipped(&self, _: &str) -> Option<&Shipped> {
        None
    }
}

/// `return`s an error with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::CookError::new(format_args!($($message)+)))
    };
}
pub(crate) use refuse;

/// `return`s [`CookError::keep`] with a formatted reason.
#[cfg(feature = "encoders")]
macro_rules! keep {
    ($($reason:tt)+) => {
        return Err($crate::CookError::keep(format_args!($($reason)+)))
    };
}
#[cfg(feature = "encoders")]
pub(crate) use keep;
