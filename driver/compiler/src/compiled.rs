//! The end of a pipeline: the target's code.

use crate::descent::{Stopped, Watcher, descend, emitting};
use crate::route::{self, End, Route};

use crate::{Options, Pipeline, Reflection, Report, Shader, ShaderModel, contained, level_9};
use nanopass::{AnyStep, Diagnostic, Form, IrInfo, Program, Span};
use nanoshade_bytecode::Bytecode;
use nanoshade_ir::{Claim, Query, Signature, qualifiers_of};
use nanoshade_spirv::Assembly;
use std::path::PathBuf;
use std::sync::OnceLock;

/// A shader that compiled.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The words of its SPIR-V module. For any other target there are none.
    pub spirv: Vec<u32>,
    bytecode: Option<Vec<u8>>,
    spans: Vec<Span>,
    /// It is only written if it is asked for.
    listing: OnceLock<String>,
    /// Any warnings.
    pub warnings: Report,
    /// Its interface, if [`Options::reflect`] asked for it.
    pub reflection: Option<Reflection>,
}

impl Compiled {
    pub(crate) fn new(
        bytecode: Option<Bytecode>,
        warnings: Report,
        reflection: Option<Reflection>,
    ) -> Self {
        let (bytecode, spans) = bytecode.map(|Bytecode { bytes, spans }| (bytes, spans)).unzip();
        Self {
            spirv: Vec::new(),
            bytecode,
            spans: spans.unwrap_or_default(),
            listing: OnceLock::new(),
            warnings,
            reflection,
        }
    }

    /// Its code, as a file holds it.
    pub fn bytes(&self) -> Vec<u8> {
        let spirv = || self.spirv.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.bytecode.clone().unwrap_or_else(spirv)
    }

    /// The files that it includes. A build must compile it again when one of them changes.
    pub fn included(&self) -> &[PathBuf] {
        self.warnings.sources().included()
    }

    /// Where each instruction came from. SPIR-V only has this if the shader was watched.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// Its assembly, if the target is Direct3D.
    pub fn listing(&self) -> Option<&str> {
        let bytes = self.bytecode.as_ref()?;
        let list = || {
            crate::disassemble(bytes, Default::default())
                .unwrap_or_else(|fault| format!("// internal error: {fault}\n"))
        };
        Some(self.listing.get_or_init(list))
    }
}

impl Shader {
    /// Runs all that is left of the pipeline, and emits the target's code.
    pub fn compile(self) -> Result<Compiled, Report> {
        let module =
            if self.watcher.is_some() { Assembly::with_spans() } else { Assembly::default() };
        let (compiled, module) = self.compile_into(module)?;
        Ok(match module.map(Assembly::words_and_spans) {
            Some((spirv, spans)) => Compiled { spirv, spans, ..compiled },
            None => compiled,
        })
    }

    /// Compiles shaders as the entry points of one SPIR-V module. Each result has all of that module, with
    /// its own warnings and reflection.
    ///
    /// ```
    /// use nanoshade_compiler::{MemoryIncludes, Options, Shader, Stage};
    ///
    /// let text = "float4 vs() : SV_Position { return 0; }  float4 ps() : SV_Target { return 1; }";
    /// let shaders = [("vs", Stage::Vertex), ("ps", Stage::Fragment)].map(|(entry, stage)| {
    ///     let mut options = Options::default();
    ///     (options.entry, options.stage) = (Some(entry.into()), Some(stage));
    ///     Shader::new("a.hlsl", text, &options, &mut MemoryIncludes::default()).unwrap()
    /// });
    /// let compiled = Shader::compile_together(shaders)?;
    /// assert_eq!(compiled[0].spirv, compiled[1].spirv);
    /// # Ok::<(), nanoshade_compiler::Report>(())
    /// ```
    pub fn compile_together(
        shaders: impl IntoIterator<Item = Self>,
    ) -> Result<Vec<Compiled>, Report> {
        let (mut module, mut all) = (Assembly::default(), Vec::new());
        for shader in shaders {
            let (compiled, grown) = shader.compile_into(module)?;
            let refusal =
                || Diagnostic::error(Span::NONE, "only SPIR-V can have several entry points");
            let Some(grown) = grown else { return Err(compiled.warnings.with(refusal())) };
            module = grown;
            all.push(compiled);
        }
        let spirv = module.words();
        Ok(all.into_iter().map(|compiled| Compiled { spirv: spirv.clone(), ..compiled }).collect())
    }

