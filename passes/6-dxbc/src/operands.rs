//! From values and places to operands.

use crate::code::Subscript;
use crate::emitter::Phase;
use crate::internal::*;
use crate::signature::Side;

/// A value's lanes, before an instruction puts them in its order.
#[derive(Clone)]
pub enum Source {
    Words(List<u32>),
    /// A register, and its component for each lane.
    Register(Operand, List<u8>),
}

/// A register, and the lane of the result that each of its components takes.
pub struct Destination {
    pub operand: Operand,
    lanes: [Option<u8>; 4],
}

impl Source {
    pub fn lanes(&self) -> usize {
        match self {
            Source::Words(words) => words.len(),
            Source::Register(_, components) => components.len(),
        }
    }

    /// With lane `order[n]` at position `n`. One lane throughout is written as a scalar.
    pub fn arranged(&self, order: [u8; 4]) -> Operand {
        let (order, is_one) = (order.map(usize::from), self.lanes() == 1);
        match self {
            Source::Words(words) if is_one => Operand::word(words[0]),
            Source::Words(words) => {
                Operand::word(0).with(Selection::Words(order.map(|lane| words[lane])[..].into()))
            }
            Source::Register(register, _) if register.selection == Selection::Scalar => {
                register.clone()
            }
            Source::Register(register, components) => {
                register.clone().with(Selection::Swizzle(order.map(|lane| components[lane])))
            }
        }
    }

    /// From the first position on, with the last lane repeated.
    pub fn in_order(&self) -> Operand {
        self.arranged([0, 1, 2, 3].map(|lane| lane.min(self.lanes() as u8 - 1)))
    }

    pub fn lane(&self, lane: usize) -> Operand {
        match self {
            Source::Words(words) => Operand::word(words[lane]),
            Source::Register(register, _) if register.selection == Selection::Scalar => {
                register.clone()
            }
            Source::Register(register, components) => {
                register.clone().with(Selection::One(components[lane]))
            }
        }
    }

    /// The lanes of both, if they are in one register or both constant.
    pub fn and(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Source::Words(first), Source::Words(second)) => {
                Some(Source::Words([first, second].concat().into()))
            }
            (Source::Register(one, first), Source::Register(other, second)) if one == other => {
                Some(Source::Register(one, [first, second].concat().into()))
            }
            _ => None,
        }
    }
}

impl Destination {
    /// The lane of the result that goes to each component.
    pub fn order(&self) -> [u8; 4] {
        let first = self.lanes.into_iter().flatten().next().unwrap_or(0);
        self.lanes.map(|lane| lane.unwrap_or(first))
    }

    /// An operand whose lanes line up with the result's.
    pub fn align(&self, source: &Source) -> Operand {
        match (self.lanes.iter().flatten().count(), self.order()) {
            (1, [lane, ..]) => source.lane(lane.into()),
            (_, order) => source.arranged(order),
        }
    }

    /// A resource, with the swizzle that gives each lane of the result one of its `components`.
    pub fn reading(&self, resource: Operand, components: &[u8]) -> Operand {
        resource.with(Selection::Swizzle(self.order().map(|lane| components[usize::from(lane)])))
    }
}

