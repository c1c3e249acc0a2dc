//! Loading, storing and multiplying [cooperative matrices](CooperativeMatrix).

use super::expect;
use super::packed::saturating_add;
use super::subgroups::TOGETHER;
use crate::internal::*;
use crate::run::SUBGROUP_SIZE;

fn matrix(p: &dyn Program, ty: TypeId) -> Result<&CooperativeMatrix, String> {
    p.type_as(ty).ok_or_else(|| "expected a cooperative matrix".into())
}

/// The type of a matrix that the interpreter can spread over its invocations.
fn spread(p: &dyn Program, ty: TypeId) -> Result<&CooperativeMatrix, Trap> {
    let of = expect::typed(p.type_as::<CooperativeMatrix>(ty))?;
    let is_known = of.scope.count() == Some(MemoryScope::Subgroup.number());
    is_known
        .then_some(of)
        .ok_or_else(|| Trap::Missing("only a subgroup can hold a cooperative matrix here".into()))
}

/// The row and the column of each component that the invocation `me` holds. Some may have fewer than others.
fn held(of: &CooperativeMatrix, me: usize) -> impl Iterator<Item = Option<(u32, u32)>> {
    let (rows, columns) = of.size();
    (0..of.share() as u32).map(move |at| {
        let index = at * SUBGROUP_SIZE + me as u32;
        Some((index / columns, index % columns)).filter(|&(row, _)| row < rows)
    })
}

/// Where a matrix is in a buffer or in shared memory.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MatrixMemory {
    /// The element of an array of scalars or vectors where it starts. That may be of any type.
    pub start: Place,
    /// How many such elements there are from one row to the next.
    pub stride: Value,
    /// Whether columns take the place of rows.
    pub column_major: bool,
}

impl MatrixMemory {
    fn check(&self, p: &dyn Program) -> Checked {
        expect::index(p, self.stride)?;
        let is_number =
            p.numeric(p.type_at(self.start)).is_some_and(|of| of.scalar != Scalar::Bool);
        ensure(is_number, "a matrix starts at a scalar or a vector of numbers")
    }

    /// The address of each component that this invocation holds.
    fn addresses(
        &self,
        m: &mut Machine,
        of: &CooperativeMatrix,
    ) -> Result<Vec<Option<Address>>, Trap> {
        m.host::<Host>()?.spend(of.share())?;
        let (me, element) =
            (m.host::<Host>()?.subgroup().0, m.program.bytes(m.program.type_at(self.start)) as u32);
        let address = |(row, column): (u32, u32)| {
            let (line, along) = if self.column_major { (column, row) } else { (row, column) };
            let elements =
                Cells.primitive(Op::Mul, Scalar::U32, &[m.get(self.stride)[0], line.into()]);
            Ok(storage::indexed(m.address(self.start), elements, u32::MAX, element)?
                .at(along * of.scalar.bytes()))
        };
        held(of, me).map(|position| position.map(address).transpose()).collect()
    }
}

/// A cooperative matrix from memory.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct CooperativeLoad {
    /// The type of the result.
    pub ty: TypeId,
    /// Where it is.
    pub memory: MatrixMemory,
}

impl Operation for CooperativeLoad {
    fn typing(&self, p: &dyn Program) -> Typing {
        matrix(p, self.ty).and_then(|_| self.memory.check(p)).map(|()| self.ty.into())
    }

    fn effects(&self) -> Effects {
        TOGETHER
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let of = spread(m.program, self.ty)?;
        let addresses = self.memory.addresses(m, of)?.into_iter();
        let read = |at: Option<Address>| {
            at.map_or(Ok(Cell::Undefined), |at| m.memory.read(&at, 0..of.scalar.bytes()))
        };
        Ok(addresses.map(read).collect::<Result<Datum, _>>()?.into())
    }
}

/// Writes a cooperative matrix to memory.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(())]
pub struct CooperativeStore {
    /// What is written.
    pub matrix: Value,
    /// Where it goes.
    pub memory: MatrixMemory,
}

impl Operation for CooperativeStore {
    fn typing(&self, p: &dyn Program) -> Typing {
        matrix(p, p.type_of(self.matrix))
            .and_then(|_| self.memory.check(p))
            .map(|()| Typed::Nothing)
    }