    /// If the target is SPIR-V, the code goes into `module`, which is given back.
    fn compile_into(self, module: Assembly) -> Result<(Compiled, Option<Assembly>), Report> {
        let name = self.report.name().to_owned();
        contained(&name, || {
            let Self { program, rung, options, report, mut watcher, .. } = self.elaborated()?;
            match finish(program, rung, &options, &report, &mut watcher, module) {
                Ok((Code(module, bytecode), reflection)) => {
                    Ok((Compiled::new(bytecode, report, reflection), module))
                }
                Err(stopped) => Err(report.stopped(stopped)),
            }
        })
    }
}

struct Code(Option<Assembly>, Option<Bytecode>);

fn finish(
    mut program: Box<dyn Program>,
    rung: &IrInfo,
    options: &Options,
    report: &Report,
    watcher: &mut Option<Watcher>,
    module: Assembly,
) -> Result<(Code, Option<Reflection>), Stopped> {
    let stage = program.stage();
    if options.target.stage().is_some_and(|wanted| wanted != stage) {
        let message = format!("a {stage} shader cannot be compiled to {}", options.target);
        return Err(Diagnostic::error(Span::NONE, message).into());
    }
    let (whole, upper) = (options, level_9::upper_half(options));
    let options = upper.as_ref().unwrap_or(whole);
    if upper.is_some() {
        level_9::refuse_long_code(&*program, rung, whole)?;
    }
    let second = upper.is_some().then(|| program.boxed());
    let Route { entry, steps, end } = route::to_the_end(rung, &*program, options)?;
    let (mut rest, mut reflection) = (&steps[..], None);
    let mut lower_half = None;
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
        let own;
        (own, rest) = rest.split_at(options.extras.reach(rest));
        if !own.is_empty() {
            program = descend(program, own, watcher, |program, _| Ok(program))?;
            reflection.add_what_is_new(nanoshade_reflect::reflect(&*program));
        }
    }
    let code = descend(program, rest, watcher, |program, watcher| {
        if let (End::Dxbc(_), Some(reflection)) = (end, &mut reflection) {
            reflection.settle(&*program);
        }
        lower_half = second.map(|second| (second, program.boxed()));
        emitting(watcher, || emit(end, program, options, report, module))
    })?;
    if let (Some((second, model_4)), Code(_, Some(upper))) = (lower_half, &code) {
        let both = level_9::add_lower_half(upper, &*model_4, second, rung, whole, watcher)?;
        return Ok((Code(None, Some(both)), reflection));
    }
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
        nanoshade_pipelines::with_registers(optimized, options.hlsl().has_spaces())?
    } else {
        optimized
    }))
}

fn emit(
    end: End,
    program: Box<dyn Program>,
    options: &Options,
    report: &Report,
    module: Assembly,
) -> nanopass::Result<Code> {
    let bytecode = match end {
        End::SpirV(stock) => {
            let is_hlsl = program.shader_header().hlsl;
            return Ok(Code(
                Some(stock.add(module, program, &options.back_end(report.sources(), is_hlsl))?),
                None,
            ));
        }
        End::Dxbc(model) => {
            let options =
                nanoshade_dxbc::Options { model, strip_reflection: options.strip_reflection };
            nanoshade_pipelines::emit_dxbc(program, &options)
        }
        End::Direct3d9(profile) => {
            nanoshade_pipelines::emit_d3d9(program, options.for_d3d9(profile))
        }
    };
    Ok(Code(None, Some(bytecode?)))
}
