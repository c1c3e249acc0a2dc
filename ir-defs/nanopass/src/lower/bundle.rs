//! Virtual ids: what a rule gives when its result is not one thing of the target.
//!
//! The rules for the forms that use such a result get the id back, and look inside. A builder
//! refuses one that reaches it.

use crate::ids::{TAG, VIRTUAL, raw};
use crate::*;
use std::rc::Rc;

const BUNDLE: u32 = VIRTUAL | TAG;

pub(super) type Bundles = Vec<Bundle>;

pub(super) struct Bundle {
    parts: List<u32>,
    /// What to call the parts of a variable whose type this is.
    labels: Option<Rc<[Name]>>,
}

/// An id that stands for several. It cannot be an operand: it is for a rule to give as its result.
#[must_use]
pub struct Several<K>(K);

impl<K> Several<K> {
    /// What a rule returns, so that the rules for the users of its result get the parts.
    pub fn result(self) -> K {
        self.0
    }
}

/// An [`Output`] that can be split into parts.
pub trait Splittable: Output + Copy {
    #[doc(hidden)]
    fn to_part(self) -> u32;
    #[doc(hidden)]
    fn from_part(part: u32) -> Self;
}

macro_rules! splittable {
    ($($id:ty)*) => {$(
        impl Splittable for $id {
            fn to_part(self) -> u32 {
                raw(self)
            }
            fn from_part(part: u32) -> Self {
                Self::from_index(part as usize)
            }
        }
    )*};
}
splittable!(Value Place TypeId);

/// A bundle of variables is also a bundle of places, so its parts are kept as places.
impl Splittable for Var {
    fn to_part(self) -> u32 {
        raw(Place::from(self))
    }
    fn from_part(part: u32) -> Self {
        Place::from_part(part).as_var().unwrap_or(Var::from_index(part as usize))
    }
}

impl Splittable for () {
    fn to_part(self) -> u32 {
        0
    }
    fn from_part(_: u32) {}
}

