//! Arithmetic instructions. Their opcodes are in the forms' own table.

use crate::internal::*;

const SATURATE: u32 = 1 << 13;

instruction!(Alu, |e, Alu { op, operands, saturate, .. }| {
    e.arithmetic(op.encoding(), *op == AluOp::Dot, operands, *saturate)
});
instruction!(Alu5, |e, Alu5 { op, operands, saturate, .. }| {
    e.features.extend((*op == AluOp5::Msad).then_some(Feature::ShaderExtensions));
    e.arithmetic(op.encoding(), false, operands, *saturate)
});

instruction!(DoubleAlu, |e, DoubleAlu { op, operands }| {
    let mut all = vec![e.destination()?.operand];
    for (position, &operand) in operands.iter().enumerate() {
        let source = e.source(operand)?;
        let mut operand =
            if source.lanes() == 1 { source.lane(0) } else { source.arranged([0, 1, 0, 1]) };
        if source.lanes() == 2 && operand.file == File::IMMEDIATE {
            operand.file = File::DOUBLES;
        }
        all.push(Operand { negate: (*op, position) == (DoubleOp::Sub, 1), ..operand });
    }
    e.features.insert(Feature::Doubles);
    e.features.extend(op.is_extension().then_some(Feature::DoubleExtensions));
    e.add(op.encoding().0, op.encoding().1, all);
    Ok(())
});

impl Emitter<'_> {
    fn arithmetic(
        &mut self,
        (name, opcode, slots): (&'static str, u32, Slots),
        is_dot: bool,
        operands: &[Modified],
        saturate: bool,
    ) -> Result<()> {
        let (to, null) = (self.destination()?, Operand::new(File::NULL, &[]));
        if to.operand.file == File::NULL {
            return Ok(());
        }
        let mut all = match slots {
            Slots::Only => vec![to.operand.clone()],
            Slots::First => vec![to.operand.clone(), null],
            Slots::Second => vec![null, to.operand.clone()],
        };
        for &Modified { value, absolute, negate } in operands {
            let source = self.source(value)?;
            all.push(Operand {
                absolute,
                negate,
                ..if is_dot { source.in_order() } else { to.align(&source) }
            });
        }
        let width = if is_dot { u32::from(self.p.lanes(operands[0].value)) - 2 } else { 0 };
        let instruction =
            Instruction::new(name, (opcode + width) | if saturate { SATURATE } else { 0 }, all);
        if slots == Slots::Only {
            self.push(instruction)
        } else {
            self.push_half(instruction)
        }
        Ok(())
    }
}
