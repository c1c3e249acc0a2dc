//! Expressions of specialisation constants.

use crate::internal::*;

/// A scalar that is known when the pipeline is made.
#[derive(Field, Clone, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    /// A plain constant.
    Literal(Literal),
    /// A specialisation constant: its id, name and default.
    Constant(u32, Name, Literal),
    /// One of [`Spec::OPS`], on integers or bools.
    Math(Op, Vec<Spec>),
    /// An integer or a bool as another of those.
    Cast(Scalar, Arc<Spec>),
    /// The second if the first is true, and otherwise the third.
    Select(Vec<Spec>),
}

impl Spec {
    /// The operations that Vulkan can do while it specialises.
    pub const OPS: [Op; 18] = {
        use Op::*;
        [Neg, Add, Sub, Mul, Div, Rem, Not, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge]
    };

    /// The most nodes that one expression is made from.
    pub const NODE_LIMIT: usize = 1024;

    /// The expression that computes a scalar, if Vulkan can do that while it specialises.
    pub fn of(program: &dyn Program, value: Value) -> Option<Spec> {
        Self::components(program, value).filter(|all| all.len() == 1)?.pop()
    }

    /// The same for each component of a value of any type.
    pub fn components(program: &dyn Program, value: Value) -> Option<Vec<Spec>> {
        let all = Tracer { p: program, nodes: Self::NODE_LIMIT }.trace(value)?;
        all.iter().all(|spec| spec.default().is_some()).then_some(all)
    }

    fn nodes(&self) -> usize {
        match self {
            Spec::Literal(_) | Spec::Constant(..) => 1,
            Spec::Math(_, operands) | Spec::Select(operands) => {
                1 + operands.iter().map(Spec::nodes).sum::<usize>()
            }
            Spec::Cast(_, operand) => 1 + operand.nodes(),
        }
    }

    /// Its type.
    pub fn scalar(&self) -> Scalar {
        match self {
            Spec::Literal(value) | Spec::Constant(_, _, value) => value.scalar(),
            Spec::Math(Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge, _) => Scalar::Bool,
            Spec::Math(_, operands) => operands.first().map_or(Scalar::U32, Spec::scalar),
            Spec::Select(operands) => operands.last().map_or(Scalar::U32, Spec::scalar),
            Spec::Cast(scalar, _) => *scalar,
        }
    }

    /// Its value when nothing is specialised, or `None` if it is ill formed or undefined.
    pub fn default(&self) -> Option<Literal> {
        let is_exact = |scalar: Scalar| scalar.is_index() || scalar == Scalar::Bool;
        let exact = |spec: &Spec| spec.default().filter(|value| is_exact(value.scalar()));
        match self {
            Spec::Literal(value) | Spec::Constant(_, _, value) => Some(*value),
            Spec::Math(op, operands) if Self::OPS.contains(op) => {
                op.fold(&operands.iter().map(exact).collect::<Option<Vec<_>>>()?)
            }
            Spec::Cast(scalar, operand) if is_exact(*scalar) => exact(operand)?.convert(*scalar),
            Spec::Select(operands) => {
                match operands.iter().map(Spec::default).collect::<Option<Vec<_>>>()?[..] {
                    [Literal::Bool(holds), then, otherwise]
                        if then.scalar() == otherwise.scalar() =>
                    {
                        Some(if holds { then } else { otherwise })
                    }
                    _ => None,
                }
            }
            Spec::Math(..) | Spec::Cast(..) => None,
        }
    }

    /// Its value, given that of each constant from its id and its default. It must be well formed.
    pub fn compute(&self, constant: &dyn Fn(u32, Literal) -> Cell) -> Cell {
        let all = |operands: &[Spec]| {
            operands.iter().map(|spec| spec.compute(constant)).collect::<List<_>>()
        };
        match self {
            &Spec::Literal(literal) => Cells.number(literal),
            &Spec::Constant(id, _, default) => constant(id, default),
            Spec::Math(op, operands) => Cells.primitive(*op, operands[0].scalar(), &all(operands)),
            Spec::Cast(scalar, operand) => {
                Cells.converted(operand.scalar(), *scalar, operand.compute(constant))
            }
            Spec::Select(operands) => {
                all(operands)[..].try_into().map_or(Cell::Undefined, |three| Cells.choose(three))
            }
        }
    }

    fn cast(self, scalar: Scalar) -> Spec {
        match self {
            same if same.scalar() == scalar => same,
            Spec::Literal(literal) if let Some(converted) = literal.convert(scalar) => {
                Spec::Literal(converted)
            }
            other => Spec::Cast(scalar, Arc::new(other)),
        }
    }
}

