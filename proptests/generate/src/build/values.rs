//! Builds expressions. All floats in their results are tame.

use super::*;

type Form = fn(&mut Builder, Ty, u32) -> Option<Expr>;

pub const INTEGER_OPERATORS: [&str; 14] =
    ["+", "+", "+", "-", "-", "*", "^", "^", "&", "|", "<<", ">>", "/", "%"];

impl Builder {
    pub(super) fn value(&mut self, ty: Ty, depth: u32) -> Expr {
        self.spend(3 + self.types().components(ty) / 2);
        let own: Form = match ty.scalar() {
            Some(Bool) => Self::boolean,
            Some(Int | Uint) => Self::integer,
            Some(Float) => |this, ty, depth| Some(Op::Wrap.of(ty, [this.wide(ty, depth)])),
            None => Self::flatten,
        };
        let forms: [(u32, Form); 10] = [
            (if ty.is_aggregate() { 8 } else { 34 }, own),
            (if ty.is_scalar() { 0 } else { 16 }, Self::construct),
            (26, |this, ty, depth| this.read(ty, depth + 1)),
            (14, Self::call_for),
            (7, Self::conversion),
            (5, Self::select),
            (5, Self::part_of_value),
            (3, Self::step),
            (2, Self::assignment_value),
            (2, Self::cells),
        ];
        for _ in 0..if depth == 0 { 0 } else { 2 } {
            if let Some(value) = self.random.weighted(&forms)(self, ty, depth - 1) {
                return value;
            }
        }
        self.leaf(ty)
    }

    fn leaf(&mut self, ty: Ty) -> Expr {
        if let Some(read) = self.random.chance(90).then(|| self.read(ty, 0)).flatten() {
            return read;
        }
        let large = self.types().components(ty) > 12;
        if !large && (ty.is_scalar() || self.random.chance(60)) {
            return self.constant(ty);
        }
        self.spend(6 * self.types().components(ty));
        Op::Fill.of(ty, [self.leaf(UINT)])
    }

    pub(super) fn condition(&mut self, depth: u32) -> Expr {
        match self.random.chance(75).then(|| self.boolean(BOOL, depth - 1)).flatten() {
            Some(condition) => condition,
            None => self.bit_test(depth - 1),
        }
    }

    /// A test that goes each way about as often, and often changes as a loop goes round.
    pub(super) fn bit_test(&mut self, depth: u32) -> Expr {
        let mut tested = self.value(UINT, depth);
        if matches!(tested.op, Op::Literal(_)) {
            tested = self.read(UINT, 0).unwrap_or(tested);
        }
        if let Some(counter) = self.root(|_, root| root.below.is_some()) {
            tested = tested.infix("+", counter.place.convert(UINT));
        }
        let bit = tested.infix("&", Expr::number(Uint, self.random.pick(&[1, 1, 2])));
        Op::Compare(self.random.pick(&["==", "!="])).of(BOOL, [bit, Expr::number(Uint, 0)])
    }

    fn evaluation(&mut self) -> Evaluation {
        if self.random.chance(25) { Evaluation::Eager } else { Evaluation::Either }
    }

    /// An operand that only one of the languages always evaluates.
    fn arm(&mut self, evaluation: Evaluation, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if evaluation == Evaluation::Either { self.quietly(build) } else { build(self) }
    }

    fn boolean(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        Some(match self.random.below(if ty == BOOL { 10 } else { 5 }) {
            0 => Op::Prefix("!").of(ty, [self.value(ty, depth)]),
            1..5 => {
                let operand = ty.of(self.random.pick(&[Int, Uint, Float]));
                let operands = [self.value(operand, depth), self.value(operand, 0)];
                let operators = ["<", "<=", ">", ">=", "<", ">", "==", "!="];
                Op::Compare(self.random.pick(&operators)).of(ty, operands)
            }
            5 | 6 => {
                let (evaluation, left) = (self.evaluation(), self.condition(depth.max(1)));
                let right = self.arm(evaluation, |this| this.bit_test(depth));
                Op::Logic(self.random.pick(&["&&", "||"]), evaluation).of(ty, [left, right])
            }
            7 => {
                let name = self.random.pick(&["any", "all"]);
                let lanes = Ty::Vector(Bool, self.random.between(2, 3));
                Op::BuiltIn(name, name).of(ty, [self.boolean(lanes, depth)?])
            }
            _ => self.bit_test(depth),
        })
    }

