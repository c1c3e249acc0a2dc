//! The primitive operations and conversions, on numbers that depend on the inputs.

use super::*;

/// With more combinations of known operands than this, they are not tried one by one.
const MOST_COMBINATIONS: usize = 256;

fn float(scalar: Scalar, number: f64) -> u64 {
    Literal::double(number).convert(scalar).map_or(0, Literal::cell)
}

impl Store {
    /// Computes with known bits, for each choice of them.
    fn by_cases(&mut self, operands: &[Term], compute: impl Fn(&[Cell]) -> Cell) -> Option<Number> {
        let all: List<_> =
            operands.iter().map(|&term| self.alternatives(term)).collect::<Option<_>>()?;
        if all.iter().map(|cases| cases.len()).product::<usize>() > MOST_COMBINATIONS {
            return None;
        }
        let mut cases = vec![(ALWAYS, List::new())];
        for operand in all {
            let longer = cases.iter().flat_map(|case| operand.iter().map(move |own| (case, own)));
            cases = longer
                .map(|((guard, cells), &(own, bits))| {
                    (
                        self.and(*guard, own),
                        cells.iter().copied().chain([Cell::Known(bits)]).collect(),
                    )
                })
                .filter(|case| case.0 != NEVER)
                .collect();
        }
        let (mut defined, mut options) = (ALWAYS, Vec::new());
        for (guard, cells) in cases {
            let bits = compute(&cells).bits();
            defined = self.but_not(defined, if bits.is_none() { guard } else { NEVER });
            options.push((guard, self.constant(bits.unwrap_or(0))));
        }
        Some(Number { defined, term: self.choice(options) })
    }

    fn where_defined(&mut self, result: Number, operands: &[Number]) -> Number {
        Number {
            defined: operands
                .iter()
                .fold(result.defined, |all, operand| self.and(all, operand.defined)),
            ..result
        }
    }

    pub fn primitive(&mut self, op: Op, scalar: Scalar, operands: &[Number]) -> Number {
        let mut terms: List<_> = operands.iter().map(|operand| operand.term).collect();
        if scalar == Scalar::Bool {
            terms
                .iter_mut()
                .for_each(|term| *term = self.converted(Scalar::U32, scalar, (*term).into()).term);
        }
        let result = self.by_cases(&terms, |cells| Cells.primitive(op, scalar, cells));
        let result = result.unwrap_or_else(|| Number {
            defined: self.domain(op, scalar, &terms),
            term: self.apply(op, scalar, &terms),
        });
        self.where_defined(result, operands)
    }

    pub fn converted(&mut self, from: Scalar, to: Scalar, number: Number) -> Number {
        let (term, zero) = (number.term, self.constant(0u32));
        let result = match self.by_cases(&[term], |cells| Cells.converted(from, to, cells[0])) {
            Some(result) => result,
            None if to == Scalar::Bool => self.apply(Op::Ne, from, &[term, zero]).into(),
            None if from == Scalar::Bool => {
                let truth = self.converted(Scalar::U32, from, term.into());
                self.converted(from, to, truth)
            }
            None if from.is_integer() && to.is_integer() && from.bits() == to.bits() => term.into(),
            None => Number {
                defined: if from.is_float() && to.is_integer() {
                    self.atom(Node::Fits(from, to, term))
                } else {
                    ALWAYS
                },
                term: self.add(Node::Convert(from, to, term)),
            },
        };
        self.where_defined(result, &[number])
    }

    /// Where a comparison holds.
    pub fn compare(&mut self, op: Op, scalar: Scalar, left: Term, right: Term) -> Guard {
        if let Some(truth) =
            self.by_cases(&[left, right], |cells| Cells.primitive(op, scalar, cells))
        {
            return self.holds(truth.term);
        }
        let opposite = |this: &mut Self, op, left, right| {
            let guard = this.compare(op, scalar, left, right);
            this.not(guard)
        };
        match op {
            Op::Ne => opposite(self, Op::Eq, left, right),
            Op::Gt => self.compare(Op::Lt, scalar, right, left),
            Op::Ge => self.compare(Op::Le, scalar, right, left),
            Op::Eq if scalar.is_float() => {
                self.atom(Node::Apply(op, scalar, [left.min(right), left.max(right)][..].into()))
            }
            Op::Eq => self.equal(left, right),
            Op::Le if !scalar.is_float() => opposite(self, Op::Lt, right, left),
            Op::Lt
                if left == right
                    || (scalar.kind() == ScalarKind::Unsigned && self.known(right) == Some(0)) =>
            {
                NEVER
            }
            _ => self.atom(Node::Apply(op, scalar, [left, right][..].into())),
        }
    }

    /// Where an operation is defined.
    fn domain(&mut self, op: Op, scalar: Scalar, operands: &[Term]) -> Guard {
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let mut is = |op, scalar, term, bits: u64| {
            let constant = self.constant(bits);
            self.compare(op, scalar, term, constant)
        };
        match op {
            Op::Div | Op::Rem if scalar.kind() == ScalarKind::Unsigned => {
                is(Op::Ne, scalar, right, 0)
            }
            Op::Div | Op::Rem if scalar.is_integer() => {
                let [is_not_zero, is_least, is_minus_one] = [
                    is(Op::Ne, scalar, right, 0),
                    is(Op::Eq, scalar, left, 1 << (scalar.bits() - 1)),
                    is(Op::Eq, scalar, right, u64::MAX >> (64 - scalar.bits())),
                ];
                let overflows = self.and(is_least, is_minus_one);
                self.but_not(is_not_zero, overflows)
            }
            Op::Shl | Op::Shr => {
                let (limit, count) = (
                    self.constant(scalar.bits()),
                    if self.bits(right) > 32 { Scalar::U64 } else { Scalar::U32 },
                );
                self.compare(Op::Lt, count, right, limit)
            }
            Op::Ldexp => {
                is(Op::Le, Scalar::I32, right, [16, 128, 1024][scalar.bits() as usize / 32])
            }
            Op::Significand | Op::Exponent => {
                let (size, infinity) = (
                    self.apply(Op::Abs, scalar, &[left]),
                    self.constant(float(scalar, f64::INFINITY)),
                );
                self.compare(Op::Lt, scalar, size, infinity)
            }
            Op::Min | Op::Max if scalar.is_float() => {
                let [left, right] =
                    [left, right].map(|term| self.compare(Op::Eq, scalar, term, term));
                self.and(left, right)
            }
            _ => ALWAYS,
        }
    }

