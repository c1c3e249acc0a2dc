//! The passes to a machine's registers, one to a file.

mod address_memory;
mod allocate_registers;
mod assign_registers;
mod batch_samples;
mod choose_loops;
mod coalesce_moves;
mod combine_instructions;
mod consume_before_branches;
mod expand_built_ins;
mod flatten_for_profile;
mod flatten_gradients;
mod flatten_short_branches;
mod forward_outputs;
mod gather_shared;
mod live_ranges;
mod mask_results;
mod merge_accesses;
mod merge_branches;
mod merge_moves;
mod merge_registers;
mod name_conditions;
mod pack_lanes;
mod pair_statuses;
mod tabulate_constants;
mod terms;

mod copy_misplaced;
mod dependencies;
mod float_instruction;
mod free_registers_early;
mod lanes;
mod leave_ssa;
mod legalize_operands;
mod link_level_9;
mod load_addresses;
mod mark_gradient_loops;
mod mark_non_uniform;
mod merge_lanes;
mod multiply_matrices;
mod name_operands;
mod name_queries;
mod offset_position;
mod read_vertices_in_place;
mod refuse_long_code;
mod restore_jumps;
mod restrict_model;
mod schedule_instructions;
mod select_distances;
mod select_elements;
mod select_float_instructions;
mod select_instructions;
mod separate_patch_phase;
mod shadow_outputs;
mod simplify_float_instructions;
mod split_doubles;
mod split_shifts;
mod spread_uniforms;

mod transpose_products;

pub use address_memory::AddressMemory;
pub use allocate_registers::AllocateRegisters;
pub use assign_registers::{assign_ranges, assign_registers};
pub use batch_samples::batch_samples;
pub use choose_loops::{chooses_resources, should_unroll};
pub use coalesce_moves::{coalesce_moves, may_redirect_in_dxbc};
pub use combine_instructions::{combine_instructions, fuse_instructions};
pub use consume_before_branches::consume_before_branches;
pub use copy_misplaced::copy_misplaced;
pub use expand_built_ins::{Machine, expand_built_ins};
pub use flatten_for_profile::flatten_for_profile;
pub use flatten_gradients::flatten_gradients;
pub use flatten_short_branches::flatten_short_branches;
pub use forward_outputs::forward_outputs;
pub use free_registers_early::free_registers_early;
pub use gather_shared::gather_shared;
pub use leave_ssa::LeaveSsa;
pub use legalize_operands::{legalize_operands, may_redirect};
pub use link_level_9::{Element, link_level_9};
pub use load_addresses::LoadAddresses;
pub use mark_gradient_loops::mark_gradient_loops;
pub use mark_non_uniform::mark_non_uniform;
pub use mask_results::mask_results;
pub use merge_accesses::merge_accesses;
pub use merge_branches::merge_branches;
pub use merge_lanes::merge_lanes;
pub use merge_moves::merge_moves;
pub use merge_registers::merge_registers;
pub use multiply_matrices::multiply_matrices;
pub use name_conditions::name_conditions;
pub use name_operands::NameOperands;
pub use name_queries::NameQueries;
pub use offset_position::offset_position;
pub use pack_lanes::{pack_lanes, pack_neighbours};
pub use pair_statuses::pair_statuses;
pub use read_vertices_in_place::read_vertices_in_place;
pub use refuse_long_code::refuse_long_code;
pub use restore_jumps::restore_jumps;
pub use restrict_model::*;
pub use schedule_instructions::schedule_instructions;
pub use select_distances::select_distances;
pub use select_elements::SelectElements;
pub use select_float_instructions::SelectFloatInstructions;
pub use select_instructions::SelectInstructions;
pub use separate_patch_phase::separate_patch_phase;
pub use shadow_outputs::ShadowOutputs;
pub use simplify_float_instructions::simplify_float_instructions;
pub use split_doubles::SplitDoubles;
pub use split_shifts::split_shifts;
pub use spread_uniforms::spread_uniforms;
pub use tabulate_constants::tabulate_constants;
pub use transpose_products::transpose_products;

/// What the files of this crate share.
mod internal {
    pub use crate::Machine;
    pub use nanoshade_ir::prelude::*;
    pub use nanoshade_register_ir::irs::*;
    pub use nanoshade_register_ir::*;

    /// The lanes of a whole scalar or vector.
    pub fn all_lanes(count: u8) -> List<u8> {
        (0..count).collect()
    }

    /// Carries out a plan, and removes what that leaves unused. An empty plan costs nothing.
    pub fn carry_out<I: nanopass::Ir>(
        module: Module<I>,
        is_empty: bool,
        plan: &mut impl nanopass::Edit<I>,
    ) -> nanopass::Result<Module<I>> {
        if is_empty {
            return Ok(module);
        }
        let mut module = nanopass::Editor::run(module, plan)?;
        nanopass::remove_dead_code(&mut module);
        Ok(module)
    }

    /// Whether nothing else uses the first operand of the operation that is being lowered.
    pub fn is_only_use<P: Pass<To>, To: nanopass::Ir>(
        uses: InSource<&Option<nanoshade_analyze::Uses>>,
        b: &Lowering<P, To>,
    ) -> bool {
        let is_only_use = |inst| {
            b.source().with(inst).with(uses).ask(|((p, inst), uses)| {
                let math = p.op(inst).to::<Math>();
                math.zip(uses.as_ref())
                    .is_some_and(|(math, uses)| uses.users(math.operands[0].def()).len() == 1)
            })
        };
        b.source_inst().is_some_and(is_only_use)
    }

    /// Closes the open block, which has `inst` or a copy that `made` comes from, as a branch on `condition`.
    /// Where that is not taken, the results are undefined.
    pub fn close_as_guard<I: Core + Has<Undef> + Has<IfPhi>>(
        inst: Inst,
        made: &[Value],
        condition: Value,
        e: &mut nanopass::Editor<I>,
    ) {
        let (then, results) = (e.close(made), e.types_of(made));
        e.open(&[]);
        let undefined: Values = results.iter().map(|&ty| e.emit(Undef { ty })).collect();
        let otherwise = e.close(&undefined);
        let guarded = e.emit(IfPhi { condition, results, hint: None, then, otherwise });
        e.replace(inst, &guarded);
    }

    /// Edits the blocks of a loop, and emits it with another hint. It gives the new results.
    pub fn keep_with_hint<I: Core>(
        pass: &mut impl nanopass::Edit<I>,
        inst: Inst,
        hint: Option<Hint>,
        e: &mut nanopass::Editor<I>,
    ) -> Values {
        e.blocks_of(inst).into_iter().for_each(|block| e.edit_block(pass, block));
        e.emit_changed(inst, |op| {
            op.to_mut::<UntilPhi>().into_iter().for_each(|form| form.hint = hint)
        })
    }
}