    fn effects(&self) -> Effects {
        Effects { pinned: true, ..Effects::writes(self.memory.start) }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let of = spread(m.program, m.program.type_of(self.matrix))?;
        for (address, cell) in
            self.memory.addresses(m, of)?.into_iter().zip(m.get(self.matrix).cells())
        {
            address
                .map_or(Ok(()), |address| m.memory.write(&address, 0..of.scalar.bytes(), cell))?;
        }
        Ok(Next::Done)
    }
}

/// The product of two cooperative matrices, plus a third. The sums are of the third's scalar.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct CooperativeMulAdd {
    /// The left factor.
    pub left: Value,
    /// The right factor.
    pub right: Value,
    /// What is added. The result has its type.
    pub addend: Value,
    /// Whether that last sum of integers stops at the ends of their type.
    pub saturates: bool,
}

impl CooperativeMulAdd {
    /// Whether matrices of these types can be its operands. Sizes that may be specialised are taken on trust.
    pub fn check([a, b, c]: [&CooperativeMatrix; 3]) -> Checked {
        let agree = |one: &Length, other: &Length| !matches!((one, other), (Length::Fixed(one), Length::Fixed(other)) if one != other);
        ensure(
            [a.role, b.role, c.role] == MatrixUse::ALL,
            "the matrices must be for A, B and the accumulator",
        )?;
        let pairs = [
            (&a.rows, &c.rows),
            (&a.columns, &b.rows),
            (&b.columns, &c.columns),
            (&a.scope, &c.scope),
            (&b.scope, &c.scope),
        ];
        ensure(
            pairs.iter().all(|(one, other)| agree(one, other)),
            "the sizes or the scopes of the matrices do not fit",
        )
    }
}

impl Operation for CooperativeMulAdd {
    fn typing(&self, p: &dyn Program) -> Typing {
        let [a, b, c] =
            [self.left, self.right, self.addend].map(|operand| matrix(p, p.type_of(operand)));
        Self::check([a?, b?, c.clone()?])?;
        ensure(!self.saturates || c?.scalar.is_integer(), "only integers saturate")?;
        Ok(p.type_of(self.addend).into())
    }

    fn effects(&self) -> Effects {
        TOGETHER
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let factors = m.get(self.left).cells().chain(m.get(self.right).cells()).collect();
        m.host::<Host>()?.post(factors);
        Ok(Next::Pause)
    }

    fn wake(&self, m: &mut Machine) -> Eval {
        let [a, b, c] = [self.left, self.right, self.addend]
            .map(|operand| spread(m.program, m.program.type_of(operand)));
        let (a, b, c) = (a?, b?, c?);
        let products = c.share().saturating_mul(a.size().1.into());
        m.host::<Host>()?.spend(products.saturating_add(a.share() + b.share()))?;
        let (me, all) = m.host::<Host>()?.subgroup();
        let all = all.and_then(|all| all.into_iter().collect::<Option<Vec<_>>>());
        let fits = (a.size().0, a.size().1, b.size().1) == (c.size().0, b.size().0, c.size().1);
        let Some(all) = all.filter(|all| fits && all.len() == SUBGROUP_SIZE as usize) else {
            return Ok(Datum::undefined(c.share() as usize).into());
        };
        let factor = |of: &CooperativeMatrix, skipped: u64, row: u32, column: u32| {
            let index = (row * of.size().1 + column) as usize;
            Cells.converted(
                of.scalar,
                c.scalar,
                all[index % all.len()][skipped as usize + index / all.len()],
            )
        };
        let apply = |op, left, right| Cells.primitive(op, c.scalar, &[left, right]);
        let component = |(position, addend): (Option<(u32, u32)>, Cell)| {
            let (row, column) = position?;
            let products = (0..a.size().1)
                .map(|k| apply(Op::Mul, factor(a, 0, row, k), factor(b, a.share(), k, column)));
            let sum = products.reduce(|sum, product| apply(Op::Add, sum, product))?;
            Some(if self.saturates {
                saturating_add(c.scalar, sum, addend)
            } else {
                apply(Op::Add, sum, addend)
            })
        };
        Ok(held(c, me)
            .zip(m.get(self.addend).cells())
            .map(|pair| component(pair).unwrap_or_default())
            .collect::<Datum>()
            .into())
    }
}

