//! Arithmetic of shader models 4 and 5 as its optimisations see it: an instruction, and for each operand
//! the place that its lanes come from. Swizzles and constants cost nothing, so they are not instructions here.

use crate::internal::*;
use crate::name_operands::{join, pick};
use Scalar::{Bool, F32, U32};
use tinyvec::ArrayVec;

/// As many as a register has lanes, or an instruction operands. Unlike a [`List`], it is copied as plain bytes.
pub type Few<T> = ArrayVec<[T; 4]>;

/// How many swizzles and joins a lane is followed through.
const REACH: usize = 8;

/// A register that no run-time index chooses. To a hull shader, each output of its own control point is one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register(pub Var, pub ArrayVec<[u32; 2]>);

impl Register {
    pub fn at(p: &dyn Program, place: Place) -> Option<Self> {
        let Some(def) = place.def() else { return Some(Self(place.as_var()?, ArrayVec::new())) };
        let Indexed { variable, indices } = p.made_by(def.value())?;
        let indices = match indices.split_first() {
            _ if !is_control_point(p, *variable) => indices,
            Some((&first, rest)) if is_own_point(p, *variable, first) => rest,
            _ => return None,
        };
        let fixed = |index: &Index| index.plus.is_none().then_some(index.base);
        (indices.len() <= 2).then_some(())?;
        Some(Self(*variable, indices.iter().map(fixed).collect::<Option<_>>()?))
    }

    /// The register at a place, if it never changes and so can be read anywhere.
    pub fn always_readable(p: &dyn Program, place: Place) -> Option<Self> {
        let register = Self::at(p, place).filter(|_| is_read_only(p, place))?;
        let step = |ty, &index: &u32| {
            let (element, length) = p.array(ty)?;
            length.count().filter(|&count| index < count).map(|_| element)
        };
        register.1.iter().try_fold(p.type_at(register.0), step).and(Some(register))
    }

    /// Whether an instruction only indexes or reads a register that is [always readable](Self::always_readable).
    pub fn is_always_readable_by(p: &dyn Program, inst: Inst) -> bool {
        let indexed = p.form::<Indexed>(inst).and(p.result(inst, 0)).map(|def| def.place());
        let place = p.form::<Read>(inst).map(|read| read.place).or(indexed);
        place.is_some_and(|place| Self::always_readable(p, place).is_some())
    }

    pub fn place<I: nanopass::Ir + Has<Indexed> + Has<Read>>(&self, b: &mut Builder<I>) -> Place {
        let mut indices: List<_> = self.1.iter().map(|&base| Index { base, plus: None }).collect();
        if is_control_point(b.program(), self.0)
            && let Some(&id) = b.globals().iter().find(|&&var| is_invocation_id(b.program(), var))
        {
            let id = b.emit(Read { place: id.into(), lanes: all_lanes(1), scalar: U32 });
            indices.insert(0, Index { base: 0, plus: Some(id) });
        }
        if indices.is_empty() {
            self.0.into()
        } else {
            b.emit(Indexed { variable: self.0, indices })
        }
    }
}

/// Where the lanes of an operand are.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    #[default]
    Undefined,
    Constant,
    /// An input or a uniform.
    Register(Register),
    Value(Value),
}

/// What is done to an operand before its instruction takes it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Modifier {
    pub absolute: bool,
    pub negate: bool,
    /// Whether the negation is an integer's.
    pub is_integer: bool,
}

/// An operand.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Term {
    pub origin: Origin,
    /// Lanes of the origin. For a constant they are the words that the machine sees.
    pub lanes: Few<u32>,
    pub is_bool: bool,
    pub modifier: Modifier,
}

pub fn is_bool(p: &dyn Program, value: Value) -> bool {
    p.numeric_of(value).is_some_and(|ty| ty.scalar == Bool)
}

impl Term {
    pub fn constant(words: impl IntoIterator<Item = u32>) -> Self {
        Self::new(Origin::Constant, words, false)
    }

    pub fn splat(word: u32, lanes: usize) -> Self {
        Self::constant(std::iter::repeat_n(word, lanes))
    }

