//! Facts that a declaration needs, and that only later text gives.
//!
//! A variable of the IR is declared once and for all, but its binding may depend on a later
//! declaration, and its length on a later index. The checker guesses, notes what it learns, and
//! walks the unit again if a guess was wrong. Most shaders take one walk.

use crate::internal::*;

/// What earlier walks, and this one so far, have learnt.
#[derive(Default)]
pub struct Hindsight {
    /// Whether this walk learnt something too late, so that its result is void.
    pub is_new: bool,
    /// The binding of each resource, in the order of their declarations.
    pub bindings: Vec<Binding>,
    /// The locations that the source names.
    pub locations: FxHashSet<(Direction, u32)>,
    /// The lengths of arrays that take theirs from their highest index.
    pub lengths: FxHashMap<(Symbol, Direction), u32>,
    /// The vertices of a geometry shader's input, or of a control shader's output.
    pub vertices: Option<u32>,
    /// The outputs that are called `invariant` after their declarations.
    pub invariant: FxHashSet<Symbol>,
    /// The formats of the images that parameters get, by function and position.
    pub formats: FxHashMap<(usize, usize), Format>,
    /// The members of HLSL's `$Globals`.
    pub loose_uniforms: Option<Type>,
}
