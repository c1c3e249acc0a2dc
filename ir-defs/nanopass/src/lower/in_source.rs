//! Keeps the ids of a pass's source out of its target.

use crate::{Diagnostic, Key, List, Name, Span};

/// Something that may hold ids of the source program. A rule can ask questions of it, but cannot take
/// an id out, since that would name something else in the target. `Lowering::lowered` translates one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct InSource<T>(pub(crate) T);

// The closures are `Fn + Sync`, so that they cannot leave an id in what they capture.
impl<T> InSource<T> {
    /// The answer to a question, which has no ids in it.
    pub fn ask<R: WithoutIds>(self, question: impl Fn(T) -> R + Sync) -> R {
        question(self.0)
    }

    /// Something else of the source, such as an analysis.
    pub fn map<U>(self, derive: impl Fn(T) -> U + Sync) -> InSource<U> {
        InSource(derive(self.0))
    }

    /// Both together.
    pub fn with<U>(self, other: InSource<U>) -> InSource<(T, U)> {
        InSource((self.0, other.0))
    }

    /// A reference to it.
    pub fn as_ref(&self) -> InSource<&T> {
        InSource(&self.0)
    }
}

impl<T: IntoIterator> InSource<T> {
    /// Each item, or what an `Option` holds.
    pub fn each(self) -> impl Iterator<Item = InSource<T::Item>> {
        self.0.into_iter().map(InSource)
    }
}

impl<T, E: WithoutIds> InSource<Result<T, E>> {
    /// What it holds, or its error.
    pub fn transpose(self) -> Result<InSource<T>, E> {
        self.0.map(InSource)
    }
}

impl<K: Key> InSource<K> {
    /// Its position, for a table with an entry for each id of the source.
    pub fn index(self) -> usize {
        self.0.index()
    }
}

/// A type that has no ids in it. Implement it for your own answers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` may hold an id of the source program, which means nothing in the target",
    note = "keep it with `map`, and ask `Lowering::lowered` what it has become"
)]
pub trait WithoutIds {}

macro_rules! without_ids {
    ($($ty:ty),*; $($container:ty),*) => {
        $(impl WithoutIds for $ty {})*
        $(impl<T: WithoutIds> WithoutIds for $container {})*
    };
}

without_ids!((), bool, u8, u32, u64, usize, i32, String, Name, Span, Diagnostic; Option<T>, Vec<T>, List<T>, std::sync::Arc<T>);

impl<T> WithoutIds for InSource<T> {}
impl<T: WithoutIds, U: WithoutIds> WithoutIds for (T, U) {}
impl<T: WithoutIds, E: WithoutIds> WithoutIds for Result<T, E> {}
