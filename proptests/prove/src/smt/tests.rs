//! Each primitive and conversion, as the store and the solver see it, against the interpreter.

use super::*;
use nanoshade_generate::Random;

fn edge(scalar: Scalar, random: &mut Random) -> Literal {
    let floats = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.5,
        2.5,
        -1.5,
        0.1,
        3e9,
        -2147483648.0,
        2147483648.0,
        1e-45,
        3e38,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    let sign = 1 << (scalar.bits() - 1);
    match scalar.is_float() {
        true => Literal::double(random.pick(&floats)).convert(scalar).unwrap(),
        false => Literal::from_cell(
            scalar,
            random.pick(&[
                0,
                1,
                2,
                7,
                31,
                32,
                200,
                0x100_0001,
                u64::MAX,
                u64::MAX - 6,
                sign,
                sign - 1,
            ]),
        ),
    }
}

/// Cases, each with inputs of its own that are pinned to their values.
struct Cases {
    store: Store,
    random: Random,
    faults: Vec<Guard>,
    excuses: Vec<Guard>,
}

impl Cases {
    /// Some edge values, of which some are hidden from the store.
    fn operands(&mut self, scalars: &[Scalar]) -> (Vec<Cell>, Vec<Number>) {
        let operand = |&scalar: &Scalar| {
            let literal = edge(scalar, &mut self.random);
            let known = self.store.constant(literal.cell());
            let hidden = self.store.unknown(
                Unknown::Form(self.excuses.len().to_string()),
                scalar.bits(),
                &[],
            );
            let is_pinned = self.store.equal(hidden, known);
            self.excuses.push(self.store.not(is_pinned));
            (
                Cell::Known(literal.cell()),
                Number::from(if self.random.chance(25) { known } else { hidden }),
            )
        };
        scalars.iter().map(operand).unzip()
    }

    fn expect(&mut self, wanted: Cell, found: Number, scalar: Scalar, has_value: bool) {
        let Some(bits) = wanted.bits() else { return self.faults.push(found.defined) };
        let wanted = self.store.constant(bits);
        let is_right = match Literal::from_cell(scalar, bits).number().is_nan() {
            _ if !has_value => ALWAYS,
            true => self.store.compare(Op::Ne, scalar, found.term, found.term),
            false => self.store.equal(found.term, wanted),
        };
        let is_right = self.store.and(is_right, found.defined);
        self.faults.push(self.store.not(is_right));
    }
}

#[track_caller]
fn assert_agree(what: String, add: impl Fn(&mut Cases)) {
    let mut cases = Cases {
        store: Store::new(true),
        random: Random(1),
        faults: Vec::new(),
        excuses: Vec::new(),
    };
    (0..40).for_each(|_| add(&mut cases));
    let ask = |faults: &[Guard]| {
        Query::new(&cases.store, faults, &cases.excuses).ask(
            &Solver::find().unwrap(),
            Detail::Floats,
            Duration::from_secs(120),
        )
    };
    match ask(&cases.faults) {
        Answer::Impossible => assert!(
            matches!(ask(&[ALWAYS]), Answer::Possible(_)),
            "{what}: nothing at all is possible"
        ),
        Answer::Possible(_) => panic!("{what}: the solver has another result"),
        Answer::Unknown(reason) => panic!("{what}: {reason}"),
    }
}

const SCALARS: [Scalar; 9] = {
    use Scalar::*;
    [I32, U32, F32, F64, F16, Bf16, I8, U16, U64]
};

#[test]
fn each_primitive_means_what_it_does_in_the_interpreter() {
    for &op in
        Op::ALL.iter().filter(|op| op.formula().is_none() && op.signature().scalars.len() > 2)
    {
        for scalar in SCALARS.into_iter().filter(|scalar| op.signature().scalars.contains(scalar)) {
            let (signature, first) = (op.signature(), scalar.times(1));
            let has_value = !(scalar.is_float()
                && matches!(op, Op::Rem | Op::Ldexp | Op::Significand | Op::Exponent))
                && (op, scalar) != (Op::Fma, Scalar::F16);
            assert_agree(format!("{op:?} of {scalar:?}"), |cases| {
                let (cells, numbers) = cases.operands(&Vec::from_iter(
                    signature.operands.iter().map(|operand| operand.given(first).scalar),
                ));
                let found = cases.store.primitive(op, scalar, &numbers);
                cases.expect(
                    Cells.primitive(op, scalar, &cells),
                    found,
                    signature.result.given(first).scalar,
                    has_value,
                );
            });
        }
    }
}

#[test]
fn each_conversion_means_what_it_does_in_the_interpreter() {
    for from in SCALARS {
        for to in SCALARS.into_iter().chain([Scalar::Bool]).filter(|&to| to != from) {
            assert_agree(format!("{from:?} to {to:?}"), |cases| {
                let (cells, numbers) = cases.operands(&[from]);
                let found = cases.store.converted(from, to, numbers[0]);
                cases.expect(Cells.converted(from, to, cells[0]), found, to, true);
            });
        }
    }
}