impl<P: Pass<To>, To: Ir> Lowering<'_, P, To> {
    /// One id that stands for several, such as a struct for its fields. Parts may be bundles too.
    pub fn bundle<K: Splittable>(&mut self, parts: impl IntoIterator<Item = K>) -> Several<K> {
        self.labelled_bundle(parts, None)
    }

    /// A bundle whose parts have names. Variables of such a type are split into `name.label`.
    pub fn labelled_bundle<K: Splittable>(
        &mut self,
        parts: impl IntoIterator<Item = K>,
        labels: Option<Rc<[Name]>>,
    ) -> Several<K> {
        if self.state.bundles.len() >= limits::MODULE_SIZE {
            self.fail(format!(
                "the program is too large: the limit is {} aggregates",
                limits::MODULE_SIZE
            ));
        }
        self.state
            .bundles
            .push(Bundle { parts: parts.into_iter().map(K::to_part).collect(), labels });
        Several(K::from_part(BUNDLE | (self.state.bundles.len() - 1) as u32))
    }

    /// The parts of a bundle, or `None` for any other id.
    pub fn parts<K: Splittable>(&self, id: K) -> Option<List<K>> {
        Some(self.find(id.to_part())?.parts.iter().map(|&part| K::from_part(part)).collect())
    }

    /// One part of a bundle, or `None` for any other id.
    pub fn part<K: Splittable>(&self, id: K, index: usize) -> Option<K> {
        self.find(id.to_part())?.parts.get(index).map(|&part| K::from_part(part))
    }

    /// The parts of a bundle, or else the id alone.
    pub fn parts_or_whole<K: Splittable>(&self, id: K) -> List<K> {
        self.parts(id).unwrap_or_else(|| List::from_slice(&[id]))
    }

    /// All that is not a bundle in some ids, in order.
    pub fn leaves<K: Splittable>(&self, ids: &[K]) -> List<K> {
        ids.iter()
            .flat_map(|&id| {
                self.parts(id).map_or(List::from_slice(&[id]), |parts| self.leaves(&parts))
            })
            .collect()
    }

    /// Undoes [`leaves`](Self::leaves): a value of each of `types`, which may be bundles.
    pub fn regroup(
        &mut self,
        types: &[TypeId],
        leaves: &mut impl Iterator<Item = Value>,
    ) -> Values {
        let value = |&ty| match self.parts(ty) {
            Some(parts) => {
                let parts = self.regroup(&parts, leaves);
                self.bundle(parts).result()
            }
            None => leaves.next().unwrap_or_else(|| self.expected("another value")),
        };
        types.iter().map(value).collect()
    }

    /// Emits `form` once for each part of the bundles among its operands, and bundles the results.
    /// With no bundle among them it is plain [`emit`](Builder::emit).
    pub fn distribute<F: Form<Output: Splittable>>(&mut self, form: F) -> F::Output
    where
        To: Has<F>,
    {
        let mut first = None;
        form.visit(&mut |id| first = first.or(self.find(id.raw())));
        let Some(bundle) = first.filter(|_| self.error().is_none()) else { return self.emit(form) };
        let (count, labels, name) =
            (bundle.parts.len(), bundle.labels.clone(), self.variable_name());
        let mut results = List::with_capacity(count);
        for index in 0..count {
            let mut part = form.clone();
            self.select(&mut part, index);
            if let (Some(label), Some(_)) =
                (labels.as_ref().and_then(|labels| labels.get(index)), self.source_var())
            {
                self.builder.name = format!("{name}.{label}").into();
            }
            results.push(self.distribute(part));
        }
        // Nothing can use what a store makes.
        if size_of::<F::Output>() == 0 {
            Splittable::from_part(0)
        } else {
            self.labelled_bundle(results, labels).result()
        }
    }

    fn find(&self, id: u32) -> Option<&Bundle> {
        self.state.bundles.get(id.checked_sub(BUNDLE)? as usize)
    }

    /// Replaces each bundle in `form` with one of its parts.
    fn select(&self, form: &mut dyn Syntax, index: usize) {
        form.visit_mut(&mut |id| match id {
            IdMut::Value(id) => *id = self.part(*id, index).unwrap_or(*id),
            IdMut::Place(id) => *id = self.part(*id, index).unwrap_or(*id),
            IdMut::Var(id) => *id = self.part(*id, index).unwrap_or(*id),
            IdMut::Type(id) => *id = self.part(*id, index).unwrap_or(*id),
            IdMut::Block(_) | IdMut::Func(_) => {}
        });
    }
}

/// Gives each of some forms the rule [`Lowering::distribute`]: `distributes!(Pass: Target { Load, Store })`.
#[macro_export]
macro_rules! distributes {
    ($pass:ty: $target:path { $($form:ty),+ $(,)? }) => {$(
        impl<To: $target> $crate::Rule<$form, To> for $pass {
            fn lower(&mut self, form: $form, b: &mut $crate::Lowering<Self, To>) -> $crate::Made<$form> {
                b.distribute(form)
            }
        }
    )+};
}

/// A pass's own table of results that emit no code until they are used, such as a swizzled place.
///
/// Ids of one kind from two tables cannot be told apart, and a variable counts as a place.
pub struct Deferred<T>(Vec<T>);

impl<T> Default for Deferred<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deferred<T> {
    /// A virtual id that stands for `entry`.
    pub fn defer<K: Key>(&mut self, entry: T) -> K {
        self.0.push(entry);
        K::from_index(VIRTUAL as usize | (self.0.len() - 1))
    }

    /// What an id stands for, if it came from [`defer`](Self::defer).
    pub fn get(&self, id: impl Into<Id>) -> Option<&T> {
        self.0.get(id.into().raw().checked_sub(VIRTUAL)? as usize)
    }
}