/// Follows a value back to constants, component by component.
struct Tracer<'a> {
    p: &'a dyn Program,
    /// How many more it may visit.
    nodes: usize,
}

impl Tracer<'_> {
    fn trace(&mut self, value: Value) -> Option<Vec<Spec>> {
        let (p, ty) = (self.p, self.p.type_of(value));
        let count = usize::try_from(p.component_count(ty)).ok()?;
        self.nodes = self.nodes.checked_sub(count.max(1))?;
        let op = p.op(p.definition(value.def())?);
        let converted = |specs: Vec<Spec>| {
            specs
                .into_iter()
                .cycle()
                .zip(p.components(ty))
                .map(|(spec, (scalar, _))| spec.cast(scalar))
                .collect()
        };
        let part = |all: Vec<Spec>, first: usize| Some(all.get(first..)?.get(..count)?.to_vec());
        if let Some(&Constant { literal }) = op.to() {
            Some(vec![Spec::Literal(literal)])
        } else if let Some(Specialized { spec }) = op.to() {
            self.nodes = self.nodes.checked_sub(spec.nodes())?;
            Some(vec![Spec::clone(spec)])
        } else if let Some(Math { op, operands }) = op.to() {
            self.by_lane(operands, count, |lanes| Spec::Math(*op, lanes))
        } else if let Some(&Select { condition, then, otherwise }) = op.to() {
            self.by_lane(&[condition, then, otherwise], count, Spec::Select)
        } else if let Some(&Conditional { condition, then, otherwise }) = op.to() {
            self.by_lane(
                &[condition, self.result(then)?, self.result(otherwise)?],
                count,
                Spec::Select,
            )
        } else if let Some(&ShortCircuit { logic, left, right }) = op.to() {
            let op = if logic == Logic::AndThen { Op::And } else { Op::Or };
            self.by_lane(&[left, self.result(right)?], count, |lanes| Spec::Math(op, lanes))
        } else if let Some(&Equal { left, right }) = op.to() {
            let each = self.by_lane(
                &[left, right],
                p.component_count(p.type_of(left)) as usize,
                |lanes| Spec::Math(Op::Eq, lanes),
            )?;
            Some(vec![each.into_iter().reduce(|all, one| Spec::Math(Op::And, vec![all, one]))?])
        } else if let Some(&Convert { value, .. }) = op.to() {
            self.trace(value).map(converted)
        } else if let Some(Construct { parts, .. }) = op.to() {
            self.joined(parts)
        } else if let Some(MakeStruct { fields, .. }) = op.to() {
            self.joined(fields)
        } else if let Some(Compose { parts, .. }) = op.to() {
            self.joined(parts).map(converted)
        } else if let Some(&Extract { value, index }) = op.to() {
            part(self.trace(value)?, index as usize * count)
        } else if let Some(&ExtractField { value, field }) = op.to() {
            let before = p.fields(p.type_of(value))?.into_iter().take(field as usize);
            part(self.trace(value)?, before.map(|ty| p.component_count(ty) as usize).sum())
        } else {
            let Swizzle { vector, lanes } = op.to()?;
            let all = self.trace(*vector)?;
            lanes.iter().map(|&lane| all.get(usize::from(lane)).cloned()).collect()
        }
    }

    fn joined(&mut self, parts: &[Value]) -> Option<Vec<Spec>> {
        Some(parts.iter().map(|&part| self.trace(part)).collect::<Option<Vec<_>>>()?.concat())
    }

    /// Combines the same component of each operand. A scalar stands for all.
    fn by_lane(
        &mut self,
        operands: &[Value],
        count: usize,
        combine: impl Fn(Vec<Spec>) -> Spec,
    ) -> Option<Vec<Spec>> {
        let all =
            operands.iter().map(|&operand| self.trace(operand)).collect::<Option<Vec<_>>>()?;
        let lane = |lane| {
            all.iter()
                .map(|of| of.get(lane).or(of.first()).cloned())
                .collect::<Option<_>>()
                .map(&combine)
        };
        (0..count).map(lane).collect()
    }

    /// What a block yields, if it does nothing else.
    fn result(&self, block: Block) -> Option<Value> {
        let mut is_pure = true;
        self.p.walk(block, &mut |inst| is_pure &= !self.p.op(inst).effects().is_observable());
        self.p.block(block).results.first().copied().filter(|_| is_pure)
    }
}