    fn integer(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        Some(match self.random.below(16) {
            0 => {
                Op::Prefix(if ty == ty.of(Int) { "-" } else { "~" }).of(ty, [self.value(ty, depth)])
            }
            1 => {
                let name = self.random.pick(&["min", "max"]);
                Op::BuiltIn(name, name).of(ty, [self.value(ty, depth), self.value(ty, depth)])
            }
            2 | 3 => self.wide(ty.of(Float), depth).convert(ty.of(Int)).convert(ty),
            4 if ty == INT => {
                let root = self.root(|this, root| {
                    root.place.args.is_empty()
                        && !matches!(root.place.ty, Ty::Struct(_))
                        && this.types().count(root.place.ty) > 0
                })?;
                Op::Length.of(INT, [root.place])
            }
            _ => {
                let operand = if self.random.chance(25) { self.types().part(ty, 0) } else { ty };
                let left = self.value(ty, depth);
                let literal = self.random.chance(25);
                let right =
                    if literal { self.constant(operand) } else { self.value(operand, depth) };
                left.infix(self.random.pick(&INTEGER_OPERATORS), right)
            }
        })
    }

    pub(super) fn construct(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let (count, mut parts) = (self.types().count(ty), Vec::new());
        if count == 0 || count > 8 {
            return None;
        }
        let depth = if count > 2 { depth.saturating_sub(1) } else { depth };
        match ty.scalar() {
            Some(scalar) if !ty.is_matrix() || self.random.chance(30) => {
                let all = self.types().components(ty);
                let mut left = all;
                while left > 0 {
                    let lanes = self.random.between(1 + all / 6, 4).min(left).min(all - 1);
                    let source = self.source_scalar(scalar);
                    parts.push(self.value(Ty::Vector(source, lanes), depth));
                    left -= lanes;
                }
            }
            _ => parts.extend((0..count).map(|at| self.value(self.types().part(ty, at), depth))),
        }
        Some(Op::Construct.of(ty, parts))
    }

    /// Mostly the same scalar, and otherwise one that converts to it safely.
    fn source_scalar(&mut self, to: Scalar) -> Scalar {
        let from = self.scalar();
        if self.random.chance(40) && converts(from, to) { from } else { to }
    }

    fn flatten(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let wanted = self.types().scalars(ty);
        if self.random.chance(15) {
            let ints = wanted.iter().all(|&scalar| converts(Int, scalar));
            return Some(Op::Flatten.of(ty, [self.value(if ints { INT } else { BOOL }, depth)]));
        }
        let (mut left, mut pieces) = (&wanted[..], Vec::new());
        while let Some(&first) = left.first().filter(|_| pieces.len() < 6) {
            let types = &self.program.types;
            let fitting = self.palette.iter().copied().filter(|&piece| {
                // Only a cast, which has one operand, may drop components.
                let cast = pieces.is_empty() && piece.is_aggregate();
                piece != ty
                    && (cast || types.components(piece) as usize <= left.len())
                    && types.scalars(piece).iter().zip(left).all(|(&from, &to)| converts(from, to))
            });
            let run = left.iter().take(4).take_while(|&&scalar| scalar == first).count();
            let piece = self.random.among(fitting).unwrap_or(Ty::Vector(first, run as u32));
            left = left.get(types.components(piece) as usize..).unwrap_or_default();
            pieces.push(piece);
        }
        left.is_empty().then(|| {
            Op::Flatten.of(ty, pieces.iter().map(|&piece| self.value(piece, 0)).collect::<Vec<_>>())
        })
    }