impl Emitter<'_> {
    pub(crate) fn source(&mut self, value: Value) -> Result<Source> {
        if let Some(Immediate { lanes }) = self.p.made_by(value) {
            return Ok(Source::Words(lanes.iter().copied().map(machine_word).collect()));
        }
        match (self.p.made_by::<Read>(value), self.p.made_by::<Undef>(value)) {
            (Some(Read { place, lanes, .. }), _) => self.read(*place, lanes),
            (_, Some(_)) => Ok(Source::Words(List::from_elem(0, self.p.lanes(value).into()))),
            _ => Err(self.ill_formed("an operand is in no register")),
        }
    }

    pub(crate) fn scalar(&mut self, value: Value) -> Result<Operand> {
        Ok(self.source(value)?.lane(0))
    }

    pub(crate) fn in_order(&mut self, value: Value) -> Result<Operand> {
        Ok(self.source(value)?.in_order())
    }

    /// The variable of a place, and its indices.
    pub(crate) fn parts(&self, place: Place) -> Result<(Var, List<Index>)> {
        nanoshade_bytecode::parts(self.p, place)
            .ok_or_else(|| self.ill_formed("a place is in no variable"))
    }

    pub(crate) fn subscript(&mut self, Index { base, plus }: Index) -> Result<Subscript> {
        Ok(Subscript(base, plus.map(|plus| self.scalar(plus)).transpose()?.map(Box::new)))
    }

    /// A register of the shader's own, if the variable is one or an array of them.
    fn private(&mut self, var: Var, indices: &[Index]) -> Result<Option<Operand>> {
        if let Some(&Temp { number, .. }) = self.p.variable_as(var) {
            self.temps = self.temps.max(number + 1);
            return Ok(Some(Operand::new(File::TEMP, &[number])));
        } else if self.p.variable_as::<InMemory>(var).is_none() {
            return Ok(None);
        }
        let mut operand = Operand::new(
            File::INDEXABLE,
            &[self.first_indexable + self.indexables.insert_full(var).0 as u32],
        );
        let index = indices.first().copied().unwrap_or(Index { base: 0, plus: None });
        self.check_bounds(var, index)?;
        operand.indices.push(self.subscript(index)?);
        Ok(Some(operand))
    }

    fn check_bounds(&self, var: Var, index: Index) -> Result<()> {
        let length = self.p.array(self.p.type_at(var)).and_then(|(_, length)| length.count());
        match length.filter(|&length| index.plus.is_none() && index.base >= length) {
            Some(length) => Err(self.error(format!(
                "the index {} is past the {length} elements of `{}`",
                index.base as i32,
                self.p.name(var)
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn read(&mut self, place: Place, lanes: &[u8]) -> Result<Source> {
        let (var, indices) = self.parts(place)?;
        if let Some(register) = self.private(var, &indices)? {
            Ok(Source::Register(register, lanes.into()))
        } else if let (Some(table), &[index]) = (self.p.variable_as::<Table>(var), &indices[..]) {
            self.check_bounds(var, index)?;
            let base = self.tables.start(self.p, var, table).saturating_add(index.base);
            let indices = vec![self.subscript(Index { base, ..index })?];
            Ok(Source::Register(
                Operand { indices, ..Operand::new(File::TABLES, &[]) },
                lanes.into(),
            ))
        } else if self.p.variable_as::<Buffer>(var).is_some() {
            self.read_constants(var, &indices, lanes)
        } else {
            self.read_input(var, &indices, lanes)
        }
    }

    /// Where the instruction that is being emitted puts its result.
    pub(crate) fn destination(&mut self) -> Result<Destination> {
        let write =
            self.destination.take().ok_or_else(|| self.ill_formed("a result goes nowhere"))?;
        let (var, indices) = self.parts(write.place)?;
        let (register, components): (_, List<_>) = match self.private(var, &indices)? {
            Some(register) => (register, write.lanes.iter().copied().map(Some).collect()),
            None => self.write_output(var, &indices, &write.lanes)?,
        };
        let kept = self.p.made_by::<Masked>(write.value).map(|masked| &masked.lanes);
        let lanes = [0, 1, 2, 3].map(|component| {
            let at = components.iter().position(|&taken| taken == Some(component))?;
            Some(kept.map_or(at as u8, |kept| kept[at]))
        });
        let operand =
            match components.iter().flatten().fold(0, |mask, component| mask | 1 << component) {
                0 => Operand::new(File::NULL, &[]),
                _ if register.selection == Selection::Scalar => register,
                mask => register.with(Selection::Mask(mask)),
            };
        Ok(Destination { operand, lanes })
    }

    fn emit_move(&mut self, value: Value) -> Result<()> {
        let (to, from) = (self.destination()?, self.source(value)?);
        if to.operand.file != File::NULL {
            self.add_move(to.operand.clone(), to.align(&from));
        }
        Ok(())
    }

    fn emit_maker(&mut self, value: Value) -> Result<()> {
        let maker = self.p.definition(value.def());
        self.emit(maker.ok_or_else(|| self.ill_formed("a value is made by nothing"))?)
    }

    fn written_value(&self) -> Result<Value> {
        self.destination
            .as_ref()
            .map(|write| write.value)
            .ok_or_else(|| self.ill_formed("a result goes nowhere"))
    }
}

instruction!(Write, |e, write| {
    let side = e.p.root(write.place).and_then(|var| e.interface.side(var));
    if let (Phase::Patch, Some(Side::Output)) | (Phase::ControlPoints, Some(Side::Patch)) =
        (e.phase, side)
    {
        return Ok(());
    }
    let is_waiting = e.status.is_some();
    e.destination = Some(write.clone());
    e.emit_maker(write.value)?;
    if is_waiting && e.status.is_some() {
        return Err(e.ill_formed("a status is not beside its texel"));
    }
    Ok(())
});

instruction!(Masked, |e, masked| e.emit_maker(masked.value));
instruction!(Read, |e, _| e.emit_move(e.written_value()?));
instruction!(Immediate, |e, _| e.emit_move(e.written_value()?));
instruction!(Undef, |e, _| e.emit_move(e.written_value()?));
instruction!(Indexed, |e, _| Err(e.ill_formed("a place is written as a value")));