    fn new(origin: Origin, lanes: impl IntoIterator<Item = u32>, is_bool: bool) -> Self {
        Self { origin, lanes: lanes.into_iter().collect(), is_bool, modifier: Modifier::default() }
    }

    pub fn of(p: &dyn Program, value: Value) -> Self {
        let (is_bool, count) =
            p.numeric_of(value).map_or((false, 0), |ty| (ty.scalar == Bool, ty.lanes));
        let lanes = Few::from_array_len([0, 1, 2, 3], count.into());
        Self { origin: Origin::Value(value), lanes, is_bool, modifier: Modifier::default() }
            .traced(p)
    }

    /// The same lanes, from as far back as they are all in one place.
    pub fn traced(mut self, p: &dyn Program) -> Self {
        for _ in 0..REACH {
            let Some(inst) = self.value().and_then(|value| p.definition(value.def())) else {
                break;
            };
            let mut each = |new: &dyn Fn(usize) -> u32| {
                self.lanes.iter_mut().for_each(|lane| *lane = new(*lane as usize))
            };
            self.origin = if p.form::<Alu>(inst).is_some() {
                break;
            } else if let Some(Pick { value, lanes, .. }) = p.form(inst) {
                each(&|at| lanes[at].into());
                Origin::Value(*value)
            } else if let Some(Immediate { lanes }) = p.form(inst) {
                each(&|at| machine_word(lanes[at]));
                let plain = Self { lanes: self.lanes, origin: Origin::Constant, ..Self::default() };
                return plain.modified(self.modifier);
            } else if p.form::<Undef>(inst).is_some() {
                each(&|_| 0);
                Origin::Undefined
            } else if let Some(Read { place, lanes, .. }) = p.form(inst)
                && let Some(register) = Register::always_readable(p, *place)
            {
                each(&|at| lanes[at].into());
                Origin::Register(register)
            } else {
                return self.parts(p).and_then(|parts| Self::whole(&parts)).unwrap_or(self);
            };
        }
        self
    }

    /// Each lane alone, if a `Join` has brought them together.
    pub fn parts(&self, p: &dyn Program) -> Option<Few<Self>> {
        let Join { parts } = self.made_by(p)?;
        let all: List<_> = parts
            .iter()
            .flat_map(|&part| (0..p.lanes(part)).map(move |lane| (part, lane)))
            .collect();
        let part = |&lane: &u32| {
            let (value, lane) = all[lane as usize];
            Self { origin: Origin::Value(value), lanes: Few::from_iter([lane.into()]), ..*self }
                .traced(p)
        };
        Some(self.lanes.iter().map(part).collect())
    }

    /// The lanes of several terms as one, if they have one origin and fit a register. An undefined lane fits any.
    pub fn whole(parts: &[Self]) -> Option<Self> {
        let first = parts.iter().find(|part| part.origin != Origin::Undefined).unwrap_or(&parts[0]);
        let mut lanes = Few::new();
        (parts.iter().map(|part| part.lanes.len()).sum::<usize>() <= lanes.capacity())
            .then_some(())?;
        for part in parts {
            match &part.origin {
                Origin::Undefined => lanes.extend(part.lanes.iter().map(|_| first.lanes[0])),
                origin if *origin == first.origin && part.modifier == first.modifier => {
                    lanes.extend(part.lanes.iter().copied())
                }
                _ => return None,
            }
        }
        Some(Self { lanes, ..*first })
    }

    pub fn value(&self) -> Option<Value> {
        if let Origin::Value(value) = self.origin { Some(value) } else { None }
    }

    pub fn words(&self) -> Option<&[u32]> {
        (self.origin == Origin::Constant).then_some(&self.lanes)
    }

    /// Whether it is this constant in every lane.
    pub fn is_all(&self, word: u32) -> bool {
        self.words().is_some_and(|words| words.iter().all(|&own| own == word))
    }

    pub fn is_plain(&self) -> bool {
        self.modifier == Modifier::default()
    }

    pub fn is_splat(&self) -> bool {
        self.lanes.iter().all(|&lane| lane == self.lanes[0])
    }

