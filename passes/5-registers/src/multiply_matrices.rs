use crate::float_instruction::{Instruction, repick, users};
use crate::internal::*;
use crate::name_operands::join;
use nanopass::{Edit, Editor, Step};
use rustc_hash::FxHashMap;

/// Gives a vertex shader of Direct3D 9 one instruction for each product with a matrix of uniforms.
///
/// ```text
/// dp3 r.x, v, c4;  dp3 r.y, v, c5;  dp3 r.z, v, c6    =>    m3x3 r.xyz, v, c4
/// ```
///
/// That takes as many slots, and a third or a quarter of the bytes.
pub fn multiply_matrices() -> Step<Sm3Ssa, Sm3Ssa> {
    Step::new("multiply_matrices", |module: Module<Sm3Ssa>| {
        let mut multiplier = Multiplier(users(&module));
        Editor::run(module, &mut multiplier)
    })
}

struct Multiplier(FxHashMap<Value, List<Option<Inst>>>);

/// A dot product of a vector and a register of uniforms.
struct Product {
    /// With the sign of the whole product.
    vector: Modified,
    row: Value,
    buffer: Var,
    index: Index,
}

/// The buffer and the index of the register that an operand is the first components of.
fn row(p: &dyn Program, operand: Modified) -> Option<(Var, Index)> {
    let Some(ReadPort::Constant(buffer, indices)) = port(p, operand.value) else { return None };
    let is_in_place = |(at, lane): (u8, Lane)| match lane {
        Lane::Of(read, lane) => {
            p.made_by::<Read>(read).is_some_and(|of| of.lanes[usize::from(lane)] == at)
        }
        _ => false,
    };
    let has_rows = matches!(p.variable_as::<Buffer>(buffer)?.kind, BufferKind::Uniform(_));
    let is_plain = !operand.absolute && (0..).zip(lanes_of(p, operand.value)).all(is_in_place);
    (has_rows && is_plain && indices.len() == 1).then(|| (buffer, indices[0]))
}

impl Multiplier {
    fn product(&self, p: &dyn Program, value: Value) -> Option<Product> {
        let dot =
            Instruction::of(p, value).filter(|of| of.is(FloatOp::Dp3) || of.is(FloatOp::Dp4))?;
        self.0.get(&value).filter(|users| users.len() == 1 && dot.ty.scalar == Scalar::F32)?;
        [0, 1].into_iter().find_map(|at| {
            let (own, vector) = (dot.operands[at], dot.operands[1 - at]);
            let (buffer, index) = row(p, own)?;
            Some(Product {
                vector: if own.negate { -vector } else { vector },
                row: own.value,
                buffer,
                index,
            })
        })
    }

    /// The instruction that makes the first of some parts.
    fn matrix(&self, p: &dyn Program, parts: &[Value]) -> Option<Instruction> {
        let first = self.product(p, parts[0])?;
        let spelling = |of: &Product| {
            let Modified { value, absolute, negate } = of.vector;
            let plus = of.index.plus.map(|plus| lanes_of(p, plus));
            (lanes_of(p, value), p.numeric_of(value), absolute, negate, of.buffer, plus)
        };
        let next_row = |(at, &part): (u32, &Value)| {
            let follows = |of: &Product| {
                spelling(of) == spelling(&first)
                    && of.index.base.checked_sub(at) == Some(first.index.base)
            };
            self.product(p, part).filter(follows).map(|of| of.row.into())
        };
        let operands: List<_> =
            [first.vector].into_iter().chain((0..).zip(parts).map_while(next_row)).collect();
        let rows = operands.len() as u8 - 1;
        let op = match (p.lanes(first.row), rows) {
            (4, 4) => VertexOp::M4x4,
            (4, 3) => VertexOp::M4x3,
            (3, 4) => VertexOp::M3x4,
            (3, 3) => VertexOp::M3x3,
            _ => return None,
        };
        Some(Instruction::new(op, Scalar::F32.times(rows), &operands))
    }
}

impl Edit<Sm3Ssa> for Multiplier {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm3Ssa>) {
        let parts = e.op(inst).to::<Join>().map(|of| of.parts.clone());
        if let Some(parts) = parts
            && let Some(matrix) = self.matrix(e.program(), &parts)
        {
            let rest = &parts[matrix.ty.lanes.into()..];
            let product = matrix.emit(e);
            let joined = join(e, &[&[product], rest].concat());
            e.replace(inst, &[joined]);
        } else if !repick(inst, e) {
            e.keep(self, inst);
        }
    }
}
