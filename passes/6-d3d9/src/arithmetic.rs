//! Arithmetic instructions. Their opcodes are in the forms' own table.

use crate::code::UNSWIZZLED;
use crate::internal::*;
use crate::operands::Target;

/// The terms of the series that shader model 2's `sincos` takes as operands.
const SERIES: [[f32; 4]; 2] = [
    [-1.550_099_2e-6, -2.170_139e-5, 0.002_604_166_7, 0.000_260_416_68],
    [-0.020_833_334, -0.125, 1.0, 0.5],
];

instruction!(FloatAlu | VertexAlu | PixelAlu, |e, form| e.arithmetic(
    form.op.row(),
    &form.operands,
    form.saturate
));

impl Emitter<'_> {
    pub(crate) fn arithmetic(
        &mut self,
        row: Row,
        operands: &[Modified],
        saturate: bool,
    ) -> Result<()> {
        let Target(mut destination, components) = self.target()?;
        let positions = |operand: &Modified| match (row.shape, self.p.lanes(operand.value)) {
            (Shape::Lanes(..), _) => components.as_deref(),
            (_, 1) => None,
            (_, lanes) => Some(&UNSWIZZLED[..lanes.into()]),
        };
        let wanted: Vec<_> =
            operands.iter().map(|operand| (*operand, positions(operand))).collect();
        let mut sources = self.sources(&wanted)?;
        if let Shape::Matrix(..) = row.shape {
            let first = sources[1].register;
            let follows = |(at, row): (u32, &Source)| {
                row.register == Register(first.0, first.1 + at)
                    && row.relative == sources[1].relative
            };
            if first.0 != File::FLOATS || !(0..).zip(&sources[1..]).all(follows) {
                return Err(self.ill_formed("the rows of a matrix do not follow each other"));
            }
            sources.truncate(2);
        }
        if let Shape::SineCosine = row.shape {
            destination.mask = 3;
            for terms in SERIES.into_iter().filter(|_| !self.profile.is_model_3()) {
                sources.push(self.literals.whole(terms).into());
            }
        }
        // `offset` is a `mad` whose second operand is the runtime's.
        if row.name == "mad" && sources.len() == 2 {
            let offset = self.uniforms.position_offset;
            let offset = offset.ok_or_else(|| self.ill_formed("the position has no offset"))?;
            sources.insert(1, offset.into());
        }
        let instruction = Instruction::new(row.name, row.opcode, row.slots);
        self.push(instruction.to(Destination { saturate, ..destination }).of(sources));
        Ok(())
    }
}

instruction!(Derivative, |e, &Derivative { axis, value, .. }| {
    let (name, opcode) = match axis {
        Axis::X => ("dsx", 91),
        Axis::Y => ("dsy", 92),
        Axis::Width => return Err(e.ill_formed("`fwidth` is not written out")),
    };
    let Target(destination, components) = e.target()?;
    let sources = e.sources(&[(value.into(), components.as_deref())])?;
    e.allow_gradient(&sources[0])?;
    e.push(Instruction::new(name, opcode, 2).to(destination).of(sources));
    Ok(())
});

// Its operand is written as a destination, and so has no swizzle.
instruction!(Kill, |e, &Kill { value }| {
    let (source, components) = e.read(value)?;
    if *components != UNSWIZZLED || source.register.0 != File::TEMP {
        return Err(e.ill_formed("`texkill` needs a whole temporary register"));
    }
    e.push(
        Instruction::new("texkill", 65, 1 + u32::from(e.profile.is_model_3())).to(source.register),
    );
    Ok(())
});
