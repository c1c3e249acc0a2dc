use super::*;
use nanoshade_ir::irs::Ssa;
use nanoshade_prove::{Prover, Verdict};

const ORDINARY: [f32; 4] = [0.75, 1.0, 3.0, 1000.1];

fn edges(scalar: Scalar) -> Vec<Literal> {
    let floats = [
        0.0,
        -0.0,
        -1.0,
        -2.5,
        1e-45,
        f32::MIN_POSITIVE,
        f32::MAX,
        f32::MIN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    match scalar {
        Scalar::Bool => vec![false.into(), true.into()],
        _ if scalar.is_float() => floats
            .into_iter()
            .chain(ORDINARY)
            .filter_map(|of| Literal::from(of).convert(scalar))
            .collect(),
        _ => [0, 1, 2, 31, 32, -1, -7, i32::MAX, i32::MIN]
            .map(|value| Literal::new(scalar, value as u32))
            .into(),
    }
}

/// Both sides of a rule for one choice of `x`, `y` and `c`, once the left is seen to match.
fn sides(rule: &Rule, operands: [Literal; 3]) -> [Option<Literal>; 2] {
    let mut b = Builder::<Ssa>::new(Header::default());
    b.open(&[]);
    let bindings = operands.map(|operand| Some(b.constants(operand, 2)));
    let sides = [&rule.from, &rule.to]
        .map(|side| side.build(&mut b, &bindings, operands[0].scalar().times(2)));
    let block = b.close(&sides);
    assert_eq!((b.error(), b.type_of(sides[0])), (None, b.type_of(sides[1])), "{rule:?}");
    assert!(rule.from.matches(b.program(), sides[0], [None; 3]).is_some(), "{rule:?}");
    let (scalar, results) = (
        b.numeric_of(sides[0]).unwrap().scalar,
        nanopass::interpret::constant(b.program(), block).unwrap(),
    );
    [0, 1].map(|side| results[side][0].bits().map(|bits| Literal::from_cell(scalar, bits)))
}

/// The first operands for which the right side may not stand for the left.
fn counterexample(
    rule: &Rule,
    values: impl Fn(Scalar) -> Vec<Literal>,
    tolerance: f32,
) -> Option<[Literal; 3]> {
    let values = &values;
    let pairs = rule.scalars.iter().flat_map(|&scalar| {
        values(scalar)
            .into_iter()
            .flat_map(move |x| values(scalar).into_iter().map(move |y| (x, y)))
    });
    pairs.flat_map(|(x, y)| [false, true].map(|c| [x, y, c.into()])).find(|&operands| {
        match sides(rule, operands) {
            [Some(old), Some(new)] if old.scalar().is_float() && old != new => {
                let (old, new) = (old.number() as f32, new.number() as f32);
                !(old.is_nan() && new.is_nan()
                    || tolerance > 0.0 && (old - new).abs() <= tolerance * old.abs())
            }
            [old, new] => old.is_some() && old != new,
        }
    })
}

#[test]
fn exact_rules_hold_on_every_edge_value() {
    for rule in RULES.iter().filter(|rule| rule.is_exact) {
        assert_eq!(counterexample(rule, edges, 0.0), None, "{rule:?}");
    }
}

#[test]
fn inexact_rules_are_close_on_ordinary_values() {
    for rule in RULES.iter().filter(|rule| !rule.is_exact) {
        assert_eq!(
            counterexample(rule, |_| ORDINARY.map(Literal::from).into(), 1e-6),
            None,
            "{rule:?}"
        );
    }
}

#[test]
fn a_rule_that_is_wrongly_called_exact_is_found_out() {
    let zero = RULES.iter().find(|rule| !rule.is_exact).unwrap();
    assert_eq!(counterexample(zero, edges, 0.0).map(|[x, ..]| x), Some((-0.0).into()), "{zero:?}");
}

#[test]
fn operations_that_are_said_to_commute_do() {
    for &op in Op::ALL.iter().filter(|&&op| commutes(op)) {
        let [x, y] = [Pattern::Variable(0), Pattern::Variable(1)];
        let (from, to) = (
            Pattern::Math(op, Box::leak([x, y].into())),
            Pattern::Math(op, &[Pattern::Variable(1), Pattern::Variable(0)]),
        );
        assert_eq!(
            counterexample(
                &Rule { is_exact: true, scalars: op.signature().scalars, from, to },
                edges,
                0.0
            ),
            None,
            "{op:?}"
        );
    }
}

/// A shader that gives one side of a rule, for operands that are its inputs.
fn shader(side: &Pattern, scalar: Scalar) -> Module<Ssa> {
    let mut b = Builder::<Ssa>::new(Header { stage: Stage::Vertex, ..Header::default() });
    let main = b.declare_function("main", &[], &[], &[]);
    b.define(main);
    let varying = |b: &mut Builder<Ssa>, direction, ty, location| {
        let port = Port { link: Link::Location(location), decorations: Vec::new() };
        b.declare("", Varying { direction, ty, port, per_vertex: false })
    };
    // Bools and the smallest numbers cannot be inputs or outputs.
let carrier = |scalar: Scalar| match scalar { Scalar::Bool => Scalar::U32, _ if scalar.bits() < 32 => scalar.widened(), _ => scalar };
let mut input = |location, scalar: Scalar| { let ty = b.emit(carrier(scalar));
        let var = varying(&mut b, Direction::In, ty, location);
        let value = b.load(var);
        Some(b.convert(scalar, value))
    };
    let bindings = [input(0, scalar), input(1, scalar), input(2, Scalar::Bool)];
    let result = side.build(&mut b, &bindings, scalar.times(1));
    let result = b.convert(carrier(b.numeric_of(result).unwrap().scalar), result);
let ty = b.type_of(result);
    let output = varying(&mut b, Direction::Out, ty, 0);
    b.store(output, result);
    b.close(&[]);
    b.finish(main).unwrap()
}

fn prove(rule: &Rule, scalar: Scalar) -> Verdict {
    let mut prover = Prover::new().unwrap();
    (prover.knows_identities, prover.time) = (false, std::time::Duration::from_secs(120));
    prover.compare(&shader(&rule.from, scalar), &shader(&rule.to, scalar))
}

#[test]
fn exact_rules_are_proved() {
    for rule in RULES.iter().filter(|rule| rule.is_exact) {
        rule.scalars.iter().for_each(|&scalar| {
            assert_eq!(prove(rule, scalar), Verdict::Proved, "{rule:?} of {scalar:?}")
        });
    }
}

#[test]
fn a_rule_that_is_wrongly_called_exact_is_refuted() {
    let zero = RULES.iter().find(|rule| !rule.is_exact).unwrap();
    assert!(matches!(prove(zero, Scalar::F32), Verdict::Refuted(_)));
}