    pub fn maker<'a>(&self, p: &'a dyn Program) -> Option<&'a (dyn nanopass::Operation + 'static)> {
        Some(p.op(p.definition(self.value()?.def())?))
    }

    /// The form that makes its value, if that is an `F`.
    pub fn made_by<'a, F: nanopass::Form + nanopass::Operation>(
        &self,
        p: &'a dyn Program,
    ) -> Option<&'a F> {
        p.made_by(self.value()?)
    }

    /// Whether it is in a temporary register, and not in an input, a uniform or the instruction itself.
    pub fn is_temporary(&self, p: &dyn Program) -> bool {
        let read = self.made_by::<Read>(p);
        self.value().is_some() && !read.is_some_and(|read| is_read_only(p, read.place))
    }

    pub fn swizzled(&self, lanes: &[u32]) -> Self {
        Self { lanes: lanes.iter().map(|&lane| self.lanes[lane as usize]).collect(), ..*self }
    }

    /// With `outer` applied after its own modifier, which must be for the same kind of number.
    pub fn modified(mut self, outer: Modifier) -> Self {
        if self.origin == Origin::Constant {
            let signed = |word: u32| match (outer.negate, outer.is_integer) {
                (false, _) => word,
                (true, true) => word.wrapping_neg(),
                (true, false) => word ^ 1 << 31,
            };
            let size = !(u32::from(outer.absolute) << 31);
            self.lanes.iter_mut().for_each(|word| *word = signed(*word & size));
        } else if outer != Modifier::default() {
            let negate = outer.negate != (self.modifier.negate && !outer.absolute);
            let absolute = outer.absolute || self.modifier.absolute;
            self.modifier = Modifier { absolute, negate, is_integer: negate && outer.is_integer };
        }
        self
    }

    /// Its lanes as a value of `scalar`s, without its modifier.
    pub fn emit(&self, b: &mut Builder<Sm5Ssa>, scalar: Scalar) -> Value {
        let lanes = || self.lanes.iter().map(|&lane| lane as u8).collect::<List<_>>();
        match &self.origin {
            Origin::Undefined => {
                let ty = b.expect_emit(scalar.times(self.lanes.len() as u8));
                b.emit(Undef { ty })
            }
            Origin::Constant => {
                let literal = |&word: &u32| {
                    Literal::new(scalar, if scalar == Bool { word.min(1) } else { word })
                };
                b.emit(Immediate { lanes: self.lanes.iter().map(literal).collect() })
            }
            Origin::Register(register) => {
                let place = register.place(b);
                b.emit(Read { place, lanes: lanes(), scalar })
            }
            Origin::Value(value) => pick(b, *value, &lanes(), Some(scalar)),
        }
    }

    /// The lanes of several terms, brought together in one register where they are not yet.
    pub fn joined(b: &mut Builder<Sm5Ssa>, parts: &[Self]) -> Self {
        Self::whole(parts).unwrap_or_else(|| {
            let scalar = if parts.iter().any(|part| part.is_bool) { Bool } else { U32 };
            let values: Values = parts.iter().map(|part| part.emit(b, scalar)).collect();
            let value = join(b, &values);
            Self::of(b.program(), value).modified(parts[0].modifier)
        })
    }
}

/// An instruction of either shader model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::From)]
pub enum Opcode {
    Four(AluOp),
    Five(AluOp5),
}

impl Opcode {
    pub fn scalar(self) -> Scalar {
        match self {
            Opcode::Four(op) => op.scalar(),
            Opcode::Five(op) => op.scalar(),
        }
    }

    /// Whether its first two operands can trade places.
    pub fn commutes(self) -> bool {
        use AluOp::*;
        matches!(
            self,
            Opcode::Four(
                Add | Mul
                    | Mad
                    | Dot
                    | Eq
                    | Ne
                    | Iadd
                    | Imul
                    | Imad
                    | Imin
                    | Imax
                    | Umin
                    | Umax
                    | Ieq
                    | Ine
                    | And
                    | Or
                    | Xor
            )
        )
    }
}

