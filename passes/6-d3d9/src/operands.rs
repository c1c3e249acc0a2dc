//! From values and places to operands.

use crate::code::UNSWIZZLED;
use crate::internal::*;
use nanoshade_bytecode::parts;

/// An operand, and the position where each of its lanes is read. With none it is one scalar, which
/// is read at every position.
pub type Wanted<'a> = (Modified, Option<&'a [u8]>);

/// Where a result goes, and its component for each lane, unless the register is a scalar.
pub struct Target(pub Destination, pub Option<List<u8>>);

impl Emitter<'_> {
    /// The register of a uniform in the `b` or the `i` set.
    pub(crate) fn uniform_register(&self, value: Value) -> Result<Register> {
        Ok(self.read(value)?.0.register)
    }

    /// A value's register, and its component for each lane.
    pub(crate) fn read(&self, value: Value) -> Result<(Source, List<u8>)> {
        let found =
            self.p.made_by::<Read>(value).and_then(|read| Some((read, parts(self.p, read.place)?)));
        let (Read { lanes, .. }, (var, indices)) =
            found.ok_or_else(|| self.ill_formed("an operand is in no register"))?;
        let relative =
            indices.last().and_then(|index| index.plus).map(|plus| self.address(var, plus));
        let (register, components) = match self.uniforms.locate(var, &indices, lanes) {
            Some(found) => found,
            None => (self.register(var, &indices)?, self.components(var, lanes)),
        };
        Ok((Source { relative: relative.transpose()?, ..register.into() }, components))
    }

    fn components(&self, var: Var, lanes: &[u8]) -> List<u8> {
        lanes.iter().map(|&lane| varying_component(self.p, var, lane)).collect()
    }

    fn address(&self, array: Var, index: Value) -> Result<u8> {
        let (source, components) = self.read(index)?;
        let is_constant = self.p.variable_as::<Buffer>(array).is_some();
        (source.register.0 == File::ADDRESS && is_constant).then_some(components[0]).ok_or_else(
            || {
                self.error(format!(
                    "{} cannot index `{}` at run time",
                    self.profile,
                    self.p.name(array)
                ))
            },
        )
    }

    fn register(&self, var: Var, indices: &[Index]) -> Result<Register> {
        match (self.p.variable_as(var), self.p.variable_as::<AddressRegister>(var)) {
            (Some(&Temp { number, .. }), _) => Ok(Register(File::TEMP, number)),
            (_, Some(_)) => Ok(Register(File::ADDRESS, 0)),
            _ => self
                .interface
                .register(var, indices)
                .ok_or_else(|| self.ill_formed("a variable has no register")),
        }
    }

    /// The operands of one instruction. Its constants share a register, since it can read only one.
    pub(crate) fn sources(&mut self, operands: &[Wanted]) -> Result<Vec<Source>> {
        let constants: Vec<_> =
            operands.iter().map(|(operand, _)| self.constant(operand.value)).collect();
        let mut wishes = Vec::new();
        for (numbers, (_, positions)) in constants.iter().zip(operands) {
            let Some(numbers) = numbers else { continue };
            let is_fixed =
                self.profile.is_basic_ps_2() && numbers.iter().any(|number| *number != numbers[0]);
            let position =
                |lane: usize| positions.filter(|_| is_fixed).map(|positions| positions[lane]);
            wishes
                .extend(numbers.iter().enumerate().map(|(lane, &number)| (number, position(lane))));
        }
        if wishes.iter().any(|&(bits, _)| !f32::from_bits(bits).is_finite()) {
            return Err(self
                .error("this is infinite or not a number, and Direct3D 9 has no such constants"));
        }
        let (shared, components) = self
            .literals
            .place(&wishes)
            .ok_or_else(|| self.ill_formed("constants do not share a register"))?;
        let mut components = components.into_iter();
        let source = |(numbers, &(Modified { value, absolute, negate }, positions)): (
            Option<List<u32>>,
            &Wanted,
        )| {
            let (source, components) = match numbers {
                Some(numbers) => (shared.into(), components.by_ref().take(numbers.len()).collect()),
                None => self.read(value)?,
            };
            let swizzle = match positions {
                _ if source.register == Register::FACE => Some(UNSWIZZLED),
                Some(positions) => {
                    self.profile.swizzle(positions.iter().copied().zip(components.iter().copied()))
                }
                None => Some([components[0]; 4]),
            };
            let swizzle = swizzle.ok_or_else(|| self.ill_formed("the profile lacks a swizzle"))?;
            Ok(Source { swizzle, absolute, negate, ..source })
        };
        constants.into_iter().zip(operands).map(source).collect()
    }

    /// The bits of a constant's lanes, as floats.
    fn constant(&self, value: Value) -> Option<List<u32>> {
        let undefined =
            self.p.made_by::<Undef>(value).map(|_| List::from_elem(0, self.p.lanes(value).into()));
        let bits = |lane: &Literal| (lane.number() as f32).to_bits();
        undefined
            .or_else(|| Some(self.p.made_by::<Immediate>(value)?.lanes.iter().map(bits).collect()))
    }

    /// Where the instruction that is being emitted puts its result.
    pub(crate) fn target(&mut self) -> Result<Target> {
        let found =
            self.write.take().and_then(|write| Some((parts(self.p, write.place)?, write.lanes)));
        let ((var, indices), lanes) =
            found.ok_or_else(|| self.ill_formed("a result goes nowhere"))?;
        let register = self.register(var, &indices)?;
        if self.interface.is_scalar(register) {
            return Ok(Target(register.into(), None));
        }
        let lanes = self.components(var, &lanes);
        let mask = lanes.iter().fold(0, |mask, lane| mask | 1 << lane);
        Ok(Target(Destination { mask, ..register.into() }, Some(lanes)))
    }
}

instruction!(Write, |e, write| {
    e.write = Some(write.clone());
    let maker = e.p.definition(write.value.def());
    e.emit(maker.ok_or_else(|| e.ill_formed("a value is made by nothing"))?)
});

instruction!(Read | Immediate | Undef, |e, _| {
    let value = e.write.as_ref().ok_or_else(|| e.ill_formed("a result goes nowhere"))?.value;
    e.arithmetic(FloatOp::Mov.row(), &[value.into()], false)
});
