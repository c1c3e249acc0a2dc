//! The optimisations, one to a file. Each works on any IR that has the forms that it emits.

mod algebra;
mod flatten_all_branches;
mod flatten_branches;
mod fold_branches;
mod fold_casts;
mod fold_constants;
mod fold_swizzles;
mod fuse_multiply_adds;
mod land_continues;
mod move_code;
mod narrow_vectors;
mod number_values;
mod propagate_copies;
mod remove_dead_lanes;
mod remove_dead_phis;
mod remove_dead_stores;
mod remove_swizzles;

mod resolve_handles;
mod settle_texel_offsets;
mod simplify;
mod split_arrays;
mod unroll_loops;

pub use flatten_all_branches::FlattenAllBranches;
pub use flatten_branches::flatten_branches;
pub use fuse_multiply_adds::{Fusable, fuse_multiply_adds};
pub use land_continues::land_continues;
pub use move_code::move_code;
pub use narrow_vectors::narrow_vectors;
pub use propagate_copies::propagate_copies;
pub use remove_dead_lanes::remove_dead_lanes;
pub use remove_dead_phis::remove_dead_phis;
pub use remove_dead_stores::remove_dead_stores;
pub use remove_swizzles::remove_swizzles;
pub use resolve_handles::resolve_handles;
pub use settle_texel_offsets::settle_texel_offsets;
pub use simplify::{Simplification, relax_algebra, simplify, simplify_only};
pub use split_arrays::SplitArrays;
pub use unroll_loops::{RefuseLoops, unroll_all_loops, unroll_chosen_loops, unroll_loops};

use nanoshade_ir::prelude::*;

needs! {
    /// An IR in structured SSA, with jumps or without.
    pub Structured: Basic { Insert, Undef, IfPhi, Width, scalar::Bool, scalar::U32 }
}

/// How far an inexact optimisation may move a float, as a share of its size.
pub const TOLERANCE: f32 = 1e-4;

/// Whether floats must be computed just as they are written. One `precise`, or one `invariant`
/// output, holds for the whole shader.
pub fn must_be_exact(p: &dyn Program) -> bool {
    let varyings = p.globals().iter().filter_map(|&var| p.variable_as::<Varying>(var));
    let mut decorations = varyings.flat_map(|varying| &varying.port.decorations);
    p.shader_header().precise || decorations.any(|said| *said == Decoration::Invariant)
}

/// The value that an instruction makes, if it has no effect, no blocks and no other result.
fn pure_value(p: &dyn Program, inst: Inst) -> Option<Value> {
    let def = p.result(inst, 0).filter(|&def| !p.is_place(def))?;
    (p.op(inst).effects() == nanopass::Effects::PURE && p.blocks_of(inst).is_empty())
        .then(|| def.value())
}

/// Whether a pure instruction may run where the program would have skipped it. SPIR-V makes a
/// division by zero and a lane out of range undefined behaviour, and reading an image costs too much.
fn may_speculate(p: &dyn Program, inst: Inst) -> bool {
    let op = p.op(inst);
    let is_harmless = |divisor| {
        p.known(divisor).is_some_and(|lanes| {
            let edges = p
                .numeric_of(divisor)
                .map(|ty| [0, u64::MAX].map(|bits| Literal::from_cell(ty.scalar, bits).cell()));
            edges.is_some_and(|edges| edges.iter().all(|&edge| !lanes.contains(&Some(edge).into())))
        })
    };
    let is_integer = |value| p.numeric_of(value).is_some_and(|ty| ty.scalar.is_integer());
    if let Some(Math { op, operands }) = op.to() {
        return !matches!(op, Op::Div | Op::Rem)
            || !is_integer(operands[0])
            || is_harmless(operands[1]);
    }
    let mut uses_image = false;
    op.visit(&mut |id| {
        uses_image |= matches!(id, nanopass::Id::Value(operand) if p.is_opaque(p.type_of(operand)))
    });
    !uses_image && op.to::<ExtractLane>().is_none() && op.to::<InsertLane>().is_none()
}
