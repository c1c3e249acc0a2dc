//! The primitive operations in SMT-LIB. A float is held as its bits. What has no row is an unknown function.

use super::*;

/// The least detail at which the solver is told what a node means.
pub fn detail(store: &Store, node: &Node) -> Detail {
    match *node {
        Node::Apply(Op::Neg | Op::Abs, ..) => Detail::Linear,
        Node::Apply(_, scalar, _) | Node::Fits(scalar, ..) if scalar.is_float() => Detail::Floats,
        Node::Convert(from, to, _) if from.is_float() || to.is_float() => Detail::Floats,
        Node::Apply(Op::Mul | Op::MulHigh | Op::Div | Op::Rem, _, ref operands)
            if store.known(operands[1]).is_none_or(|bits| !bits.is_power_of_two()) =>
        {
            Detail::Integers
        }
        _ => Detail::Linear,
    }
}

fn format_of(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Bf16 {
        "8 8"
    } else {
        ["5 11", "8 24", "11 53"][scalar.bits() as usize / 32]
    }
}

fn float(scalar: Scalar, bits: &str) -> String {
    format!("((_ to_fp {}) {bits})", format_of(scalar))
}

fn float_bits(scalar: Scalar, number: f64) -> String {
    constant(Literal::double(number).convert(scalar).map_or(0, Literal::cell), scalar.bits())
}

impl Script<'_> {
    /// The value of a node that is called `own`.
    pub(super) fn operation(&mut self, node: &Node, own: &str, bits: u32) -> String {
        let (what, operands): (_, Vec<_>) = match *node {
            Node::Apply(op, scalar, ref terms) => {
                let widths = op
                    .signature()
                    .operands
                    .iter()
                    .map(|operand| operand.given(scalar.times(1)).scalar.bits());
                (format!("{op:?} {scalar:?}"), terms.iter().copied().zip(widths).collect())
            }
            Node::Convert(from, to, term) | Node::Fits(from, to, term) => {
                (format!("{from:?} to {to:?}"), vec![(term, from.bits())])
            }
            _ => Default::default(),
        };
        let sized: Vec<_> = operands.iter().map(|&(term, bits)| self.sized(term, bits)).collect();
        let exact = match *node {
            _ if detail(self.store, node) > self.detail => None,
            Node::Apply(op, scalar, _) if scalar.is_float() => {
                let floats =
                    Vec::from_iter(operands.iter().map(|&(term, _)| self.float(scalar, term)));
                self.of_floats(op, scalar, &sized, &floats, own)
            }
            Node::Apply(op, scalar, _) => {
                of_integers(op, scalar, &sized[0], &sized[sized.len() - 1])
            }
            Node::Convert(from, to, _) => Some(self.conversion(from, to, &sized[0], own)),
            Node::Fits(from, to, _) => {
                let (whole, end) = (
                    format!("(fp.roundToIntegral RTZ {})", float(from, &sized[0])),
                    2f64.powi(to.bits() as i32),
                );
                let [low, high] = if to.kind() == ScalarKind::Signed {
                    [-end / 2.0, end / 2.0]
                } else {
                    [0.0, end]
                }
                .map(|number| float(from, &float_bits(from, number)));
                Some(format!(
                    "(and (fp.leq {low} {whole}) (fp.lt {whole} {high}) (not (fp.isInfinite {whole})))"
                ))
            }
            _ => None,
        };
        exact.unwrap_or_else(|| {
            if let Node::Apply(Op::Add | Op::Mul | Op::Eq | Op::Fma, ..) = node {
                let mut swapped = operands.clone();
                swapped.swap(0, 1);
                let same = self.unknown(&what, &swapped, bits);
                let _ = writeln!(self.text, "(assert (= {own} {same}))");
            }
            self.unknown(&what, &operands, bits)
        })
    }

    /// A term as a float. A solver sees through a negation sooner as that than as a change of one bit.
    fn float(&self, scalar: Scalar, term: Term) -> String {
        match *self.store.node(term) {
            Node::Apply(Op::Neg, own, ref operand) if own == scalar => {
                format!("(fp.neg {})", float(scalar, &self.sized(operand[0], scalar.bits())))
            }
            _ => float(scalar, &self.sized(term, scalar.bits())),
        }
    }

    /// Gives `own` the bits of a float. Arithmetic only makes one NaN.
    fn bits_of(&mut self, scalar: Scalar, value: String, own: &str) -> String {
        let _ = writeln!(self.text, "(assert (= {} {value}))", float(scalar, own));
        format!("(ite (fp.isNaN {}) {} {own})", float(scalar, own), float_bits(scalar, f64::NAN))
    }

    fn of_floats(
        &mut self,
        op: Op,
        scalar: Scalar,
        operands: &[String],
        floats: &[String],
        own: &str,
    ) -> Option<String> {
        let top = scalar.bits() - 1;
        let [sign, size] = [(top, top), (top - 1, 0)]
            .map(|(high, low)| format!("((_ extract {high} {low}) {})", operands[0]));
        let (all, last) = (floats.join(" "), operands.len() - 1);
        let ([a, b], [x, y]) = ([&operands[0], &operands[last]], [&floats[0], &floats[last]]);
        let rounded = match op {
            Op::Neg => return Some(format!("(concat (bvnot {sign}) {size})")),
            Op::Abs => return Some(format!("(concat #b0 {size})")),
            Op::Eq => return Some(format!("(fp.eq {all})")),
            Op::Lt => return Some(format!("(fp.lt {all})")),
            Op::Le => return Some(format!("(fp.leq {all})")),
            Op::Min | Op::NMin => {
                return Some(format!("(ite (or (fp.isNaN {x}) (fp.gt {x} {y})) {b} {a})"));
            }
            Op::Max | Op::NMax => {
                return Some(format!("(ite (or (fp.isNaN {x}) (fp.lt {x} {y})) {b} {a})"));
            }
            Op::Saturate => {
                let [zero, one] = [0.0, 1.0].map(|number| float_bits(scalar, number));
                return Some(format!(
                    "(ite (fp.gt {x} {}) {one} (ite (fp.gt {x} {}) {a} {zero}))",
                    float(scalar, &one),
                    float(scalar, &zero)
                ));
            }
            Op::Add => "fp.add RNE",
            Op::Sub => "fp.sub RNE",
            Op::Mul => "fp.mul RNE",
            Op::Div => "fp.div RNE",
            Op::Sqrt => "fp.sqrt RNE",
            // The interpreter rounds a sum of halves twice.
            Op::Fma if scalar.bits() > 16 => "fp.fma RNE",
            Op::Floor => "fp.roundToIntegral RTN",
            Op::Ceil => "fp.roundToIntegral RTP",
            Op::Trunc => "fp.roundToIntegral RTZ",
            Op::Round => "fp.roundToIntegral RNE",
            _ => return None,
        };
        Some(self.bits_of(scalar, format!("({rounded} {all})"), own))
    }

    fn conversion(&mut self, from: Scalar, to: Scalar, value: &str, own: &str) -> String {
        let (is_signed, format) = (from.kind() == ScalarKind::Signed, format_of(to));
        match (from.is_float(), to.kind()) {
            (true, ScalarKind::Float) => {
                self.bits_of(to, format!("((_ to_fp {format}) RNE {})", float(from, value)), own)
            }
            (true, kind) => format!(
                "((_ fp.to_{}bv {}) RTZ {})",
                if kind == ScalarKind::Signed { "s" } else { "u" },
                to.bits(),
                float(from, value)
            ),
            (false, ScalarKind::Float) => self.bits_of(
                to,
                format!(
                    "((_ to_fp{} {format}) RNE {value})",
                    if is_signed { "" } else { "_unsigned" }
                ),
                own,
            ),
            (false, _) if is_signed && to.bits() > from.bits() => {
                format!("((_ sign_extend {}) {value})", to.bits() - from.bits())
            }
            (false, _) => resized(value.into(), from.bits(), to.bits()),
        }
    }
}

