//! The end of a pipeline: the target's code.

use crate::descent::{Stopped, Watcher, descend, emitting};
use crate::route::{self, End, Route};
use crate::stack::with_room;
use crate::{Options, Pipeline, Reflection, Report, Shader, ShaderModel, contained};
use nanopass::{AnyStep, Diagnostic, Form, IrInfo, Program, Span};
use nanoshade_bytecode::Bytecode;
use nanoshade_ir::{Claim, Query, Signature, qualifiers_of};
use std::path::PathBuf;

/// A shader that compiled.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The words of its SPIR-V module. For any other target there are none.
    pub spirv: Vec<u32>,
    bytecode: Option<Bytecode>,
    /// Any warnings.
    pub warnings: Report,
    /// Its interface, if [`Options::reflect`] asked for it.
    pub reflection: Option<Reflection>,
}

impl Compiled {
    /// Its code, as a file holds it.
    pub fn bytes(&self) -> Vec<u8> {
        let spirv = || self.spirv.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.bytecode.as_ref().map_or_else(spirv, |bytecode| bytecode.bytes.clone())
    }

    /// The files that it includes. A build must compile it again when one of them changes.
    pub fn included(&self) -> &[PathBuf] {
        self.warnings.sources().included()
    }

    /// Its assembly, if the target is Direct3D.
    pub fn listing(&self) -> Option<&str> {
        self.bytecode.as_ref().map(|bytecode| &*bytecode.listing)
    }
}

impl Shader {
    /// Runs all that is left of the pipeline, and emits the target's code.
    pub fn compile(self) -> Result<Compiled, Report> {
        let Self { program, rung, options, report, mut watcher, .. } =
            with_room(|| self.elaborated())?;
        let name = report.name().to_owned();
        contained(&name, || match finish(program, rung, &options, &report, &mut watcher) {
            Ok((Code(spirv, bytecode), reflection)) => {
                Ok(Compiled { spirv, bytecode, warnings: report, reflection })
            }
            Err(stopped) => Err(report.stopped(stopped)),
        })
    }
}

struct Code(Vec<u32>, Option<Bytecode>);

fn finish(
    mut program: Box<dyn Program>,
    rung: &IrInfo,
    options: &Options,
    report: &Report,
    watcher: &mut Option<Watcher>,
) -> Result<(Code, Option<Reflection>), Stopped> {
    let stage = program.stage();
    if options.target.stage().is_some_and(|wanted| wanted != stage) {
        let message = format!("a {stage} shader cannot be compiled to {}", options.target);
        return Err(Diagnostic::error(Span::NONE, message).into());
    }
    let Route { entry, steps, end } = route::to_the_end(rung, &*program, options)?;
    let (mut rest, mut reflection) = (&steps[..], None);
    program = entry.adopt(program)?;
    let optimized =
        if matches!(end, End::Dxbc(_)) { None } else { as_fxc_sees_it(&*program, options)? };
    if options.reflect {
        // Reflection needs a flat interface, and buffers that still have their members.
        let first;
        (first, rest) =
            rest.split_at(rest.iter().take_while(|step| step.from.has(Signature::INFO)).count());
        program = descend(program, first, watcher, |program, _| Ok(program))?;
        let reflection = reflection.insert(nanoshade_reflect::reflect(&*program));
        optimized.iter().for_each(|optimized| reflection.settle(&**optimized));
    }
    let code = descend(program, rest, watcher, |program, watcher| {
        if let (End::Dxbc(_), Some(reflection)) = (end, &mut reflection) {
            reflection.settle(&*program);
        }
        emitting(watcher, || emit(end, program, options, report))
    })?;
    Ok((code, reflection))
}

/// Which of HLSL's resources count as used, and so their registers, depends on what is left of a shader
/// once it is optimised. This gives that program if it matters: to reflection, or to a shader model's rules.
fn as_fxc_sees_it(
    program: &dyn Program,
    options: &Options,
) -> nanopass::Result<Option<Box<dyn Program>>> {
    // Direct3D 9 has other classes of register, which its back end gives out.
    let has_registers = options.hlsl().shader_model >= Some(ShaderModel::Sm4_0);
    let has_claim = |&var| qualifiers_of(program, var).and_then(Claim::first).is_some();
    if !(has_registers || options.reflect) || !program.globals().iter().any(has_claim) {
        return Ok(None);
    }
    let steps = if has_registers {
        Pipeline::Default.inlined_steps(true)
    } else {
        Pipeline::Default.steps(true)
    };
    let steps = if steps.iter().any(|step| step.from == program.ir()) {
        steps
    } else {
        Pipeline::Default.inlined_steps(true)
    };
    let optimized = match AnyStep::starting_in(&steps, program.ir()) {
        [] => return Ok(None),
        rest => AnyStep::run_all(rest, program)?,
    };
    Ok(Some(if has_registers {
        nanoshade_pipelines::with_registers(optimized)?
    } else {
        optimized
    }))
}

fn emit(
    end: End,
    program: Box<dyn Program>,
    options: &Options,
    report: &Report,
) -> nanopass::Result<Code> {
    let bytecode = match end {
        End::SpirV(stock) => {
            let is_hlsl = program.shader_header().hlsl;
            return Ok(Code(
                stock.emit(program, &options.back_end(report.sources(), is_hlsl))?,
                None,
            ));
        }
        End::Dxbc(model) => {
            let options =
                nanoshade_dxbc::Options { model, strip_reflection: options.strip_reflection };
            nanoshade_pipelines::emit_dxbc(program, &options)
        }
        End::Direct3d9(profile) => nanoshade_pipelines::emit_d3d9(program, profile),
    };
    Ok(Code(Vec::new(), Some(bytecode?)))
}
