use crate::{Structured, propagate_copies, remove_dead_phis, simplify, unroll_chosen_loops};
use nanopass::{Forbids, Pattern, Pipeline, Refines, Step};
use nanoshade_analyze::most_rounds;
use nanoshade_ir::prelude::*;

/// The deepest nest of loops that is unrolled.
const DEPTH_LIMIT: usize = 8;
/// How many instructions are looked at to find a loop's bound.
const SEARCH_LIMIT: usize = 1 << 18;

/// Makes the texel offsets of samples constant, as every target needs them.
///
/// ```text
/// for (x = 0; x < 2; x++) c += t.Sample(s, uv, x);    =>    c += t.Sample(s, uv, 0);  c += t.Sample(s, uv, 1);
/// ```
///
/// HLSL only asks that an offset is a constant once calls are inlined and loops unrolled. No change
/// to the coordinate could stand in for one, since it counts the texels of whichever level is read.
/// Loops are unrolled from the inside out, and only while an offset is left. One that is truly computed
/// is an error. `prepare` makes loops fit to unroll, if there is an offset to settle.
pub fn settle_texel_offsets<From: Structured, To: Refines<From> + Forbids<ComputedOffset>>(
    prepare: fn() -> Pipeline<From, From>,
) -> Step<From, To> {
    let settle = move |mut module: Module<From>| {
        for depth in 0.. {
            let Some(computed) = (ComputedOffset::INFO.find)(&module) else { break };
            module = match depth {
                0 => prepare().run(module)?,
                1..=DEPTH_LIMIT => unroll_chosen_loops(is_innermost_candidate).run(module)?,
                _ => {
                    return Err(Diagnostic::error(
                        module.span(computed),
                        "this texel offset must be a constant",
                    ));
                }
            };
            module = simplify()
                .then(propagate_copies())
                .then(simplify())
                .then(remove_dead_phis())
                .run(module)?;
        }
        Ok(module)
    };
    Step::new("settle_texel_offsets", settle).only_for::<Sample>().establishing()
}

fn holds_computed_offset(p: &dyn Program, block: Block) -> bool {
    let mut found = false;
    p.walk(block, &mut |inst| found |= has_computed_offset(p, inst));
    found
}

/// Whether an instruction is a loop with a bound, around a computed offset.
fn is_candidate(p: &dyn Program, inst: Inst) -> bool {
    p.blocks_of(inst).iter().any(|&block| holds_computed_offset(p, block))
        && most_rounds(p, inst, SEARCH_LIMIT).is_some()
}

fn is_innermost_candidate(p: &dyn Program, inst: Inst) -> bool {
    let mut is_innermost = is_candidate(p, inst);
    for block in p.blocks_of(inst) {
        p.walk(block, &mut |inner| is_innermost = is_innermost && !is_candidate(p, inner));
    }
    is_innermost
}
