//! Constants, specialisation constants and undefined values. Each is declared once.

use crate::internal::*;
use crate::opcodes::{self, Opcode};
use rustc_hash::FxHashMap;

instruction!(Constant, |e, form| Ok(e
    .narrowed_constant()
    .unwrap_or_else(|| Known::Id(e.literal(form.literal)))));

instruction!(Specialized, |e, form| e.spec(&form.spec));

instruction!(Undef, |e, form| e.undefined(form.ty));

/// A number as an instruction holds it. A signed one of fewer bits fills its word with its sign.
pub(crate) fn words(literal: Literal) -> Ids {
    let is_signed = literal.scalar().kind() == ScalarKind::Signed;
    literal.convert(literal.scalar().widened()).filter(|_| is_signed).unwrap_or(literal).words()
}

/// The constants that cannot be specialised.
#[derive(Default)]
pub(crate) struct Constants {
    literals: FxHashMap<Literal, Id>,
    composites: FxHashMap<Id, Ids>,
    /// The value of each integer.
    integers: FxHashMap<Id, Literal>,
    /// Whether each id is one of them.
    members: Vec<bool>,
}

impl Constants {
    pub fn has(&self, id: Id) -> bool {
        self.members.get(id as usize) == Some(&true)
    }

    pub fn literal_of(&self, id: Id) -> Option<Literal> {
        self.integers.get(&id).copied()
    }

    /// The parts of a composite constant.
    pub fn parts(&self, id: Id) -> Option<&[Id]> {
        self.composites.get(&id).map(|parts| &parts[..])
    }

    fn add(&mut self, id: Id) {
        self.members.resize(self.members.len().max(id as usize + 1), false);
        self.members[id as usize] = true;
    }
}

impl Emitter<'_> {
    pub(crate) fn literal(&mut self, literal: Literal) -> Id {
        if let Some(&id) = self.constants.literals.get(&literal) {
            return id;
        }
        let (ty, id) = (self.numeric(literal.scalar().times(1)), self.out.id());
        match literal {
            Literal::Bool(true) => self.out.globals.push(Code::ConstantTrue, &[ty, id], &[]),
            Literal::Bool(false) => self.out.globals.push(Code::ConstantFalse, &[ty, id], &[]),
            _ => self.out.globals.push(Code::Constant, &[ty, id], &words(literal)),
        }
        self.require_constants_of(literal.scalar());
        self.constants.literals.insert(literal, id);
        self.constants.integers.extend(literal.scalar().is_integer().then_some((id, literal)));
        self.constants.add(id);
        id
    }

    pub(crate) fn uint(&mut self, value: u32) -> Id {
        self.literal(Literal::U32(value))
    }

    /// A constant with `literal` in each of `lanes`.
    pub(crate) fn splat(&mut self, literal: Literal, lanes: u8) -> Id {
        let (lane, ty) = (self.literal(literal), self.numeric(literal.scalar().times(lanes)));
        if lanes == 1 { lane } else { self.composite(ty, &[lane; 4][..lanes.into()]) }
    }

    /// A composite with one id for each part. It is a constant if they all are.
    pub(crate) fn composite(&mut self, ty: Id, parts: &[Id]) -> Id {
        if !parts.iter().all(|&part| self.constants.has(part)) {
            return self.out.value(Code::CompositeConstruct, ty, parts);
        }
        let id = self.out.constant(Code::ConstantComposite, ty, parts);
        self.constants.composites.entry(id).or_insert_with(|| parts.into());
        self.constants.add(id);
        id
    }

    pub(crate) fn undefined(&mut self, ty: TypeId) -> Result<Id> {
        self.refuse_handles(ty)?;
        let ty = self.ty(ty)?;
        Ok(self.out.constant(Code::Undef, ty, &[]))
    }

    pub(crate) fn spec(&mut self, spec: &Spec) -> Result<Id> {
        let scalar = spec.scalar();
        let ty = self.numeric(scalar.times(1));
        let (op, scalar, operands): (_, _, Ids) = match spec {
            Spec::Literal(literal) => return Ok(self.literal(*literal)),
            Spec::Constant(id, name, default) => return Ok(self.spec_constant(*id, name, *default)),
            Spec::Cast(_, operand) => {
                let (from, value) = (operand.scalar(), self.spec(operand)?);
                let zero =
                    self.literal(Literal::new(if from == Scalar::Bool { scalar } else { from }, 0));
                let (op, operands) = match (from, scalar) {
                    (Scalar::Bool, Scalar::Bool) => return Ok(value),
                    (Scalar::Bool, _) => {
                        (Code::Select, vec![value, self.literal(Literal::one(scalar)), zero])
                    }
                    (_, Scalar::Bool) => (Code::INotEqual, vec![value, zero]),
                    // Shaders have no OpBitcast here, but an addition may change the signedness.
                    _ => (Code::IAdd, vec![value, zero]),
                };
                return Ok(self.spec_op(op, ty, &operands));
            }
            Spec::Select(operands) => {
                let operands: Ids =
                    operands.iter().map(|operand| self.spec(operand)).collect::<Result<_>>()?;
                return Ok(self.spec_op(Code::Select, ty, &operands));
            }
            Spec::Math(op, operands) => (
                *op,
                operands.first().map_or(scalar, Spec::scalar),
                operands.iter().map(|operand| self.spec(operand)).collect::<Result<_>>()?,
            ),
        };
        let mut apply = |op: Code, operands: &[Id]| self.spec_op(op, ty, operands);
        match (opcodes::math(op, scalar), &operands[..]) {
            (Opcode::Core(op), operands) => Ok(apply(op, operands)),
            (Opcode::SignedRemainder, &[a, b]) => Ok(opcodes::signed_remainder(a, b, apply)),
            _ => Err(self.ill_formed("this operation cannot be specialised")),
        }
    }

    fn spec_op(&mut self, op: Code, ty: Id, operands: &[Id]) -> Id {
        self.out.constant(Code::SpecConstantOp, ty, &[&[op as u32], operands].concat())
    }

    /// Declarations of one id are one constant, unless their types or defaults differ.
    fn spec_constant(&mut self, number: u32, name: &str, default: Literal) -> Id {
        let ty = self.numeric(default.scalar().times(1));
        self.require_constants_of(default.scalar());
        self.out.intern(
            Code::SpecConstant,
            ty,
            &[&[number], &default.words()[..]].concat(),
            |out, id| {
                match default {
                    Literal::Bool(true) => out.globals.push(Code::SpecConstantTrue, &[ty, id], &[]),
                    Literal::Bool(false) => {
                        out.globals.push(Code::SpecConstantFalse, &[ty, id], &[])
                    }
                    _ => out.globals.push(Code::SpecConstant, &[ty, id], &words(default)),
                }
                out.decorate(id, spirv::Decoration::SpecId, &[number]);
                out.name(id, name);
            },
        )
    }
}
