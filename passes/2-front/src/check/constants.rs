//! Constant expressions. Each is written as ordinary IR, which the interpreter then runs.

use crate::internal::*;
use nanopass::Id;

/// The constants of a unit.
#[derive(Default)]
pub struct Constants {
    /// The bits of their components, one after another.
    cells: Vec<u64>,
    /// The variables of the arrays that are indexed at run time.
    homes: FxHashMap<(usize, Type), Var>,
    /// The variables that are set before all else runs, each to a constant or to zero.
    presets: Vec<(Var, Option<Term>)>,
    /// The variables that hold expressions of specialisation constants.
    pub specialized: FxHashSet<Var>,
    /// The static members that have been defined outside their structs.
    pub defined: FxHashSet<DeclarationId>,
    /// How many expressions so far have a known value, and yet are no constants in the language.
    pub spoilers: u32,
    /// Whether a length is being checked, where fewer expressions are constants.
    pub is_in_length: bool,
}

impl Checker<'_> {
    /// The term that `check` gives, as a constant if it is one.
    pub fn folded(&mut self, check: impl FnOnce(&mut Self) -> Checked<Term>) -> Checked<Term> {
        let (block, term) = self.block(check);
        Ok(self.fold_or_splice(block, term?))
    }

    /// The term that `block` computes: a constant, or else as it is, after the block's code.
    pub fn fold_or_splice(&mut self, block: Block, term: Term) -> Term {
        self.fold(block, term).unwrap_or_else(|| {
            self.b.unnest(block);
            term
        })
    }

    /// The constant that `block` computes. What the languages leave undefined, as `1 / 0`, is zero.
    pub fn fold(&mut self, block: Block, term: Term) -> Option<Term> {
        let value = match term.held {
            Held::Constant(_) if self.b.block(block).insts.is_empty() => return Some(term),
            _ if !self.types.facts(term.ty).is_flat() => return None,
            Held::Value(value) => value,
            Held::Constant(start) => {
                let (inner, value) = self.block(|this| this.write_constant(term.ty, start));
                self.b.at_end(block, |b| drop(b.unnest(inner)));
                value
            }
            _ => return None,
        };
        self.yielding(block, |_| Ok(value)).ok().filter(|_| self.b.error().is_none())?;
        let results = nanopass::interpret::constant(self.b.program(), block)?;
        let start = self.constants.cells.len();
        self.constants
            .cells
            .extend(results.first()?.iter().map(|cell: Option<u64>| cell.unwrap_or(0)));
        Some(Term { held: Held::Constant(start), ..term })
    }

    /// The bits of each component of a term, if it is a constant.
    pub fn cells(&self, term: Term) -> Option<&[u64]> {
        let Held::Constant(start) = term.held else { return None };
        Some(&self.constants.cells[start..][..self.types.facts(term.ty).components as usize])
    }

    /// A term's value, if it is known to be a scalar constant.
    pub fn literal(&self, term: Term) -> Option<Literal> {
        match term.held {
            Held::Value(value) => self.b.literal(value),
            _ => Some(Literal::from_cell(term.ty.scalar()?, *self.cells(term)?.first()?)),
        }
    }

    /// Writes the IR for the constant of type `ty` whose components begin at `start`.
    pub fn write_constant(&mut self, ty: Type, start: usize) -> Value {
        if let Some(scalar) = ty.scalar() {
            return self.b.constant(Literal::from_cell(scalar, self.constants.cells[start]));
        }
        if self.b.error().is_some() {
            return self.b.expected("no error");
        }
        let (mut parts, mut at) = (Values::new(), start);
        for part in self.part_types(ty) {
            parts.push(self.write_constant(part, at));
            at += self.types.facts(part).components as usize;
        }
        self.assemble(ty, parts)
    }

    /// Writes the IR for a value of type `ty` whose components are the next of `specs`.
    pub fn write_specialized(
        &mut self,
        ty: Type,
        specs: &mut dyn Iterator<Item = &Arc<Spec>>,
    ) -> Value {
        if ty.scalar().is_none() {
            let parts = self
                .part_types(ty)
                .into_iter()
                .map(|part| self.write_specialized(part, specs))
                .collect();
            return self.assemble(ty, parts);
        }
        match specs.next() {
            Some(spec) if let Spec::Literal(literal) = **spec => self.b.constant(literal),
            Some(spec) => self.b.emit(Specialized { spec: spec.clone() }),
            None => self.b.expected("another component"),
        }
    }

    /// The one variable that holds a constant array.
    pub fn home(&mut self, array: Term, start: usize) -> Term {
        let variable = self.constants.homes.get(&(start, array.ty)).copied().unwrap_or_else(|| {
            let ty = self.lower(array.ty);
            let variable = self.b.declare("table", Private { ty });
            self.constants.homes.insert((start, array.ty), variable);
            self.preset(variable, Some(array));
            variable
        });
        Term::place(array.ty, variable, Storage::Constant, array.span)
    }

    /// Sets a global to a constant, or to zero, before all else runs.
    pub fn preset(&mut self, variable: Var, constant: Option<Term>) {
        self.constants.presets.push((variable, constant));
    }

    pub(super) fn write_presets(&mut self) {
        let presets = std::mem::take(&mut self.constants.presets);
        let (block, _) = self.block(|this| {
            this.all(presets, |this, (variable, constant)| {
                let value = match constant {
                    Some(constant) => this.read(constant)?,
                    None => {
                        let (zero, ty) = (this.b.constant(0), this.b.type_at(variable));
                        this.b.coerce(ty, zero)
                    }
                };
                this.b.store(variable, value);
                Ok(())
            })
        });
        let start = self.b.current();
        self.b.at_start(start, |b| drop(b.unnest(block)));
    }

    /// Whether a block depends on nothing but constants and specialisation constants.
    pub fn is_specialized(&self, block: Block) -> bool {
        let (program, mut closed) = (self.b.program(), true);
        program.walk(block, &mut |inst| {
            program.op(inst).visit(&mut |id| {
                closed &= match id {
                    Id::Place(place) => program
                        .root(place)
                        .is_some_and(|root| self.constants.specialized.contains(&root)),
                    id => !matches!(id, Id::Func(_) | Id::Var(_)),
                }
            });
        });
        closed
    }

    /// An integer that is constant, or made of specialisation constants. `what` names its use.
    pub fn symbolic_integer(&mut self, expr: ExprId, what: &str) -> Checked<Spec> {
        let spoilers = self.constants.spoilers;
        let (block, term) = self.block(|this| {
            let term = this.expression(expr)?;
            let scalar = this.integer_scalar(term, what)?;
            Ok(Term::value(scalar, this.convert(term, scalar.into())?, term.span))
        });
        let term = term?;
        let constant = self.fold(block, term).and_then(|constant| self.literal(constant));
        let spec = match constant {
            Some(literal) => Some(Spec::Literal(literal)),
            None => {
                let value = self.read(term)?;
                Spec::of(self.b.program(), value).filter(|_| self.is_specialized(block))
            }
        };
        match spec {
            Some(spec) if spoilers == self.constants.spoilers => Ok(spec),
            None if spoilers == self.constants.spoilers && self.is_specialized(block) => fail!(
                self,
                term.span,
                "{what} must be a constant, or an expression of specialisation constants that has no floats or calls: the limit is {} terms",
                Spec::NODE_LIMIT
            ),
            _ => fail!(self, term.span, "{what} must be a constant"),
        }
    }

    /// An integer constant.
    pub fn constant_integer(&mut self, expr: ExprId, what: &str) -> Checked<Literal> {
        match self.symbolic_integer(expr, what)? {
            Spec::Literal(literal) => Ok(literal),
            _ => fail!(
                self,
                self.unit[expr].span,
                "{what} cannot depend on a specialisation constant"
            ),
        }
    }

    /// An integer constant that is not negative.
    pub fn natural(&mut self, expr: ExprId, what: &str) -> Checked<u32> {
        let literal = self.constant_integer(expr, what)?;
        require!(
            self,
            !matches!(literal, Literal::I32(..0)),
            self.unit[expr].span,
            "{what} cannot be negative"
        );
        Ok(literal.bits())
    }

    /// A count of at least one, which may depend on specialisation constants.
    pub fn length(&mut self, expr: ExprId, what: &str) -> Checked<Length> {
        let outer = std::mem::replace(&mut self.constants.is_in_length, true);
        let spec = self.symbolic_integer(expr, what);
        self.constants.is_in_length = outer;
        let spec = spec?;
        let is_positive = matches!(spec.default(), Some(Literal::I32(1..) | Literal::U32(1..)));
        // The defaults of the constants in an expression need not make sense together.
        if let (false, Spec::Math(..) | Spec::Select(_) | Spec::Cast(..)) = (is_positive, &spec) {
            let [zero, one] =
                [0, 1].map(|number| Spec::Literal(Literal::new(spec.scalar(), number)));
            return Ok(Length::Specialized(Arc::new(Spec::Select(vec![
                Spec::Math(Op::Gt, vec![spec.clone(), zero]),
                spec,
                one,
            ]))));
        }
        require!(self, is_positive, self.unit[expr].span, "{what} must be greater than zero");
        Ok(match spec {
            Spec::Literal(literal) => Length::Fixed(literal.bits()),
            spec => Length::Specialized(Arc::new(spec)),
        })
    }

    pub fn math(&mut self, op: Op, operands: &[Value]) -> Value {
        let result = folding_math(&mut self.b, op, operands);
        self.glsl.precisions.note_folded(operands, result);
        result
    }
}

/// Applies `op`, or computes the result now if the operands are scalar constants.
pub fn folding_math(b: &mut Writer, op: Op, operands: &[Value]) -> Value {
    let literals: Option<List<_>> = operands.iter().map(|&operand| b.literal(operand)).collect();
    match literals.and_then(|literals| op.fold(&literals)) {
        Some(literal) => b.constant(literal),
        None if b.matrix_of(operands[0]).is_some() => {
            b.emit(PerColumn { op, operands: operands.into() })
        }
        None => b.math(op, operands),
    }
}
