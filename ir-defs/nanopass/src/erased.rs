//! Copying and comparing forms whose Rust types are not known. Every form has these traits.

#![allow(missing_docs)]

use crate::cases::Case;
use crate::store::{Node, Store};
use crate::{CaseInfo, Declaration, Form, FormInfo, Operation, Pattern, PatternInfo, TypeForm};
use rustc_hash::FxBuildHasher;
use std::any::Any;
use std::hash::{BuildHasher, Hash, Hasher};

/// A form of any kind, as the parser gives it.
pub enum AnyForm {
    Op(Box<dyn Operation>),
    Type(Box<dyn TypeForm>),
    Variable(Box<dyn Declaration>),
}

/// What lets a pass find equal instructions, and a builder equal types.
#[diagnostic::on_unimplemented(
    message = "the form `{Self}` must derive `Clone`, `PartialEq`, `Eq` and `Hash`",
    label = "passes copy forms, and look for equal ones"
)]
pub trait Comparable {
    /// Whether `other` is the same form, with the same fields.
    fn equals(&self, other: &dyn Any) -> bool;
    /// A hash, which is the same in every process.
    fn fingerprint(&self) -> u64;
}

#[diagnostic::do_not_recommend]
impl<F: Form + Eq + Hash> Comparable for F {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
    fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one((F::INFO.name, self))
    }
}

pub trait ErasedOperation: Comparable {
    fn copy_to(&self, store: &mut Store) -> Node;
}

impl<F: Form + Operation> ErasedOperation for F {
    fn copy_to(&self, store: &mut Store) -> Node {
        store.add(self.clone(), 0).0
    }
}

pub trait ErasedType: Comparable {
    fn boxed(&self) -> Box<dyn TypeForm>;
}

impl<F: Form + TypeForm> ErasedType for F {
    fn boxed(&self) -> Box<dyn TypeForm> {
        Box::new(self.clone())
    }
}

pub trait ErasedDeclaration {
    fn boxed(&self) -> Box<dyn Declaration>;
}

impl<F: Form + Declaration> ErasedDeclaration for F {
    fn boxed(&self) -> Box<dyn Declaration> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn TypeForm> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

impl Clone for Box<dyn Declaration> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

impl PartialEq for dyn TypeForm {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl Eq for dyn TypeForm {}

impl Hash for dyn TypeForm {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

// `ir!` lists the members of each set through these, which checks that each is of its set's kind.

pub const fn op_info<F: Form + Operation>() -> &'static FormInfo {
    F::INFO
}

pub const fn type_info<F: Form + TypeForm>() -> &'static FormInfo {
    F::INFO
}

pub const fn variable_info<F: Form + Declaration>() -> &'static FormInfo {
    F::INFO
}

pub const fn case_info<C: Case>() -> &'static CaseInfo {
    C::INFO
}

pub const fn pattern_info<P: Pattern>() -> &'static PatternInfo {
    P::INFO
}
