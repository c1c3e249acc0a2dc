//! The stock pipelines.

mod direct3d;
mod extras;
mod order;
mod rungs;

pub use direct3d::{model_4, model_5, model_41, ps_2, ps_3, vs_2, vs_3};
pub use extras::{Detour, Extras};
pub use nanoshade_register_ir::Profile;
pub use order::{common, default, lowered, opengl, optimizations, simplifications, straight};
pub use rungs::Rung;

use nanopass::{AnyStep, Program, unbox};
use nanoshade_bytecode::Bytecode;
use nanoshade_dxbc::Model;
use nanoshade_ir::irs::{Ssa, VulkanOffsets};
use nanoshade_register_ir::irs::{Ps2, Ps3, Sm4, Sm5, Sm41, Vs2, Vs3};

/// One of the stock pipelines, chosen at run time.
#[derive(Clone, Copy, Debug, derive_more::Display, PartialEq, Eq)]
pub enum Stock {
    /// [`default`]
    #[display("default")]
    Default,
    /// [`lowered`]
    #[display("lowered")]
    Lowered,
}

impl Stock {
    /// Every stock pipeline.
    pub const ALL: [Stock; 2] = [Stock::Default, Stock::Lowered];

    /// Its passes, after those of [`opengl`].
    pub fn steps(self, optimize: bool) -> Vec<AnyStep> {
        match self {
            Stock::Default => [opengl().steps(), default(optimize).steps()].concat(),
            Stock::Lowered => [opengl().steps(), lowered(optimize).steps()].concat(),
        }
    }

    /// Emits SPIR-V for a program in the IR where it ends.
    pub fn emit(
        self,
        program: Box<dyn Program>,
        options: &nanoshade_spirv::Options,
    ) -> nanopass::Result<Vec<u32>> {
        match self {
            Stock::Default => nanoshade_spirv::emit(&unbox::<Ssa>(program)?, options),
            Stock::Lowered => nanoshade_spirv::emit(&unbox::<VulkanOffsets>(program)?, options),
        }
    }

    /// Runs the passes that are left for a program in any of its IRs, and emits SPIR-V.
    pub fn spirv(
        self,
        optimize: bool,
        program: Box<dyn Program>,
        options: &nanoshade_spirv::Options,
    ) -> nanopass::Result<Vec<u32>> {
        let steps = self.steps(optimize);
        let rest = AnyStep::starting_in(&steps, program.ir_name());
        self.emit(AnyStep::run_all(rest, &*program)?, options)
    }
}

/// Emits DXBC for a program at the end of its shader model's pipeline.
pub fn emit_dxbc(
    program: Box<dyn Program>,
    options: &nanoshade_dxbc::Options,
) -> nanopass::Result<Bytecode> {
    match options.model {
        Model::Sm4 => nanoshade_dxbc::emit(&unbox::<Sm4>(program)?, options),
        Model::Sm41 => nanoshade_dxbc::emit(&unbox::<Sm41>(program)?, options),
        Model::Sm5 => nanoshade_dxbc::emit(&unbox::<Sm5>(program)?, options),
    }
}

/// Emits Direct3D 9's bytecode for a program at the end of its profile's pipeline.
pub fn emit_d3d9(
    program: Box<dyn Program>,
    options: &nanoshade_d3d9::Options,
) -> nanopass::Result<Bytecode> {
    match options.profile {
        Profile::Vs2 => nanoshade_d3d9::emit(&unbox::<Vs2>(program)?, options),
        Profile::Vs3 => nanoshade_d3d9::emit(&unbox::<Vs3>(program)?, options),
        Profile::Ps2 => nanoshade_d3d9::emit(&unbox::<Ps2>(program)?, options),
        Profile::Ps3 => nanoshade_d3d9::emit(&unbox::<Ps3>(program)?, options),
    }
}
