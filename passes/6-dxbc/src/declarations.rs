//! The declarations that come before a program's instructions.

use crate::elements::Element;
use crate::emitter::Phase;
use crate::internal::*;
use crate::signature::Side;
use crate::{features, semantics};

const TEMPS: u64 = 4096;
const SHARED_BYTES: u64 = 32_768;

const REFACTORING_ALLOWED: u32 = 1;
const DOUBLES: u32 = 2;
const EARLY_DEPTH_STENCIL: u32 = 4;
const RAW_AND_STRUCTURED_BUFFERS: u32 = 8;
const MINIMUM_PRECISION: u32 = 0x20;
const DOUBLE_EXTENSIONS: u32 = 0x40;
const SHADER_EXTENSIONS: u32 = 0x80;

/// A declaration whose one setting is in its opcode token.
fn setting(name: &'static str, opcode: u32, number: u32) -> Instruction {
    Instruction::new(name, opcode | number << 11, [])
}

/// The topology and the outputs that follow belong to this stream.
fn declare_stream(stream: u32) -> Instruction {
    Instruction::new("dcl_stream", 143, [Operand::new(File::STREAM, &[stream])])
}

impl Emitter<'_> {
    /// Those of the whole shader.
    pub(crate) fn global_declarations(&self) -> Result<Vec<Instruction>> {
        if self.header.modes.contains(&Mode::PixelInterlockOrderedEXT) && !self.header.hlsl {
            return Err(self.error("GLSL's interlocks are not supported on Direct3D"));
        }
        let is_early = self.header.modes.contains(&Mode::EarlyFragmentTests);
        if is_early {
            self.needs(Model::Sm5, "`early_fragment_tests`")?;
        }
        let mut all = self.tessellator()?;
        let flags = [
            (REFACTORING_ALLOWED, !self.header.precise),
            (DOUBLES, self.features.contains(&Feature::Doubles)),
            (EARLY_DEPTH_STENCIL, is_early),
            (RAW_AND_STRUCTURED_BUFFERS, features::has_early_buffers(self)),
            (MINIMUM_PRECISION, self.interface.has_minimum_precision()),
            (DOUBLE_EXTENSIONS, self.features.contains(&Feature::DoubleExtensions)),
            (SHADER_EXTENSIONS, self.features.contains(&Feature::ShaderExtensions)),
        ];
        let bits: u32 = flags.iter().filter(|flag| flag.1).map(|flag| flag.0).sum();
        if bits > REFACTORING_ALLOWED || bits != 0 && self.options.model > Model::Sm4 {
            all.push(setting("dcl_globalFlags", 106, bits));
        }
        self.within("vectors of constant arrays", self.tables.len() as u64, Table::VECTORS.into())?;
        // A hull shader has it before its other declarations.
        all.splice(
            if self.header.stage == Stage::TessControl { 1..1 } else { all.len()..all.len() },
            self.tables.declaration(),
        );
        all.extend(self.resources.declarations());
        all.extend(self.shared_memory()?);
        all.extend(match self.header.stage {
            Stage::Compute => vec![self.thread_group()?],
            Stage::Geometry => self.primitives()?,
            _ => Vec::new(),
        });
        Ok(all)
    }

    /// Those of the registers that the code which was just emitted uses.
    pub(crate) fn phase_declarations(&self) -> Result<Vec<Instruction>> {
        let mut all = Vec::new();
        for (special, &mask) in &self.interface.specials {
            let selection = [Selection::Nothing, Selection::Scalar, Selection::Mask(mask)];
            let operand = Operand::new(special.file, &[])
                .with(selection[usize::from(special.components.0.min(2))].clone());
            let (name, opcode) =
                if special.is_output { ("dcl_output", 101) } else { ("dcl_input", 95) };
            all.push(Instruction::new(name, opcode, [operand]));
        }
        for is_write in [false, true] {
            for side in [Side::Input, Side::Patch, Side::Output] {
                all.extend(self.registers(side, 0, is_write));
            }
        }
        for stream in 1..=self.last_stream {
            all.extend([declare_stream(stream), self.topology()]);
            all.extend(self.registers(Side::Output, stream, true));
        }
        all.extend(
            (self.temps > 0)
                .then(|| Instruction::new("dcl_temps", 104, []).followed_by(&[self.temps])),
        );
        let mut temps = u64::from(self.temps);
        for (number, &var) in (self.first_indexable..).zip(&self.indexables) {
            let ty = self.p.type_at(var);
            let length = self.p.words(ty) / self.p.words(self.p.innermost(ty));
            let declaration = Instruction::new("dcl_indexableTemp", 105, []);
            all.push(declaration.followed_by(&[number, length as u32, 4]));
            temps += length;
        }
        all.extend(self.index_ranges());
        self.within("temporary registers", temps, TEMPS).map(|()| all)
    }

    fn registers(
        &self,
        side: Side,
        stream: u32,
        is_write: bool,
    ) -> impl Iterator<Item = Instruction> {
        let elements = self.interface.elements(side).iter().filter(move |of| of.stream == stream);
        elements.filter_map(move |element| self.element(side, element, is_write))
    }

    /// The registers that code indexes. Arrays that share registers must be one range.
    fn index_ranges(&self) -> Vec<Instruction> {
        let ranges = self.interface.ranges.iter().filter_map(|(side, rows, is_write)| {
            let first = &self.interface.elements(*side)[rows.start];
            let operand = self.element(*side, first, *is_write)?.operands.pop()?;
            Some((operand, first.register..first.register + rows.len() as u32))
        });
        let mut ranges: Vec<_> = ranges.collect();
        ranges.sort_by_key(|(operand, registers)| (operand.file.1, registers.start));
        ranges.dedup_by(|(later, more), (first, registers)| {
            let overlaps = later.file == first.file && more.start < registers.end;
            if let (true, Selection::Mask(mask), &Selection::Mask(other)) =
                (overlaps, &mut first.selection, &later.selection)
            {
                (*mask, registers.end) = (*mask | other, registers.end.max(more.end));
            }
            overlaps
        });
        let declare = |(operand, registers): (_, std::ops::Range<u32>)| {
            Instruction::new("dcl_indexrange", 91, [operand]).followed_by(&[registers.len() as u32])
        };
        ranges.into_iter().map(declare).collect()
    }

    fn element(&self, side: Side, element: &Element, is_write: bool) -> Option<Instruction> {
        let mask = Some(if is_write { element.written } else { element.read })
            .filter(|&mask| mask != 0)?;
        let file = match (side, self.header.stage) {
            _ if is_write => File::OUTPUT,
            (Side::Patch, _) => File::PATCH,
            (Side::Output, _) => File::OUTPUT_POINT,
            (Side::Input, stage)
                if stage == Stage::TessEvaluation || self.phase == Phase::Patch =>
            {
                File::INPUT_POINT
            }
            (Side::Input, _) => File::INPUT,
        };
        let indices: List<_> =
            element.vertices.filter(|_| !is_write).into_iter().chain([element.register]).collect();
        let operand = Operand { precision: element.precision, ..Operand::new(file, &indices) }
            .with(Selection::Mask(mask));
        let (name, opcode) = match (is_write, self.header.stage) {
            (true, _) => ("dcl_output", 101),
            (false, Stage::Fragment) => ("dcl_input_ps", 98 | element.interpolation << 11),
            (false, _) => ("dcl_input", 95),
        };
        // The control points of a patch are only data, whatever their semantics.
        let is_data = side != Side::Patch
            && (self.header.stage == Stage::TessControl || file == File::INPUT_POINT);
        let system = element.system.filter(|_| !is_data);
        // The next two opcodes are for a value that the system generates, and for one that it interprets.
        let step = system.map_or(0, |system| if system.is_generated { 1 } else { 2 });
        let declaration = Instruction::new(name, opcode + step, [operand]);
        Some(declaration.followed_by(system.map(|system| system.declared).as_slice()))
    }

    pub(crate) fn within(&self, what: &str, count: u64, limit: u64) -> Result<()> {
        let refusal =
            || self.error(format!("the shader needs {count} {what}, and the limit is {limit}"));
        if count <= limit { Ok(()) } else { Err(refusal()) }
    }

    fn shared_memory(&self) -> Result<Vec<Instruction>> {
        let bytes = |&var: &Var| self.p.bytes(self.p.type_at(var));
        self.within("bytes of shared memory", self.shared.keys().map(bytes).sum(), SHARED_BYTES)?;
        let declare = |(number, (var, &stride)): (u32, (&Var, &Option<u32>))| {
            let (memory, bytes) = ([Operand::new(File::SHARED, &[number])], bytes(var) as u32);
            let Some(stride) = stride else {
                return Ok(Instruction::new("dcl_tgsm_raw", 159, memory).followed_by(&[bytes]));
            };
            let count = bytes / stride.max(1);
            if self.options.model < Model::Sm5 {
                // Threads, in fours, share out half as much in whole vectors.
                let share =
                    SHARED_BYTES / 2 / u64::from(count.max(1).next_multiple_of(4)) / 16 * 16;
                self.within(
                    "bytes of shared memory for each thread",
                    stride.into(),
                    share.min(256),
                )?;
            }
            Ok(Instruction::new("dcl_tgsm_structured", 160, memory).followed_by(&[stride, count]))
        };
        (0..).zip(&self.shared).map(declare).collect()
    }

    fn thread_group(&self) -> Result<Instruction> {
        let (size, is_new) = (self.header.local_size(), self.options.model >= Model::Sm5);
        let threads = size.iter().fold(1u64, |count, &side| count.saturating_mul(side.into()));
        self.within("threads in a group", threads, if is_new { 1024 } else { 768 })?;
        self.within("threads along z", size[2].into(), if is_new { 64 } else { 1 })?;
        Ok(Instruction::new("dcl_thread_group", 155, []).followed_by(&size))
    }

    /// What a geometry shader emits, on each of its streams.
    fn topology(&self) -> Instruction {
        let strips = [(Mode::OutputLineStrip, 3), (Mode::OutputTriangleStrip, 5)];
        let strip = strips.iter().find(|row| self.header.modes.contains(&row.0));
        setting("dcl_outputtopology", 92, strip.map_or(1, |row| row.1))
    }

    fn primitives(&self) -> Result<Vec<Instruction>> {
        let input = |number| setting("dcl_inputprimitive", 93, number);
        let patch = self.header.patches.and_then(|of| of.inputs);
        let mut all = Vec::from_iter(patch.map(|points| input(7 + points)));
        for mode in &self.header.modes {
            let declaration = match *mode {
                Mode::InputPoints
                | Mode::InputLines
                | Mode::Triangles
                | Mode::InputLinesAdjacency
                | Mode::InputTrianglesAdjacency
                    if patch.is_some() =>
                {
                    continue;
                }
                Mode::InputPoints => input(1),
                Mode::InputLines => input(2),
                Mode::Triangles => input(3),
                Mode::InputLinesAdjacency => input(6),
                Mode::InputTrianglesAdjacency => input(7),
                Mode::OutputPoints | Mode::OutputLineStrip | Mode::OutputTriangleStrip => {
                    all.extend((self.options.model >= Model::Sm5).then(|| declare_stream(0)));
                    self.topology()
                }
                Mode::OutputVertices(count) => {
                    // Streams share the room of a register.
                    let mut masks = [0; 32];
                    let outputs = self.interface.elements(Side::Output).iter();
                    outputs.for_each(|of| masks[of.register as usize] |= of.mask());
                    let components: u64 =
                        masks.iter().map(|mask| u64::from(mask.count_ones())).sum();
                    self.within("output components", components * u64::from(count), 1024)?;
                    Instruction::new("dcl_maxout", 94, []).followed_by(&[count])
                }
                Mode::Invocations(count @ 2..) => {
                    self.needs(Model::Sm5, "instancing a geometry shader")?;
                    self.within("instances", count.into(), 32)?;
                    Instruction::new("dcl_gsinstances", 206, []).followed_by(&[count])
                }
                _ => continue,
            };
            all.push(declaration);
        }
        Ok(all)
    }

    fn tessellator(&self) -> Result<Vec<Instruction>> {
        let (stage, modes) = (self.header.stage, &self.header.modes);
        if !matches!(stage, Stage::TessControl | Stage::TessEvaluation) {
            return Ok(Vec::new());
        } else if !self.header.hlsl {
            return Err(self.error("GLSL's tessellation stages are not supported on Direct3D"));
        }
        let Patches { inputs, outputs, max_factor, pow2 } = self.header.patches.unwrap_or_default();
        let inputs = inputs.unwrap_or((stage == Stage::TessControl).into());
        let inputs = setting("dcl_input_control_point_count", 147, inputs);
        let domain = setting("dcl_tessellator_domain", 149, semantics::domain(self.header));
        if stage == Stage::TessEvaluation {
            return Ok(vec![inputs, domain]);
        }
        let partitioning = match () {
            () if pow2 => 2,
            () if modes.contains(&Mode::SpacingFractionalOdd) => 3,
            () if modes.contains(&Mode::SpacingFractionalEven) => 4,
            () => 1,
        };
        let primitive = match () {
            () if modes.contains(&Mode::PointMode) => 1,
            () if modes.contains(&Mode::Isolines) => 2,
            () if modes.contains(&Mode::VertexOrderCw) => 3,
            () => 4,
        };
        let limit = max_factor.map(|limit| {
            Instruction::new("dcl_hs_max_tessfactor", 152, []).followed_by(&[limit.bits()])
        });
        let all = [
            Instruction::new("hs_decls", 113, []),
            inputs,
            setting("dcl_output_control_point_count", 148, outputs.unwrap_or(1)),
            domain,
            setting("dcl_tessellator_partitioning", 150, partitioning),
            setting("dcl_tessellator_output_primitive", 151, primitive),
        ];
        Ok(all.into_iter().chain(limit).collect())
    }
}
