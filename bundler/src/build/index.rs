//! An index type for each kind of thing that a build numbers, so that one kind cannot be taken for another.

use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};

use baler_manifest::format::Number;

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(u32);

        impl From<u32> for $name {
            fn from(number: u32) -> Self {
                Self(number)
            }
        }

        impl From<$name> for u32 {
            fn from(id: $name) -> Self {
                id.0
            }
        }
    )+};
}

index_types! {
    /// A source file of the project.
    FileId;
    /// What the cook phase made of a source file.
    ArtifactId;
    /// An artifact that ships. This is also its number in the manifest.
    AssetId;
    /// Assets that the plan keeps together.
    NodeId;
    /// A bundle of the plan. This is also its number in the manifest.
    BundleId;
}

/// A list that only `I` can index.
pub(crate) struct IndexVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: Number, T> IndexVec<I, T> {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        (0..self.0.len() as u32).map(I::from)
    }

    pub fn entries(&self) -> impl Iterator<Item = (I, &T)> + Clone {
        self.ids().zip(&self.0)
    }

    /// The index that the next item will get.
    pub fn next_id(&self) -> I {
        I::from(self.0.len() as u32)
    }

    pub fn push(&mut self, item: T) {
        self.0.push(item);
    }
}

impl<I, T> From<Vec<T>> for IndexVec<I, T> {
    fn from(items: Vec<T>) -> Self {
        Self(items, PhantomData)
    }
}

impl<I, T> FromIterator<T> for IndexVec<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<I, T> Deref for IndexVec<I, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I: Number, T> Index<I> for IndexVec<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Number, T> IndexMut<I> for IndexVec<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}