    fn apply(&mut self, op: Op, scalar: Scalar, operands: &[Term]) -> Term {
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let simpler = match op {
            _ if let Some(known) =
                self.by_cases(operands, |cells| Cells.primitive(op, scalar, cells)) =>
            {
                Some(known.term)
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => {
                let guard = self.compare(op, scalar, left, right);
                Some(self.truth(guard))
            }
            _ if scalar.is_float() => self
                .knows_identities
                .then(|| self.float_identity(op, scalar, left, right))
                .flatten(),
            _ if scalar.bits() == 32 => self.word_identity(op, left, right),
            _ => None,
        };
        simpler.unwrap_or_else(|| {
            let ignores_sign = scalar == Scalar::I32
                && matches!(
                    op,
                    Op::Mul
                        | Op::Not
                        | Op::And
                        | Op::Or
                        | Op::Xor
                        | Op::Shl
                        | Op::BitCount
                        | Op::BitReverse
                        | Op::FindLsb
                );
            let mut operands = List::from_slice(operands);
            if matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Fma) {
                operands[..2].sort();
            }
            self.add(Node::Apply(op, if ignores_sign { Scalar::U32 } else { scalar }, operands))
        })
    }

    fn word_identity(&mut self, op: Op, left: Term, right: Term) -> Option<Term> {
        let [first, second] = [left, right].map(|term| self.known(term).map(|bits| bits as u32));
        Some(match (op, first, second) {
            (Op::Add, ..) => self.sum([(left, 1), (right, 1)]),
            (Op::Sub, ..) => self.sum([(left, 1), (right, u32::MAX)]),
            (Op::Neg, ..) => self.sum([(left, u32::MAX)]),
            (Op::Mul, _, Some(factor)) => self.sum([(left, factor)]),
            (Op::Mul, Some(factor), _) => self.sum([(right, factor)]),
            (Op::Mul, ..) => {
                let [(left, first), (right, second)] =
                    [left, right].map(|term| match self.linear(term) {
                        (0, multiples) if multiples.len() == 1 => multiples[0],
                        _ => (term, 1),
                    });
                let product = self.add(Node::Apply(
                    op,
                    Scalar::U32,
                    [left.min(right), left.max(right)][..].into(),
                ));
                self.sum([(product, first.wrapping_mul(second))])
            }
            (Op::Shl, _, Some(count @ ..32)) => self.sum([(left, 1 << count)]),
            (Op::Shr | Op::Or | Op::Xor, _, Some(0))
            | (Op::Div, _, Some(1))
            | (Op::And, Some(0), _) => left,
            (Op::Or | Op::Xor, Some(0), _) | (Op::And, _, Some(0)) => right,
            (Op::And | Op::Or | Op::Min | Op::Max, ..) if left == right => left,
            _ => return None,
        })
    }

    /// The operand of a term that applies `op`.
    fn under(&self, op: Op, scalar: Scalar, term: Term) -> Option<Term> {
        if let Node::Apply(own, of, ref operands) = *self.node(term)
            && (own, of) == (op, scalar)
        {
            Some(operands[0])
        } else {
            None
        }
    }

    /// These hold bit for bit, but for which NaN comes out.
    fn float_identity(&mut self, op: Op, scalar: Scalar, left: Term, right: Term) -> Option<Term> {
        let is = |term, number| self.known(term) == Some(float(scalar, number));
        let positive = |this: &mut Self, term| {
            this.under(Op::Neg, scalar, term).or(this
                .known(term)
                .filter(|&bits| bits == float(scalar, -1.0))
                .map(|_| this.constant(float(scalar, 1.0))))
        };
        Some(match op {
            Op::Mul | Op::Div if is(right, 1.0) => left,
            Op::Mul if is(left, 1.0) => right,
            Op::Add if is(right, -0.0) => left,
            Op::Add if is(left, -0.0) => right,
            Op::Min | Op::Max | Op::NMin | Op::NMax if left == right => left,
            Op::Abs | Op::Saturate | Op::Floor if self.under(op, scalar, left).is_some() => left,
            Op::Neg => self.under(op, scalar, left)?,
            Op::Abs => {
                self.under(Op::Neg, scalar, left).map(|inner| self.apply(op, scalar, &[inner]))?
            }
            Op::Sub => {
                let opposite = self.apply(Op::Neg, scalar, &[right]);
                self.apply(Op::Add, scalar, &[left, opposite])
            }
            Op::Mul => {
                let operands = positive(self, left)
                    .map(|left| [left, right])
                    .or_else(|| Some([left, positive(self, right)?]))?;
                let product = self.apply(op, scalar, &operands);
                self.apply(Op::Neg, scalar, &[product])
            }
            _ => return None,
        })
    }
}
