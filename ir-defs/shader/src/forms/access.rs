//! Forms that read and write memory.

use super::expect;
use crate::internal::*;

/// Checks that a place of type `stored` holds values of type `ty`, perhaps in a buffer's layout.
pub(super) fn can_hold(p: &dyn Program, stored: TypeId, ty: TypeId) -> Checked {
    let as_stored = |scalar| if scalar == Scalar::Bool { Scalar::U32 } else { scalar };
    if stored == ty {
        return ensure(p.has_values(ty), "the place cannot be accessed whole");
    }
    ensure(crate::types::is_laid_out(stored, p) && p.has_values(ty), "the types differ")?;
    if let (Some((stored, length)), Some((element, other))) = (p.array(stored), p.array(ty)) {
        ensure(length == other, "the lengths differ").and_then(|()| can_hold(p, stored, element))
    } else if let (Some(members), Some(fields)) = (p.fields(stored), p.fields(ty)) {
        ensure(members.len() == fields.len(), "the fields differ")?;
        members.into_iter().zip(fields).try_for_each(|(member, field)| can_hold(p, member, field))
    } else if let Some(matrix) = p.matrix(ty) {
        ensure(
            p.matrix(stored) == Some(Matrix { scalar: as_stored(matrix.scalar), ..matrix }),
            "the types differ",
        )
    } else {
        let wanted = p.numeric(ty).map(|numeric| as_stored(numeric.scalar).times(numeric.lanes));
        ensure(wanted.is_some() && p.numeric(stored) == wanted, "the types differ")
    }
}

/// The words of a component that starts at `first`.
pub(super) fn words_at((scalar, first): (Scalar, u32)) -> std::ops::Range<u32> {
    first..first + scalar.words()
}

/// The address of each component of a place that is not laid out as a value is.
fn scattered(m: &Machine, place: Place) -> Option<Address> {
    let (p, ty) = (m.program, m.program.type_at(place));
    (!p.has_values(ty))
        .then(|| m.address(place).pick(p.components(ty).into_iter().flat_map(words_at)))
}

fn load(m: &mut Machine, place: Place) -> Result<Datum, Trap> {
    match scattered(m, place) {
        Some(address) => m.memory.read(&address, address.scatter.len() as u64),
        None => m.memory.read(m.address(place), m.program.words(m.program.type_at(place))),
    }
}

/// Makes each `bool` among the words of a `ty` zero or one. In a buffer, any other word is true too.
fn normalize(p: &dyn Program, mut datum: Datum, ty: TypeId) -> Datum {
    for (_, at) in p.components(ty).into_iter().filter(|&(scalar, _)| scalar == Scalar::Bool) {
        datum[at as usize] = datum[at as usize].map(|word| (word != 0).into());
    }
    datum
}

/// What a place holds, as a value of type `ty`.
pub(super) fn read(m: &mut Machine, place: Place, ty: TypeId) -> Result<Datum, Trap> {
    Ok(normalize(m.program, load(m, place)?, ty))
}

pub(super) fn write(m: &mut Machine, place: Place, datum: &Datum) -> Eval {
    m.memory
        .write(scattered(m, place).as_ref().unwrap_or(m.address(place)), datum)
        .map(|()| Next::Done)
}

/// What a place holds.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Load {
    /// What is read.
    pub place: Place,
}

impl Operation for Load {
    fn typing(&self, p: &dyn Program) -> Typing {
        let ty = p.type_at(self.place);
        if p.has_values(ty) {
            return Ok(ty.into());
        }
        Ok(Typed::new(p.matrix(ty).ok_or("the place cannot be accessed whole")?))
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let ty = m.program.type_at(self.place);
        let may_be_view = !m.address(self.place).scatter.is_empty() && m.program.has_values(ty);
        if may_be_view { read(m, self.place, ty) } else { load(m, self.place) }.map(Next::Value)
    }
}

/// Writes a value to a place.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Store {
    /// What is written.
    pub place: Place,
    /// What it then holds.
    pub value: Value,
}

impl Operation for Store {
    fn typing(&self, p: &dyn Program) -> Typing {
        let (stored, ty) = (p.type_at(self.place), p.type_of(self.value));
        let fits =
            stored == ty || p.matrix(stored).is_some_and(|matrix| p.matrix(ty) == Some(matrix));
        ensure(fits, "the value's type is not the place's").map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        write(m, self.place, m.get(self.value))
    }
}

/// The start of a variable's life: what it holds is undefined from here.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Forget {
    /// Whose life starts.
    pub variable: Var,
}

impl Operation for Forget {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.variable(self.variable).is_some_and(Declaration::is_local), "expected a local")
            .map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.variable.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        m.memory.region_mut(m.address(self.variable).region).fill(None);
        Ok(Next::Done)
    }
}