    fn conversion(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let convert = Op::Convert { implicit: self.random.chance(65) };
        let (op, from) = match ty {
            Ty::Vector(Float, lanes) if self.random.chance(40) => {
                let from = Ty::Vector(self.random.pick(&[Int, Uint]), lanes);
                let mask = Expr::number(from.scalar()?, 15);
                return Some(convert.of(ty, [self.value(from, depth).infix("&", mask)]));
            }
            Ty::Vector(Float, 4) if self.random.chance(15) => (Op::Construct, Ty::Matrix(2, 2)),
            Ty::Vector(scalar, lanes) => {
                let wider = self.random.between(lanes, 4);
                let lanes = self.random.pick(&[1, lanes, wider]);
                (convert, Ty::Vector(self.source_scalar(scalar), lanes))
            }
            Ty::Matrix(..) if self.random.chance(35) => (Op::Resize, FLOAT),
            Ty::Matrix(columns, rows) => match self.matrix_type() {
                Ty::Matrix(c, r) if c >= columns && r >= rows => (convert, Ty::Matrix(c, r)),
                other => (Op::Resize, other),
            },
            _ => return None,
        };
        (from != ty).then(|| op.of(ty, [self.value(from, depth)]))
    }

    /// glslang emits invalid SPIR-V for `?:` on arrays of vectors, and on a buffer's structs and
    /// arrays, whose types have a layout.
    pub(super) fn is_selectable(&self, choice: &Expr) -> bool {
        let (Op::Select(_), ty) = (choice.op, choice.ty) else { return true };
        let has_vectors = self.types().innermost(ty).lanes() > 1;
        let is_plain = |arm: &Expr| {
            !arm.root().is_some_and(|variable| self.in_buffer(variable)) && self.is_selectable(arm)
        };
        !(self.exact && ty.is_aggregate()) || !has_vectors && choice.args[1..].iter().all(is_plain)
    }

    fn select(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let vector = matches!(ty, Ty::Vector(..));
        let evaluation = if vector { self.evaluation() } else { Evaluation::Either };
        let by_lane = evaluation == Evaluation::Eager && !ty.is_scalar();
        let test = if by_lane { self.boolean(ty.of(Bool), depth)? } else { self.condition(1) };
        let [yes, no] = [(); 2].map(|()| self.arm(evaluation, |this| this.value(ty, depth)));
        Some(Op::Select(evaluation).of(ty, [test, yes, no])).filter(|made| self.is_selectable(made))
    }

    /// Short circuits whose operands have effects. It must be a statement's whole expression.
    pub(super) fn lazy(&mut self, ty: Ty, depth: u32) -> Expr {
        self.sequence_point();
        if depth == 0 {
            let effect = match self.random.below(3) {
                0 => self.call_for(ty, 1),
                1 => self.assignment_value(ty, 1),
                _ => None,
            };
            return effect.unwrap_or_else(|| match self.step(UINT, 0) {
                Some(step) if ty == BOOL => step.infix("&", Expr::number(Uint, 1)).convert(BOOL),
                Some(step) if ty.is_integer() => step.convert(ty),
                _ => self.value(ty, 2),
            });
        }
        let operand = |this: &mut Self, ty| {
            let depth = this.random.below(depth);
            this.lazy(ty, depth)
        };
        let first = operand(self, BOOL);
        if ty == BOOL && self.random.chance(80) {
            let logic = Op::Logic(self.random.pick(&["&&", "||"]), Evaluation::Lazy);
            return logic.of(ty, [first, operand(self, ty)]);
        }
        Op::Select(Evaluation::Lazy).of(ty, [first, operand(self, ty), operand(self, ty)])
    }

    /// A part of a value that is in no variable.
    fn part_of_value(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let whole = self.part_type(24);
        let whole = match ty {
            _ if whole != ty && self.types().reaches(whole, ty) => whole,
            Ty::Vector(scalar, 1..4) => Ty::Vector(scalar, 4),
            _ => return None,
        };
        let base = self.value(whole, depth.max(1));
        Some(self.descend(base, ty, Indices::Depth(depth), false))
    }

    fn cells(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let matrix = self.palette[1];
        let cells = Op::Cells(self.random.distinct(self.types().components(matrix)));
        matches!(ty, Ty::Vector(Float, 2..)).then(|| cells.of(ty, [self.value(matrix, depth)]))
    }

    pub(super) fn step(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        if self.quiet || ty.scalar()? == Bool {
            return None;
        }
        self.drift(u32::from(!ty.is_integer()))?;
        let place = self.target(Some(ty), Indices::Depth(depth), self.effects)?;
        self.note_write(&place);
        let (operator, prefix) = (self.random.pick(&["++", "++", "--"]), self.random.chance(40));
        Some(Op::Step { operator, prefix }.of(ty, [place]))
    }

