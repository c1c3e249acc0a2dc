//! The passes from `Offsets` to a machine's registers, one to a file.

mod address_memory;
mod allocate_registers;
mod coalesce_moves;
mod expand_built_ins;
mod leave_ssa;
mod name_operands;
mod restrict_model;
mod select_instructions;
mod shadow_outputs;

pub use address_memory::AddressMemory;
pub use allocate_registers::AllocateRegisters;
pub use coalesce_moves::coalesce_moves;
pub use expand_built_ins::expand_built_ins;
pub use leave_ssa::LeaveSsa;
pub use name_operands::NameOperands;
pub use restrict_model::{RefuseModel5, RefuseModel41, refuse_doubles};
pub use select_instructions::{SelectInstructions, is_in_model_4, is_in_model_5};
pub use shadow_outputs::ShadowOutputs;

/// What the files of this crate share.
mod internal {
    pub use nanoshade_ir::prelude::*;
    pub use nanoshade_register_ir::*;

    /// The lanes of a whole scalar or vector.
    pub fn all_lanes(count: u8) -> List<u8> {
        (0..count).collect()
    }

    /// Gives a pass a rule for each of some forms that refuses it, with what the target lacks.
    macro_rules! refuses {
        ($pass:ty: $($form:ty => $result:expr, $message:expr;)*) => {$(
            impl<To: nanopass::Ir> Rule<$form, To> for $pass where $pass: Pass<To> {
                fn lower(&mut self, _: $form, b: &mut Lowering<Self, To>) -> <$form as nanopass::Form>::Output {
                    b.fail($message);
                    $result
                }
            }
        )*};
    }
    pub(crate) use refuses;
}
