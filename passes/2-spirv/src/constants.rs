//! Constants and specialisation constants. Each is made where it is first used in a scope.

use crate::internal::*;
use crate::reader::Made;

impl Reader<'_> {
    pub fn constant(&mut self, constant: &Instruction) -> Read<Option<Value>> {
        Ok(Some(match constant.code {
            Code::Constant
            | Code::ConstantTrue
            | Code::ConstantFalse
            | Code::SpecConstant
            | Code::SpecConstantTrue
            | Code::SpecConstantFalse => match self.spec_constant(constant)? {
                Spec::Literal(literal) => self.b.constant(literal),
                spec => self.b.emit(Specialized { spec: spec.into() }),
            },
            Code::ConstantNull => self.ty(constant.ty).and_then(|ty| self.zero(ty))?,
            Code::Undef => self.ty(constant.ty).map(|ty| self.undefined(ty))?,
            Code::SpecConstantOp => {
                let code = expect(Code::from_u32(constant.operand(0)?), "an operation")?;
                let inner =
                    Instruction { code, operands: constant.from(1).into(), ..constant.clone() };
                let Some(Made::Value(value)) = self.deeper(|this| this.result(&inner))? else {
                    return invalid("expected a value");
                };
                value
            }
            _ => return Ok(None),
        }))
    }

    /// A scalar constant. One with no `SpecId` cannot be specialised.
    pub fn spec_constant(&mut self, constant: &Instruction) -> Read<Spec> {
        let ty = self.ty(constant.ty)?;
        let words: Vec<_> = constant.operands.iter().copied().map(Some).collect();
        let literal = match constant.code {
            Code::ConstantTrue | Code::SpecConstantTrue => true.into(),
            Code::ConstantFalse | Code::SpecConstantFalse => false.into(),
            _ => expect(
                self.b.numeric(ty).and_then(|ty| Literal::read(ty.scalar, &words)),
                "a number",
            )?,
        };
        let target = (constant.id, None);
        Ok(self.index.mark(target, Mark::SpecId).map_or(Spec::Literal(literal), |id| {
            Spec::Constant(id, self.index.name(target), literal)
        }))
    }

    pub fn zero(&mut self, ty: TypeId) -> Read<Value> {
        if let Some(&CooperativeMatrix { scalar, .. }) = self.b.type_as(ty) {
            let value = self.b.constant(Literal::new(scalar, 0));
            return Ok(self.b.emit(CooperativeFrom { ty, value }));
        } else if !self.b.is_flattenable(ty) && self.b.column(self.b.innermost(ty)).is_none() {
            return unsupported("a null constant of this type");
        }
        let zero = self.b.constant(false);
        Ok(self.b.coerce(ty, zero))
    }

    /// An integer constant, which may be specialised.
    pub fn length(&mut self, id: Id) -> Read<Length> {
        if let Some(count) = self.integer(id) {
            return Ok(Length::Fixed(count));
        }
        // The block joins no function. It only holds the instructions that the expression is traced from.
        let mut spec = None;
        self.nested(|this| {
            let value = expect(this.index.is_global(id).then_some(id), "a constant")
                .and_then(|id| this.value(id))?;
            spec = Spec::of(this.b.program(), value).filter(|spec| spec.scalar().is_index());
            Ok(None)
        })?;
        spec.map_or_else(
            || unsupported("this expression of specialisation constants"),
            |spec| Ok(Length::Specialized(spec.into())),
        )
    }

    /// An integer constant that cannot be specialised.
    pub fn integer(&self, id: Id) -> Option<u32> {
        let constant = self.index.get(id).ok()?;
        match constant.code {
            Code::Constant => match constant.operands[..] {
                [low] | [low, 0] => Some(low),
                _ => None,
            },
            Code::ConstantNull => Some(0),
            _ => None,
        }
    }

    /// The same, for an operand that must be one.
    pub fn fixed(&self, instruction: &Instruction, position: usize) -> Read<u32> {
        self.integer(instruction.operand(position)?)
            .map_or_else(|| unsupported("an operand that is not a plain constant"), Ok)
    }
}