    fn assignment_value(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        if self.quiet || ty.is_aggregate() {
            return None;
        }
        let place = self.target(Some(ty), Indices::Depth(depth), self.effects)?;
        Some(self.store(place, depth))
    }

    /// A plain or compound assignment to a place.
    pub(super) fn store(&mut self, place: Expr, depth: u32) -> Expr {
        let ty = place.ty;
        let (operator, value) = match ty.scalar() {
            Some(Int | Uint) if self.random.chance(55) => {
                // A signed place may be negative, and then cannot be divided.
                let count = INTEGER_OPERATORS.len() - if ty == ty.of(Int) { 2 } else { 0 };
                (self.random.pick(&INTEGER_OPERATORS[..count]), self.value(ty, depth))
            }
            Some(Float) if self.random.chance(30) && self.drift(31).is_some() => {
                if self.random.chance(30) {
                    ("-", Expr::number(Float, self.random.between(1, 9) as i32))
                } else {
                    ("+", Op::Wrap.of(ty, [self.wide(ty, depth.saturating_sub(1))]))
                }
            }
            _ => ("", self.value(ty, depth)),
        };
        self.note_write(&place);
        Op::Assign(operator).of(ty, [place, value])
    }

    fn call_for(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let Program { functions, types, .. } = &self.program;
        let fitting = (0..functions.len()).filter(|&id| types.reaches(functions[id].result, ty));
        let function = self.random.among(fitting)?;
        let call = self.call(function, depth)?;
        Some(self.descend(call, ty, Indices::Depth(0), false))
    }

    /// Arguments may alias one another and the callee's globals, since they are copied. No two
    /// that are copied back overlap, because the order of those copies is open. HLSL does not copy
    /// what other invocations share, so the callee leaves that alone.
    pub(super) fn call(&mut self, function: usize, depth: u32) -> Option<Expr> {
        let (summary, others) = (self.summaries[function], self.effects);
        let Function { parameters, result, .. } = &self.program.functions[function];
        let (parameters, result) = (parameters.clone(), *result);
        let writes = summary.effects.writes != 0 || parameters.iter().any(|p| p.0 != Passing::In);
        if self.quiet && writes
            || summary.discards && !self.context.discards
            || !summary.effects.commutes_with(others)
            || !self.affords(summary.steps / 2)
        {
            return None;
        }
        self.drift(summary.drift)?;
        let (mut arguments, mut taken, focus) = (Vec::new(), others, self.focus);
        for &(passing, parameter) in &parameters {
            let ty = self.program.variables[parameter].ty;
            let argument = if passing == Passing::In {
                Some(self.value(ty, depth))
            } else {
                let converts =
                    passing == Passing::Out && ty == ty.of(Int) && self.random.chance(50);
                let ty = if converts { ty.of(Uint) } else { ty };
                // glslang evaluates the indices of a converted argument after the call, not before.
                let late = converts && self.exact;
                let indices = if late { Indices::Constant } else { Indices::Depth(depth) };
                let place = self.target(Some(ty), indices, taken);
                let root = place.as_ref().and_then(Expr::root);
                let is_shared = |&root: &usize| {
                    self.in_buffer(root) || self.program.variables[root].home == Home::Shared
                };
                let touched = summary.effects.reads | summary.effects.writes;
                taken.writes |= root.map_or(0, Effects::bit);
                place.filter(|_| {
                    root.filter(is_shared).is_none_or(|root| touched & Effects::bit(root) == 0)
                })
            };
            if self.random.chance(50) {
                self.focus = argument.as_ref().and_then(Expr::root);
            }
            arguments.push(argument);
        }
        self.focus = focus;
        let arguments: Vec<_> = arguments.into_iter().collect::<Option<_>>()?;
        self.note(taken);
        self.note(summary.effects);
        self.spend(summary.steps);
        self.summary.discards |= summary.discards;
        Some(Op::Call(function).of(result, arguments))
    }
}

/// Whether a conversion is defined for all tame values, and gives a tame one.
fn converts(from: Scalar, to: Scalar) -> bool {
    !matches!((from, to), (Int | Uint, Float) | (Float, Uint))
}
