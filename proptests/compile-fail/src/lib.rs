//! Mistakes that rustc must reject, each beside its nearest correct program.
//!
//! The mistakes are behind the feature `mistakes`. The test builds with it, and expects each error
//! that a `//~` comment gives, on the line below the comment, and no other.

#![allow(dead_code, unused_variables)]

#[cfg(feature = "mistakes")]
mod declarations;
mod members;
mod order;
mod rules;

use nanopass::{Pipeline, pass};
use nanoshade_ir::irs::*;
use nanoshade_ir::prelude::*;
use nanoshade_lower::*;

fn indexing_a_vector(
    before: &mut Builder<PackedClip>,
    after: &mut Builder<NoVectorIndexing>,
    place: LaneOf,
) {
    before.emit(place.clone());
    #[cfg(feature = "mistakes")]
    //~ the IR `NoVectorIndexing` has no form `LaneOf`
    after.emit(place);
}

fn a_struct_type(before: &mut Builder<FlatInterface>, after: &mut Builder<NoStructs>, ty: Struct) {
    before.emit(ty.clone());
    #[cfg(feature = "mistakes")]
    //~ the IR `NoStructs` has no form `Struct`
    after.emit(ty);
}

fn a_matrix_type(before: &mut Builder<NoArrayValues>, after: &mut Builder<NoMatrices>, ty: Matrix) {
    before.emit(ty);
    #[cfg(feature = "mistakes")]
    //~ the IR `NoMatrices` has no form `Matrix`
    after.emit(ty);
}

fn a_continue(before: &mut Builder<NoSwitches>, after: &mut Builder<NoJumps>) {
    before.emit(Continue);
    #[cfg(feature = "mistakes")]
    //~ the IR `NoJumps` has no form `Continue`
    after.emit(Continue);
}

fn a_deref_chain(before: &mut Builder<JumplessSsa>, after: &mut Builder<Offsets>, step: ElementOf) {
    before.emit(step.clone());
    #[cfg(feature = "mistakes")]
    //~ the IR `Offsets` has no form `ElementOf`
    after.emit(step);
}

fn a_chain_of_offsets(b: &mut Builder<Offsets>, variable: Var, offset: Value) {
    let place = b.emit(Offset { variable, offset, descriptor: None });
    #[cfg(feature = "mistakes")]
    //~ expected `Var`, found `Place`
    b.emit(Offset { variable: place, offset, descriptor: None });
}

#[derive(Default, Pass)]
struct Forgetful;

fn forgetting_a_removed_form() {
    pass!(Forgetful: NoEquality => NoEquality);
    #[cfg(feature = "mistakes")]
    //~ the pass `Forgetful` has no rule for `PerColumn`, and the IR `NoPerColumn` has no such form
    pass!(Forgetful: NoEquality => NoPerColumn);
}

fn skipping_a_rung() {
    let _ =
        nanoshade_pipelines::common().then(pass!(RemoveArrayValues: NoStructs => NoArrayValues));
    #[cfg(feature = "mistakes")]
    //~ expected `Step<NoStructs, _>`, found `Step<NoArrayValues, NoMatrices>`
    let _ = nanoshade_pipelines::common().then(pass!(SplitMatrices: NoArrayValues => NoMatrices));
}

nanopass::ir!(WithReturns: NoViews, forms + { Return });
nanopass::ir!(TooEarly: WithReturns, forms - { Call }, variables - { Private });

fn inlining_before_returns_are_gone() {
    let _ = Pipeline::default().then(pass!(Inline: NoViews => Inlined));
    #[cfg(feature = "mistakes")]
    //~ the pass `Inliner<Everything>` must run after `Return` is removed
    let _ = Pipeline::default().then(pass!(Inline: WithReturns => TooEarly));
}

nanopass::ir!(SwitchesKept: NoVectorIndexing, forms - { Loop, Break, Continue } + { Until });

fn lowering_jumps_before_switches_are_gone() {
    #[cfg(feature = "mistakes")]
    //~ the pass `LowerJumps` rewrites control flow, and has no rule for `Switch`, which has nested blocks
    pass!(LowerJumps: NoVectorIndexing => SwitchesKept);
}

nanopass::ir!(NoLoopPhis: Ssa, forms - { LoopPhi });

fn a_rule_that_needs_what_the_target_lacks() {
    pass!(BuildSsa: WholeVectors => Ssa);
    #[cfg(feature = "mistakes")]
    //~ the IR `NoLoopPhis` has no form `LoopPhi`
    pass!(BuildSsa: WholeVectors => NoLoopPhis);
}