fn of_integers(op: Op, scalar: Scalar, a: &str, b: &str) -> Option<String> {
    let (width, is_signed) = (scalar.bits(), scalar.kind() == ScalarKind::Signed);
    let (sign, bit) = (if is_signed { "s" } else { "u" }, |of: &str, at: u32| {
        format!("((_ extract {at} {at}) {of})")
    });
    let position = |of: &str, order: &mut dyn Iterator<Item = u32>| {
        order.fold(constant(u32::MAX, 32), |others, at| {
            format!("(ite (= #b1 {}) {} {others})", bit(of, at), constant(at, 32))
        })
    };
    let function = match op {
        Op::Neg => return Some(format!("(bvneg {a})")),
        Op::Not => return Some(format!("(bvnot {a})")),
        Op::Abs => {
            return Some(format!("(ite (bvslt {a} {}) (bvneg {a}) {a})", constant(0u32, width)));
        }
        Op::Min => return Some(format!("(ite (bv{sign}lt {b} {a}) {b} {a})")),
        Op::Max => return Some(format!("(ite (bv{sign}lt {a} {b}) {b} {a})")),
        Op::MulHigh => {
            let [a, b] = [a, b].map(|of| {
                format!("((_ {}_extend {width}) {of})", if is_signed { "sign" } else { "zero" })
            });
            return Some(format!("((_ extract {} {width}) (bvmul {a} {b}))", 2 * width - 1));
        }
        Op::BitCount => {
            return Some(format!(
                "(bvadd {})",
                Vec::from_iter((0..width).map(|at| resized(bit(a, at), 1, 32))).join(" ")
            ));
        }
        Op::BitReverse => {
            return (0..width)
                .map(|at| bit(a, at))
                .reduce(|high, low| format!("(concat {high} {low})"));
        }
        Op::FindLsb => return Some(position(a, &mut (0..width).rev())),
        Op::FindMsb if is_signed => {
            return Some(format!(
                "(let ((x (ite (bvslt {a} {}) (bvnot {a}) {a}))) {})",
                constant(0u32, width),
                position("x", &mut (0..width))
            ));
        }
        Op::FindMsb => return Some(position(a, &mut (0..width))),
        Op::Eq => "=".into(),
        Op::Lt => format!("bv{sign}lt"),
        Op::Div => format!("bv{sign}div"),
        Op::Rem => format!("bv{sign}rem"),
        Op::Shr => if is_signed { "bvashr" } else { "bvlshr" }.into(),
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl => {
            format!("bv{}", op.name().to_lowercase())
        }
        _ => return None,
    };
    Some(format!("({function} {a} {b})"))
}
