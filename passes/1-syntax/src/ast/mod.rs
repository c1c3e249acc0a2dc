//! The syntax tree that GLSL and HLSL share.
//!
//! Names are not resolved: `vec3` and `float3x4` are names like any other. Expressions live in
//! the [`Unit`], which is indexed by their ids: `unit[expr]`, `unit[arguments]`, `unit[symbol]`.
//!
//! The tree may be walked by recursion, within the [limits](crate::limits), with one exception:
//! the left operand of [`ExprKind::Binary`] may be another `Binary` to any depth.
//!
//! Text with a syntax error becomes [`Item::Broken`] or [`ExprKind::Error`], and the rest of the
//! tree can still be checked.

mod expr;
mod item;
mod stmt;
mod types;

use std::marker::PhantomData;
use std::ops::Index;

pub use expr::*;
pub use item::*;
use nanoshade_diagnostics::Span;
pub use stmt::*;
pub use types::*;

use crate::{Language, Symbol, Symbols, Version};

/// One parsed shader, with all that it includes.
#[derive(Debug)]
pub struct Unit {
    /// Its language.
    pub language: Language,
    /// GLSL's `#version`, or the default of the options.
    pub version: Version,
    /// The top level, in order.
    pub items: Vec<Item>,
    /// The text of every [`Symbol`].
    pub symbols: std::sync::Arc<Symbols>,
    /// False if an error, such as a missing include or a limit, left text unread.
    /// Checking such a unit would report false errors.
    pub complete: bool,
    pub(crate) arenas: Arenas,
    pub(crate) tokens: usize,
}

impl Unit {
    /// The size of a table with an entry for each [`Occurrence`].
    pub fn occurrence_count(&self) -> usize {
        self.tokens + 1
    }

    /// Whether a `layout` among some qualifiers has an id.
    pub fn has_layout(&self, qualifiers: &[Qualifier], id: &str) -> bool {
        qualifiers.iter().any(|one| matches!(&one.kind, QualifierKind::Layout(ids) if ids.iter().any(|one| &self[one.name] == id)))
    }

    /// How many expressions it has.
    pub fn expression_count(&self) -> usize {
        self.arenas.exprs.len()
    }

    /// All its expressions.
    pub fn expressions(&self) -> &[Expr] {
        &self.arenas.exprs
    }

    /// The arguments in angle brackets after a scope, a method, a name in an expression, or the name of a
    /// specialisation. Those of a type are in its [`TypeKind::Named`].
    pub fn arguments_at(&self, name: Occurrence) -> Option<&[TypeArgument]> {
        self.arenas.arguments.get(&name).map(|arguments| &arguments[..])
    }
}

/// A name, and where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    /// The spelling.
    pub symbol: Symbol,
    /// The place. All the names that one use of a macro gives may have the same.
    pub span: Span,
    /// Which of the unit's names it is.
    pub at: Occurrence,
}

/// One of the tokens of a [`Unit`]. The default is none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Occurrence(pub(crate) u32);

impl Occurrence {
    /// A number below [`Unit::occurrence_count`], for tables kept in a `Vec`.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Name {
    /// A name that no token stands for.
    pub fn implied(symbol: Symbol, span: Span) -> Self {
        Self { symbol, span, at: Occurrence::default() }
    }
}

/// A name with the scopes before it, as in HLSL's `a::b::name`.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    /// Outermost first; usually none. A leading `::` is a first scope whose text is empty.
    pub scopes: List<Name>,
    /// The last name.
    pub name: Symbol,
    /// Which of the unit's names that is.
    pub at: Occurrence,
}

/// An expression of a [`Unit`]. Operands have lower ids than their operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(pub(crate) u32);

/// A type written inside an expression of a [`Unit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub(crate) u32);

/// A run of values in a [`Unit`]. `unit[list]` is the slice.
#[derive(Clone, Copy, Debug)]
pub struct List<T> {
    start: u32,
    len: u32,
    element: PhantomData<T>,
}

impl<T> List<T> {
    pub(crate) const EMPTY: Self = Self { start: 0, len: 0, element: PhantomData };

    pub(crate) fn append(arena: &mut Vec<T>, values: impl IntoIterator<Item = T>) -> Self {
        let start = arena.len();
        arena.extend(values);
        Self::since(start, arena)
    }

    pub(crate) fn since(start: usize, arena: &[T]) -> Self {
        Self { start: start as u32, len: (arena.len() - start) as u32, element: PhantomData }
    }

    pub(crate) fn within(self, arena: &[T]) -> &[T] {
        &arena[self.start as usize..][..self.len as usize]
    }

    /// How many values it has.
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

#[derive(Debug, Default)]
pub(crate) struct Arenas {
    pub exprs: Vec<Expr>,
    pub types: Vec<QualifiedType>,
    pub operands: Vec<ExprId>,
    pub scopes: Vec<Name>,
    pub states: Vec<State>,
    pub arguments: rustc_hash::FxHashMap<Occurrence, Vec<TypeArgument>>,
}

macro_rules! index_unit {
    ($($key:ty => $output:ty, |$unit:ident, $id:ident| $value:expr;)*) => {$(
        impl Index<$key> for Unit {
            type Output = $output;

            fn index(&self, $id: $key) -> &$output {
                let $unit = self;
                $value
            }
        }
    )*};
}

index_unit! {
    Symbol => str, |unit, symbol| &unit.symbols[symbol];
    Name => str, |unit, name| &unit.symbols[name.symbol];
    ExprId => Expr, |unit, id| &unit.arenas.exprs[id.0 as usize];
    TypeId => QualifiedType, |unit, id| &unit.arenas.types[id.0 as usize];
    List<ExprId> => [ExprId], |unit, list| list.within(&unit.arenas.operands);
    List<Name> => [Name], |unit, list| list.within(&unit.arenas.scopes);
    List<State> => [State], |unit, list| list.within(&unit.arenas.states);
}
