//! Preshaders: the programs that an effect runs on the processor, to compute a state or to choose
//! from an array.
//!
//! One is compiled as a vertex shader with no flow control, whose instructions are then written out
//! a component at a time. A move costs nothing, as a register only says where each value is. So
//! `indices[i]` becomes one instruction, which is the only selector that MojoShader computes rightly.

use crate::internal::*;
use crate::{END, comment, constant_table};
use indexmap::IndexSet;
use nanoshade_bytecode::Chunk;

/// A number in one of a preshader's tables, by the table and the offset in it.
type Cell = [u32; 2];
const LITERALS: u32 = 1;
const INPUTS: u32 = 2;
const OUTPUTS: u32 = 4;
const TEMPORARIES: u32 = 7;

/// A cell, and perhaps another that says how many registers further on to read.
#[derive(Clone, Copy)]
struct Operand(Cell, Option<Cell>);

#[derive(Clone, Copy)]
enum Opcode {
    Mov = 0x100,
    Neg = 0x101,
    Rcp = 0x103,
    Frc = 0x104,
    Exp = 0x105,
    Log = 0x106,
    Rsq = 0x107,
    Sin = 0x108,
    Cos = 0x109,
    Min = 0x200,
    Max = 0x201,
    Lt = 0x202,
    Ge = 0x203,
    Add = 0x204,
    Mul = 0x205,
}

#[derive(Default)]
struct Preshader {
    /// What each component of a register holds.
    held: FxHashMap<(Register, u8), Operand>,
    literals: IndexSet<u32>,
    count: u32,
    tokens: Vec<u32>,
}

/// The preshader that gives the first `lanes` components of the position that `code` writes.
pub fn build(e: &Emitter, code: &[Instruction], lanes: u8) -> Result<Vec<u8>> {
    const VERSION: u32 = 0x4658_0200;
    let refusal =
        || e.error("the value of a state can have no loop, and no branch on a `b` register");
    let mut preshader = Preshader::default();
    code.iter().try_for_each(|instruction| preshader.translate(instruction)).ok_or_else(refusal)?;
    for lane in 0..lanes {
        let value = preshader.read(&Register::POSITION.into(), lane).ok_or_else(refusal)?;
        preshader.emit(Opcode::Mov, &[value], [OUTPUTS, lane.into()]);
    }
    let (mut literals, mut instructions, mut file) = <(Chunk, Chunk, Chunk)>::default();
    let count = preshader.literals.len().next_multiple_of(4);
    literals.words(&[count as u32]);
    for bits in preshader.literals.into_iter().chain([0; 3]).take(count) {
        literals.0.extend(f64::from(f32::from_bits(bits)).to_le_bytes());
    }
    instructions
        .words(&[&[preshader.count], &preshader.tokens[..], &[0xf0f0_f0f0, 0x0f0f_0f0f]].concat());
    file.words(&[VERSION]);
    comment(&mut file, b"CTAB", constant_table::build(e, VERSION, "tx")?);
    comment(&mut file, b"CLIT", literals);
    e.fits(instructions.end() / 4, 0x7ffe, "words for the value of a state")?;
    comment(&mut file, b"FXLC", instructions);
    file.words(&[END]);
    Ok(file.0)
}

impl Preshader {
    fn emit(&mut self, opcode: Opcode, operands: &[Operand], result: Cell) -> Operand {
        self.count += 1;
        self.tokens.extend([(opcode as u32) << 20 | 1, operands.len() as u32]);
        for &Operand(cell, index) in operands.iter().chain([&Operand(result, None)]) {
            self.tokens.push(index.is_some().into());
            self.tokens.extend(index.into_iter().flatten().chain(cell));
        }
        Operand(result, None)
    }

    fn compute(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        self.emit(opcode, operands, [TEMPORARIES, self.count])
    }

