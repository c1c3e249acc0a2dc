//! Facts that a declaration needs, and that only later text gives.
//!
//! A variable of the IR is declared once and for all, but its binding may depend on a later
//! declaration, and its length on a later index, perhaps in another file. The checker guesses, notes
//! what it learns, and walks the program again if a guess was wrong. Most shaders take one walk.

use super::growing::Growth;
use crate::internal::*;
use indexmap::IndexMap;

/// What earlier walks, and this one so far, have learnt.
#[derive(Default)]
pub struct Hindsight {
    /// Whether this walk learnt something too late, so that its result is void.
    pub is_new: bool,
    /// The binding of each resource, in the order of their declarations.
    pub bindings: Vec<Binding>,
    /// The locations that the source names.
    pub locations: FxHashSet<(Stage, Direction, u32)>,
    /// The linked stages whose outputs need more locations than devices have, unless they share some.
    pub crowded: FxHashSet<Stage>,
    /// The arrays that are declared with no length.
    pub(super) arrays: IndexMap<(Owner, Symbol), Growth, rustc_hash::FxBuildHasher>,
    /// The length of the longest `gl_TexCoord` in any stage.
    pub texture_coordinates: u32,
    /// The vertices of a geometry shader's input, and of a control shader's output.
    pub vertices: FxHashMap<Stage, u32>,
    /// The variables that are called `invariant` after their declarations.
    pub invariant: FxHashSet<(Stage, Symbol)>,
    /// The formats of the images that parameters get, by function and position.
    pub formats: FxHashMap<(Stage, usize, usize), Format>,
    /// The members of HLSL's `$Globals`.
    pub loose_uniforms: Option<Type>,
    /// The components of the initialisers of HLSL's uniforms, by their names.
    pub initials: FxHashMap<(Symbol, Span), Vec<Literal>>,
}
