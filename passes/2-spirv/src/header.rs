//! The entry point, and what is said of the whole shader.

use crate::internal::*;
use spirv::{ExecutionMode, ExecutionModel};

pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    pub function: Id,
    pub interface: FxHashSet<Id>,
}

pub fn entry_point(
    index: &Index,
    name: Option<&str>,
    stage: Option<Stage>,
) -> nanopass::Result<EntryPoint> {
    let stage_of = |entry: &Instruction| {
        Ok(match ExecutionModel::from_u32(entry.operand(0)?) {
            Some(ExecutionModel::Vertex) => Stage::Vertex,
            Some(ExecutionModel::TessellationControl) => Stage::TessControl,
            Some(ExecutionModel::TessellationEvaluation) => Stage::TessEvaluation,
            Some(ExecutionModel::Geometry) => Stage::Geometry,
            Some(ExecutionModel::Fragment) => Stage::Fragment,
            Some(ExecutionModel::GLCompute) => Stage::Compute,
            other => return unsupported(format_args!("the stage {:?}", expect(other, "a stage")?)),
        })
    };
    let mut entries: Vec<_> = index.with_code(Code::EntryPoint).collect();
    let names: Vec<_> =
        entries.iter().map(|entry| format!("`{:.40}`", entry.string(2).0)).collect();
    if entries.len() > 1 {
        entries.retain(|entry| stage.is_none_or(|stage| stage_of(entry) == Ok(stage)));
    }
    if let Some(name) = name.or((entries.len() > 1).then_some("main")) {
        entries.retain(|entry| entry.string(2).0 == name);
    }
    let [entry] = entries[..] else {
        let message = format!(
            "choose one entry point, by its name and its stage; the module has [{}]",
            names.join(", ")
        );
        return Err(Diagnostic::error(Span::NONE, message));
    };
    let (name, interface) = entry.string(2);
    let made = stage_of(entry).and_then(|stage| {
        Ok(EntryPoint {
            name,
            stage,
            function: entry.operand(1)?,
            interface: interface.iter().copied().collect(),
        })
    });
    made.map_err(|message| Diagnostic::error(entry.span, message))
}

impl Reader<'_> {
    pub fn header(&mut self, entry: &EntryPoint) -> Read {
        let index = self.index;
        for instruction in &index.all {
            self.b.span = instruction.span;
            let (operands, says) = (&instruction.operands[..], |mark: Mark| {
                instruction.operands.get(1) == Some(&(mark as u32))
            });
            match instruction.code {
                Code::MemoryModel
                    if operands
                        != [
                            spirv::AddressingModel::Logical as u32,
                            spirv::MemoryModel::GLSL450 as u32,
                        ] =>
                {
                    return unsupported("a memory model other than `Logical GLSL450`");
                }
                Code::ExecutionMode | Code::ExecutionModeId
                    if instruction.operand(0)? == entry.function =>
                {
                    let mode = self.mode(instruction)?;
                    self.b.header().modes.extend(mode);
                }
                Code::Decorate if says(Mark::NoContraction) => self.b.header().precise = true,
                Code::Decorate
                    if says(Mark::BuiltIn)
                        && instruction.operand(2)? == spirv::BuiltIn::WorkgroupSize as u32
                        && entry.stage == Stage::Compute =>
                {
                    let size = self.local_size(&index.get(instruction.operand(0)?)?.operands)?;
                    self.b.header().modes.retain(|mode| !matches!(mode, Mode::LocalSize(..)));
                    self.b.header().modes.push(size);
                }
                Code::SpecConstant | Code::SpecConstantTrue | Code::SpecConstantFalse => {
                    let spec = self.spec_constant(instruction)?;
                    self.b
                        .header()
                        .constants
                        .extend(matches!(spec, Spec::Constant(..)).then_some(spec));
                }
                Code::DemoteToHelperInvocation => self.b.header().demotes = true,
                _ => {}
            }
        }
        Ok(())
    }

    fn local_size(&mut self, ids: &[Id]) -> Read<Mode> {
        let &[x, y, z] = ids else { return invalid("a workgroup has three sizes") };
        Ok(Mode::LocalSize(self.length(x)?, self.length(y)?, self.length(z)?))
    }

    fn mode(&mut self, instruction: &Instruction) -> Read<Option<Mode>> {
        let (mode, count) = (
            expect(ExecutionMode::from_u32(instruction.operand(1)?), "an execution mode")?,
            |at| instruction.operand(at),
        );
        Ok(Some(match mode {
            ExecutionMode::OriginUpperLeft | ExecutionMode::DepthReplacing => return Ok(None),
            ExecutionMode::LocalSizeId => self.local_size(instruction.from(2))?,
            ExecutionMode::LocalSize => Mode::LocalSize(
                Length::Fixed(count(2)?),
                Length::Fixed(count(3)?),
                Length::Fixed(count(4)?),
            ),
            ExecutionMode::OutputVertices => Mode::OutputVertices(count(2)?),
            ExecutionMode::Invocations => Mode::Invocations(count(2)?),
            _ => {
                return opcodes::plain_mode(mode).map_or_else(
                    || unsupported(format_args!("the execution mode {mode:?}")),
                    |mode| Ok(Some(mode)),
                );
            }
        }))
    }
}
