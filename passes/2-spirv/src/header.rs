//! The entry point, and what is said of the whole shader.

use crate::internal::*;
use spirv::{AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel};

/// The decorations that change what a shader means, and that the IR lacks.
const REFUSED: [Mark; 9] = [
    Mark::ExplicitInterpAMD,
    Mark::OverrideCoverageNV,
    Mark::PassthroughNV,
    Mark::ViewportRelativeNV,
    Mark::SecondaryViewportRelativeNV,
    Mark::PerViewNV,
    Mark::PerTaskNV,
    Mark::WeightTextureQCOM,
    Mark::BlockMatchTextureQCOM,
];

/// The controls of floats that ask for no more than the IR's own arithmetic does, so that they can be passed on.
const FLOAT_CONTROLS: [(ExecutionMode, Capability); 3] = [
    (ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE),
    (ExecutionMode::DenormPreserve, Capability::DenormPreserve),
    (ExecutionMode::SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve),
];

pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    pub function: Id,
    pub interface: FxHashSet<Id>,
    /// Whether the module has no other.
    pub is_alone: bool,
}

pub fn entry_point(
    index: &Index,
    name: Option<&str>,
    stage: Option<Stage>,
) -> nanopass::Result<EntryPoint> {
    let stage_of = |entry: &Instruction| {
        let model = expect(ExecutionModel::from_u32(entry.operand(0)?), "a stage")?;
        let stage = Stage::ALL.into_iter().find(|&stage| opcodes::model(stage).0 == model);
        stage.map_or_else(|| unsupported(format_args!("the stage {model:?}")), Ok)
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
            is_alone: names.len() == 1,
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
                Code::Capability => self.capability(instruction.operand(0)?),
                Code::MemoryModel => self.memory_model(instruction)?,
                Code::Decorate | Code::MemberDecorate
                    if let Some(mark) =
                        operands.get(1 + usize::from(instruction.code == Code::MemberDecorate))
                        && let Some(mark) =
                            REFUSED.iter().find(|&&known| known as u32 == *mark) =>
                {
                    return unsupported(format_args!("the decoration {mark:?}"));
                }
                Code::ExecutionMode | Code::ExecutionModeId
                    if instruction.operand(0)? == entry.function =>
                {
                    let mode = self.mode(instruction)?;
                    self.b.header().modes.extend(mode);
                }
                Code::Decorate if says(Mark::NoContraction) || says(Mark::FPFastMathMode) => {
                    self.b.header().precise = true
                }
                Code::Decorate
                    if says(Mark::BuiltIn)
                        && instruction.operand(2)? == spirv::BuiltIn::WorkgroupSize as u32
                        && entry.stage.has_workgroups() =>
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
                _ => {}
            }
        }
        self.b.header().demotes = self.only_demotes();
        Ok(())
    }

    fn memory_model(&mut self, instruction: &Instruction) -> Read {
        let addressing =
            expect(AddressingModel::from_u32(instruction.operand(0)?), "an addressing model")?;
        let model = expect(MemoryModel::from_u32(instruction.operand(1)?), "a memory model")?;
        if !matches!(
            addressing,
            AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64
        ) || !matches!(model, MemoryModel::GLSL450 | MemoryModel::Vulkan)
        {
            return unsupported(format_args!("the memory model `{addressing:?} {model:?}`"));
        }
        self.b.header().vulkan_memory_model = model == MemoryModel::Vulkan;
        Ok(())
    }

    fn float_control(&mut self, mode: ExecutionMode, capability: Capability, bits: u32) {
        // Only `precise` keeps the optimiser from rules that ignore such values.
        self.b.header().precise |= mode == ExecutionMode::SignedZeroInfNanPreserve;
        let operands = vec![ForeignOperand::Literal(Literal::U32(bits))];
        self.require(Requirement::Extension("SPV_KHR_float_controls".into()));
        self.require(Requirement::Capability(capability as u32));
        self.require(Requirement::Mode(Numbered { number: mode as u32, operands }));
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
            ExecutionMode::OriginUpperLeft
            | ExecutionMode::DepthReplacing
            | ExecutionMode::StencilRefReplacingEXT => return Ok(None),
            _ if let Some(&(_, capability)) = FLOAT_CONTROLS.iter().find(|row| row.0 == mode) => {
                let bits @ (16 | 32 | 64) = count(2)? else {
                    return invalid("expected the size of a float");
                };
                self.float_control(mode, capability, bits);
                return Ok(None);
            }
            ExecutionMode::OutputPrimitivesEXT => Mode::OutputPrimitives(count(2)?),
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
