//! The stock pipelines as values, and the back end where each ends.

use crate::{direct3d, order};
use nanopass::{AnyStep, Ir, Program, Result, ir, unbox};
use nanoshade_bytecode::Bytecode;
use nanoshade_dxbc::Model;
use nanoshade_ir::irs::{SpirvOffsets, SpirvSsa, SpirvWithCalls};
use nanoshade_register_ir::{Profile, UnassignedResource, irs::*};
use nanoshade_spirv::Assembly;
use std::sync::OnceLock;

/// One of the stock pipelines to SPIR-V, chosen at run time.
#[derive(Clone, Copy, Debug, derive_more::Display, PartialEq, Eq)]
pub enum Stock {
    /// [`default`](crate::default)
    #[display("default")]
    Default,
    /// [`lowered`](crate::lowered)
    #[display("lowered")]
    Lowered,
}

impl Stock {
    /// Every stock pipeline.
    pub const ALL: [Stock; 2] = [Stock::Default, Stock::Lowered];

    /// Its passes, after those of [`opengl`](crate::opengl).
    pub fn steps(self, optimize: bool) -> Vec<AnyStep> {
        // Putting a pipeline together takes as long as a pass over a small shader.
        static MADE: [[OnceLock<Vec<AnyStep>>; 2]; 2] =
            [const { [const { OnceLock::new() }; 2] }; 2];
        let make = || match self {
            Stock::Default => from_opengl(order::default(optimize)),
            Stock::Lowered => from_opengl(order::lowered(optimize)),
        };
        MADE[self as usize][usize::from(optimize)].get_or_init(make).clone()
    }

    /// Like [`steps`](Self::steps), with every call inlined.
    pub fn inlined_steps(self, optimize: bool) -> Vec<AnyStep> {
        if self == Stock::Default {
            from_opengl(order::inlined(optimize))
        } else {
            self.steps(optimize)
        }
    }

    /// Emits SPIR-V for a program in the IR where it ends.
    pub fn emit(
        self,
        program: Box<dyn Program>,
        options: &nanoshade_spirv::Options,
    ) -> Result<Vec<u32>> {
        Ok(self.add(Assembly::default(), program, options)?.words())
    }

    /// Like [`emit`](Self::emit), and makes the program one more entry point of a module.
    pub fn add(
        self,
        module: Assembly,
        program: Box<dyn Program>,
        options: &nanoshade_spirv::Options,
    ) -> Result<Assembly> {
        match self {
            Stock::Default if program.ir() == SpirvSsa::INFO => {
                module.with(&unbox::<SpirvSsa>(program)?, options)
            }
            Stock::Default => module.with(&unbox::<SpirvWithCalls>(program)?, options),
            Stock::Lowered => module.with(&unbox::<SpirvOffsets>(program)?, options),
        }
    }

    /// Runs the passes that are left for a program in any of its IRs, and emits SPIR-V.
    pub fn spirv(
        self,
        optimize: bool,
        program: Box<dyn Program>,
        options: &nanoshade_spirv::Options,
    ) -> Result<Vec<u32>> {
        let [with_calls, inlined] = [self.steps(optimize), self.inlined_steps(optimize)];
        let rest = match AnyStep::starting_in(&with_calls, program.ir()) {
            [] => AnyStep::starting_in(&inlined, program.ir()),
            rest => rest,
        };
        self.emit(AnyStep::run_all(rest, &*program)?, options)
    }
}

pub(crate) fn from_opengl<To: Ir>(
    rest: nanopass::Pipeline<nanoshade_ir::irs::Source, To>,
) -> Vec<AnyStep> {
    order::opengl().then_all(rest).into_steps()
}

pub(crate) fn dxbc_steps(model: Model) -> Vec<AnyStep> {
    match model {
        Model::Sm4 => from_opengl(direct3d::model_4()),
        Model::Sm41 => from_opengl(direct3d::model_41()),
        Model::Sm5 => from_opengl(direct3d::model_5()),
        Model::Sm51 => from_opengl(direct3d::model_51()),
    }
}

pub(crate) fn d3d9_steps(profile: Profile) -> Vec<AnyStep> {
    use Profile::*;
    match profile {
        Vs2 | Vs91 | Vs93 => from_opengl(direct3d::like_vs_2(profile)),
        Vs2a => from_opengl(direct3d::vs_2_a()),
        Vs3 => from_opengl(direct3d::vs_3()),
        Ps2 | Ps2b | Ps91 => from_opengl(direct3d::like_ps_2(profile)),
        Ps2a | Ps93 => from_opengl(direct3d::like_ps_2_a(profile)),
        Ps3 => from_opengl(direct3d::ps_3()),
    }
}

/// Emits DXBC for a program at the end of its shader model's pipeline.
pub fn emit_dxbc(program: Box<dyn Program>, options: &nanoshade_dxbc::Options) -> Result<Bytecode> {
    match options.model {
        Model::Sm4 => nanoshade_dxbc::emit(&unbox::<Sm4Bound>(program)?, options),
        Model::Sm41 => nanoshade_dxbc::emit(&unbox::<Sm41Bound>(program)?, options),
        Model::Sm5 => nanoshade_dxbc::emit(&unbox::<Sm5Bound>(program)?, options),
        Model::Sm51 => nanoshade_dxbc::emit(&unbox::<Sm51Bound>(program)?, options),
    }
}

/// Emits Direct3D 9's bytecode for a program at the end of its profile's pipeline.
pub fn emit_d3d9(
    program: Box<dyn Program>,
    options: impl Into<nanoshade_d3d9::Options>,
) -> Result<Bytecode> {
    use {Profile as P, nanoshade_d3d9::emit};
    let options = options.into();
    match options.profile {
        P::Vs2 | P::Vs91 | P::Vs93 => emit(&unbox::<Vs2>(program)?, options),
        P::Vs2a => emit(&unbox::<Vs2a>(program)?, options),
        P::Vs3 => emit(&unbox::<Vs3>(program)?, options),
        P::Ps2 | P::Ps2b | P::Ps91 => emit(&unbox::<Ps2>(program)?, options),
        P::Ps2a | P::Ps93 => emit(&unbox::<Ps2a>(program)?, options),
        P::Ps3 => emit(&unbox::<Ps3>(program)?, options),
    }
}

ir!(BoundSsa: SpirvSsa, forbids + { UnassignedResource });

/// A program at the end of [`inlined`](crate::inlined), with the registers that fxc would give its resources.
pub fn with_registers(program: Box<dyn Program>, has_spaces: bool) -> Result<Box<dyn Program>> {
    use nanoshade_registers::{assign_ranges, assign_registers};
    let step = if has_spaces { assign_ranges::<SpirvSsa, BoundSsa>() } else { assign_registers() };
    Ok(Box::new(step.run(unbox(program)?)?))
}
