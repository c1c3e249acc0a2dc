//! The end of a pipeline: the target's code.

use crate::descent::{descend, timed};
use crate::route::{self, End};

use crate::{Language, Options, Progress, Reflection, Report, Shader, Target, contained};
use nanopass::{Diagnostic, Program, Span};
use nanoshade_bytecode::Bytecode;
use nanoshade_reflect::Allocation;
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
    pub fn compile(mut self) -> Result<Compiled, Report> {
        let name = self.report.name().to_owned();
        contained(&name, || {
            let mut reflection = None;
            if self.options.reflect || self.options.target != Target::SpirV {
                if self.rung != nanoshade_reflect::RUNG {
                    self = self.lower(&["flatten_interface"])?;
                }
                reflection = Some(nanoshade_reflect::reflect(self.program()));
            }
            let allocations = match crate::registers::allocate(self.program(), &self.options) {
                Ok(found) => found,
                Err(error) => return Err(self.report.with(error)),
            };
            let (options, stage) = (&self.options, self.stage());
            if options.target.stage().is_some_and(|wanted| wanted != stage) {
                let message = format!("a {stage} shader cannot be compiled to {}", options.target);
                return Err(self.report.with_error(Span::NONE, message));
            }
            let registers = allocations.as_deref().unwrap_or_default();
            let back_end = BackEnd {
                options,
                report: &self.report,
                reflection: reflection.as_ref(),
                registers,
            };
            let route = route::to_the_end(self.rung, options);
            let code = route.map_err(Into::into).and_then(|(end, steps)| {
                descend(self.program, &steps, &mut self.watcher, |program, watcher| {
                    timed(Progress::BACK_END, watcher, || back_end.emit(end, program), |_| None)
                })
            });
            let mut reflection = reflection.filter(|_| options.reflect);
            reflection
                .iter_mut()
                .zip(allocations)
                .for_each(|(reflection, found)| reflection.settle(&found));
            match code {
                Ok((spirv, bytecode)) => {
                    Ok(Compiled { spirv, bytecode, warnings: self.report, reflection })
                }
                Err(stopped) => Err(self.report.stopped(stopped)),
            }
        })
    }
}

/// What the back ends need besides the program.
struct BackEnd<'a> {
    options: &'a Options,
    report: &'a Report,
    reflection: Option<&'a Reflection>,
    registers: &'a [Allocation],
}

impl BackEnd<'_> {
    fn emit(
        &self,
        end: End,
        program: Box<dyn Program>,
    ) -> nanopass::Result<(Vec<u32>, Option<Bytecode>)> {
        let Self { options, report, registers, .. } = *self;
        let is_hlsl = options.front_end(report.name()).language == Language::Hlsl;
        let bytecode = match (end, self.reflection) {
            (End::SpirV(stock), _) => {
                return Ok((
                    stock.emit(program, &options.back_end(report.sources(), is_hlsl))?,
                    None,
                ));
            }
            (End::Dxbc(model), Some(reflection)) => {
                let strip_reflection = options.strip_reflection;
                let options = nanoshade_dxbc::Options {
                    model,
                    reflection,
                    registers,
                    is_hlsl,
                    strip_reflection,
                };
                nanoshade_pipelines::emit_dxbc(program, &options)
            }
            (End::Direct3d9(profile), Some(reflection)) => nanoshade_pipelines::emit_d3d9(
                program,
                &nanoshade_d3d9::Options { profile, reflection },
            ),
            (_, None) => Err(Diagnostic::error(Span::NONE, "the shader has no reflection")),
        };
        Ok((Vec::new(), Some(bytecode?)))
    }
}