/// One of [`CooperativeMath::OPS`] on each component of cooperative matrices. A product may be with a scalar.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct CooperativeMath {
    /// What is done.
    pub op: Op,
    /// A matrix, and then any other of the same type or a scalar.
    pub operands: Values,
}

impl CooperativeMath {
    /// The operations that work on cooperative matrices.
    pub const OPS: [Op; 5] = [Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div];
}

impl Operation for CooperativeMath {
    fn typing(&self, p: &dyn Program) -> Typing {
        let ty = p.type_of(*self.operands.first().ok_or("expected operands")?);
        let lane = matrix(p, ty)?.scalar.times(1);
        let is_alike = |&operand: &Value| {
            p.type_of(operand) == ty || (self.op == Op::Mul && p.numeric_of(operand) == Some(lane))
        };
        let fits = self.operands.iter().all(is_alike)
            && self.op.result(&vec![lane; self.operands.len()]).is_some();
        ensure(Self::OPS.contains(&self.op) && fits, "the operands do not fit").map(|()| ty.into())
    }

    fn effects(&self) -> Effects {
        Effects { pinned: true, ..Effects::PURE }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let of = spread(m.program, m.program.type_of(self.operands[0]))?;
        let component = |at: usize| {
            let operands: List<_> = self
                .operands
                .iter()
                .map(|&operand| m.get(operand)[at % m.get(operand).len()])
                .collect();
            Cells.primitive(self.op, of.scalar, &operands)
        };
        Ok((0..of.share() as usize).map(component).collect::<Datum>().into())
    }
}

/// A cooperative matrix with a scalar in every component, or with the converted components of another.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct CooperativeFrom {
    /// The type of the result.
    pub ty: TypeId,
    /// A scalar of the result's, or a matrix that differs from it at most in its scalar.
    pub value: Value,
}

impl Operation for CooperativeFrom {
    fn typing(&self, p: &dyn Program) -> Typing {
        let to = matrix(p, self.ty)?;
        match matrix(p, p.type_of(self.value)) {
            Ok(from) => ensure(from.is_like(to), "the matrices differ in more than their scalars")?,
            Err(_) => expect::exactly(p, self.value, to.scalar.times(1))?,
        }
        Ok(self.ty.into())
    }

    fn effects(&self) -> Effects {
        Effects { pinned: true, ..Effects::PURE }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let to = spread(m.program, self.ty)?;
        let from =
            matrix(m.program, m.program.type_of(self.value)).map_or(to.scalar, |from| from.scalar);
        let cells = m.get(self.value).cells().cycle().take(to.share() as usize);
        Ok(cells.map(|cell| Cells.converted(from, to.scalar, cell)).collect::<Datum>().into())
    }
}

/// How many components of a cooperative matrix this invocation holds, as a `u32`.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value, needs(scalar::U32))]
pub struct CooperativeLength {
    /// The type of the matrix.
    pub ty: TypeId,
}

impl Operation for CooperativeLength {
    pure!();

    fn typing(&self, p: &dyn Program) -> Typing {
        matrix(p, self.ty).map(|_| Typed::new(Scalar::U32.times(1)))
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        // It is up to the driver, so with no host it is no constant.
        m.host::<Host>()?;
        Ok(Datum::word(spread(m.program, self.ty)?.share() as u32).into())
    }
}

/// One of the components of a cooperative matrix that this invocation holds.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Place, any(Scalar))]
pub struct ComponentOf {
    /// Where the matrix is.
    pub matrix: Place,
    /// An integer below its [`CooperativeLength`].
    pub index: Value,
}

impl Operation for ComponentOf {
    pure!();

    fn typing(&self, p: &dyn Program) -> Typing {
        expect::index(p, self.index)?;
        Ok(Typed::new(matrix(p, p.type_at(self.matrix))?.scalar.times(1)))
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let of = spread(m.program, m.program.type_at(self.matrix))?;
        Ok(storage::indexed(
            m.address(self.matrix),
            m.get(self.index)[0],
            of.share() as u32,
            of.scalar.bytes(),
        )?
        .into())
    }
}