    fn read(&mut self, source: &Source, position: u8) -> Option<Operand> {
        let (Register(file, number), lane) =
            (source.register, source.swizzle[usize::from(position)]);
        let mut index = None;
        if let Some(lane) = source.relative {
            index = Some(match *self.held.get(&(Register(File::ADDRESS, 0), lane))? {
                Operand(cell, None) => cell,
                indexed => self.compute(Opcode::Mov, &[indexed]).0,
            });
        }
        let input =
            (file == File::FLOATS).then(|| Operand([INPUTS, 4 * number + u32::from(lane)], index));
        let value = self.held.get(&(source.register, lane)).copied().or(input)?;
        Some(if source.negate { self.compute(Opcode::Neg, &[value]) } else { value })
    }

    fn absolute(&mut self, value: Operand) -> Operand {
        let negated = self.compute(Opcode::Neg, &[value]);
        self.compute(Opcode::Max, &[value, negated])
    }

    fn dot(&mut self, left: &Source, right: &Source, lanes: u8) -> Option<Operand> {
        let mut sum = None;
        for lane in 0..lanes {
            let factors = [self.read(left, lane)?, self.read(right, lane)?];
            let product = self.compute(Opcode::Mul, &factors);
            sum = Some(sum.map_or(product, |sum| self.compute(Opcode::Add, &[sum, product])));
        }
        sum
    }

    fn translate(&mut self, instruction: &Instruction) -> Option<()> {
        let to = instruction.destination?;
        let lanes = (0..4).filter(|lane| to.mask >> lane & 1 == 1);
        let results =
            lanes.map(|lane| Some(((to.register, lane), self.component(instruction, lane)?)));
        let results: Vec<_> = results.collect::<Option<_>>()?;
        self.held.extend(results);
        Some(())
    }

    /// One component of an instruction's result.
    fn component(&mut self, instruction: &Instruction, lane: u8) -> Option<Operand> {
        use Opcode::*;
        let (name, sources) = (instruction.name, &instruction.sources);
        match name {
            "def" => {
                let (at, _) = self.literals.insert_full(instruction.values[usize::from(lane)]);
                return Some(Operand([LITERALS, at as u32], None));
            }
            "m3x3" | "m3x4" | "m4x3" | "m4x4" => {
                let Register(file, first) = sources[1].register;
                let row =
                    Source { register: Register(file, first + u32::from(lane)), ..sources[1] };
                return self.dot(&sources[0], &row, if name.starts_with("m3") { 3 } else { 4 });
            }
            "dp3" => return self.dot(&sources[0], &sources[1], 3),
            "dp4" => return self.dot(&sources[0], &sources[1], 4),
            _ => {}
        }
        let x: Vec<_> =
            sources.iter().map(|source| self.read(source, lane)).collect::<Option<_>>()?;
        let plain = [
            ("add", Add),
            ("mul", Mul),
            ("min", Min),
            ("max", Max),
            ("slt", Lt),
            ("sge", Ge),
            ("frc", Frc),
            ("rcp", Rcp),
            ("rsq", Rsq),
            ("exp", Exp),
            ("log", Log),
        ];
        Some(match name {
            "mov" | "mova" => x[0],
            "abs" => self.absolute(x[0]),
            "sincos" => self.compute(if lane == 0 { Cos } else { Sin }, &x[..1]),
            "mad" => {
                let product = self.compute(Mul, &x[..2]);
                self.compute(Add, &[product, x[2]])
            }
            "pow" => {
                let logarithm = self.compute(Log, &x[..1]);
                let product = self.compute(Mul, &[logarithm, x[1]]);
                self.compute(Exp, &[product])
            }
            "nrm" => {
                let square = self.dot(&sources[0], &sources[0], 3)?;
                let scale = self.compute(Rsq, &[square]);
                self.compute(Mul, &[x[0], scale])
            }
            _ => self.compute(plain.iter().find(|row| row.0 == name)?.1, &x),
        })
    }
}