/// Reads a struct, an array or bools out of a buffer's layout, as a value of type `ty`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Decode {
    /// The type of the result.
    pub ty: TypeId,
    /// The part of a buffer that is read.
    pub place: Place,
}

impl Operation for Decode {
    fn typing(&self, p: &dyn Program) -> Typing {
        can_hold(p, p.type_at(self.place), self.ty).map(|()| self.ty.into())
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        read(m, self.place, self.ty).map(Next::Value)
    }
}

/// Writes a struct, an array or bools into a buffer's layout. Padding is left alone.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Encode {
    /// The part of a buffer that is written.
    pub place: Place,
    /// What it then holds.
    pub value: Value,
}

impl Operation for Encode {
    fn typing(&self, p: &dyn Program) -> Typing {
        can_hold(p, p.type_at(self.place), p.type_of(self.value)).map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        write(m, self.place, m.get(self.value))
    }
}

fn lanes_address(m: &Machine, vector: Place, lanes: &[u8]) -> Address {
    let ty = m.program.numeric(m.program.type_at(vector));
    m.address(vector).pick(ty.into_iter().flat_map(|ty| ty.words_of(lanes)))
}

/// Reads some lanes of a vector, and no others.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct LoadLanes {
    /// Where the vector is.
    pub vector: Place,
    /// Which are read, in the result's order.
    pub lanes: List<u8>,
}

impl Operation for LoadLanes {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::picked(expect::vector(p, p.type_at(self.vector))?, &self.lanes).map(Typed::new)
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.vector)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let address = lanes_address(m, self.vector, &self.lanes);
        let mut datum = m.memory.read(&address, address.scatter.len() as u64)?;
        if m.program
            .numeric(m.program.type_at(self.vector))
            .is_some_and(|ty| ty.scalar == Scalar::Bool)
        {
            datum.iter_mut().flatten().for_each(|word| *word = (*word != 0).into());
        }
        Ok(datum.into())
    }
}

/// Writes some lanes of a vector, and no others.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct StoreLanes {
    /// Where the vector is.
    pub vector: Place,
    /// Which are written, in the value's order.
    pub lanes: List<u8>,
    /// One component for each of `lanes`.
    pub value: Value,
}

impl Operation for StoreLanes {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::exactly(
            p,
            self.value,
            expect::picked(expect::vector(p, p.type_at(self.vector))?, &self.lanes)?,
        )?;
        expect::distinct(&self.lanes).map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.vector)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        m.memory
            .write(&lanes_address(m, self.vector, &self.lanes), m.get(self.value))
            .map(|()| Next::Done)
    }
}

/// Reads one component of a vector whose others another invocation may be writing.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct LoadComponent {
    /// Where the vector is.
    pub vector: Place,
    /// The component's index.
    pub lane: Value,
}

impl Operation for LoadComponent {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::target(p, self.vector, Some(self.lane)).map(Typed::new)
    }
    fn effects(&self) -> Effects {
        Effects::reads(self.vector)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let words =
            m.program.numeric(m.program.type_at(self.vector)).map_or(1, |ty| ty.scalar.words());
        m.memory
            .read(&expect::target_address(m, self.vector, Some(self.lane))?, words.into())
            .map(Next::Value)
    }
}

/// Writes one component of a vector whose others another invocation may be using.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct StoreComponent {
    /// Where the vector is.
    pub vector: Place,
    /// The component's index.
    pub lane: Value,
    /// A scalar.
    pub value: Value,
}

impl Operation for StoreComponent {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::exactly(p, self.value, expect::target(p, self.vector, Some(self.lane))?)
            .map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::writes(self.vector)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let address = expect::target_address(m, self.vector, Some(self.lane))?;
        m.memory.write(&address, m.get(self.value)).map(|()| Next::Done)
    }
}

/// How many elements the runtime array at the end of a buffer has, as a `u32`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct ArrayLength {
    /// The array.
    pub place: Place,
}

impl Operation for ArrayLength {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let sequence = p.type_as::<Sequence>(p.type_at(self.place));
        ensure(
            sequence.is_some_and(|sequence| sequence.length == Length::Runtime),
            "expected a runtime array",
        )?;
        Ok(Typed::new(Scalar::U32.times(1)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (p, address) = (m.program, m.address(self.place));
        let step =
            p.type_as::<Sequence>(p.type_at(self.place)).map_or(1, |sequence| sequence.step(p));
        let words = (m.memory.region(address.region).len() as u32).checked_sub(address.offset);
        Ok(Datum::from_iter([words.map(|words| words / step)]).into())
    }
}