/// One instruction of arithmetic.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Arithmetic {
    pub code: Opcode,
    pub operands: Few<Term>,
    /// What its result is taken as.
    pub scalar: Scalar,
    pub saturate: bool,
}

impl Arithmetic {
    pub fn new(code: impl Into<Opcode>, operands: impl IntoIterator<Item = Term>) -> Self {
        use AluOp::*;
        let (code, operands) = (code.into(), Few::from_iter(operands));
        let are_bools = |terms: &[Term]| {
            let is_mask = |term: &Term| {
                term.words().is_some_and(|all| all.iter().all(|word| matches!(*word, 0 | u32::MAX)))
            };
            terms.iter().any(|term| term.is_bool)
                && terms.iter().all(|term| term.is_bool || is_mask(term))
        };
        let scalar = match code {
            Opcode::Four(Eq | Ne | Lt | Ge | Ieq | Ine | Ilt | Ige | Ult | Uge) => Bool,
            Opcode::Four(Not | And | Or | Xor) if are_bools(&operands) => Bool,
            Opcode::Four(Movc) if are_bools(&operands[1..]) => Bool,
            Opcode::Four(Itof | Utof) => F32,
            Opcode::Four(Ftoi | Ftou) => U32,
            _ => code.scalar(),
        };
        Self { code, operands, scalar, saturate: false }
    }

    pub fn of(p: &dyn Program, op: &(dyn nanopass::Operation + 'static)) -> Option<Self> {
        let (code, ty, operands, saturate): (Opcode, _, _, _) =
            match (op.to::<Alu>(), op.to::<Alu5>()) {
                (Some(alu), _) => (alu.op.into(), alu.ty, &alu.operands, alu.saturate),
                (_, alu) => alu.map(|alu| (alu.op.into(), alu.ty, &alu.operands, alu.saturate))?,
            };
        let term = |&Modified { value, absolute, negate }: &Modified| {
            Term::of(p, value).modified(Modifier {
                absolute,
                negate,
                is_integer: negate && code.scalar() != F32,
            })
        };
        let mut this = Self { code, operands: Few::new(), scalar: p.numeric(ty)?.scalar, saturate };
        operands.iter().for_each(|operand| this.operands.push(term(operand)));
        Some(this)
    }

    pub fn is(&self, op: AluOp) -> bool {
        self.code == op.into()
    }

    /// The lanes of its result.
    pub fn lanes(&self) -> usize {
        if self.is(AluOp::Dot) { 1 } else { self.operands[0].lanes.len() }
    }

    /// The instruction that gives just some lanes of the result. A dot product stays as it is.
    pub fn swizzled(mut self, p: &dyn Program, lanes: &[u32]) -> Self {
        if !self.is(AluOp::Dot) {
            self.operands.iter_mut().for_each(|term| *term = term.swizzled(lanes).traced(p));
        }
        self
    }

    pub fn emit(&self, b: &mut Builder<Sm5Ssa>) -> Value {
        let operand = |term: &Term| Modified {
            value: term.emit(b, if term.is_bool { Bool } else { self.code.scalar() }),
            absolute: term.modifier.absolute,
            negate: term.modifier.negate,
        };
        let (operands, saturate) = (self.operands.iter().map(operand).collect(), self.saturate);
        let ty = b.expect_emit(self.scalar.times(self.lanes() as u8));
        match self.code {
            Opcode::Four(op) => b.emit(Alu { op, ty, operands, saturate }),
            Opcode::Five(op) => b.emit(Alu5 { op, ty, operands, saturate }),
        }
    }
}

/// Calls `each` with every operand that an instruction really reads, and every value that its blocks yield.
pub fn operands(p: &dyn Program, inst: Inst, each: &mut dyn FnMut(Term)) {
    if p.form::<Pick>(inst).is_none() {
        p.op(inst).visit(&mut |id| match id {
            nanopass::Id::Value(value) => each(Term::of(p, value)),
            nanopass::Id::Block(block) => {
                p.block(block).results.iter().for_each(|&value| each(Term::of(p, value)))
            }
            _ => {}
        });
    }
}
