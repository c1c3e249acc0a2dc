use super::patterns::{Kind, Pattern, Rule};
use super::rules::RULES;
use super::*;

const ORDINARY: [f32; 5] = [0.75, 1.0, 3.0, 0.3, 20.1];
const EDGES: [u32; 12] =
    [0, 1, 2, 31, 32, 0xf0, !0, !6, 1 << 31, !0 >> 1, 1f32.to_bits(), f32::INFINITY.to_bits()];
const TRIALS: u64 = 400;

/// The word that a variable has in one trial.
fn word(name: usize, kind: Kind, is_exact: bool, trial: u64) -> u32 {
    // Any value will do for what is undefined, such as that of the other side of a choice.
    let name = if kind == Kind::Undefined { 1 } else { name as u64 };
    let mixed = (trial * 7 + name + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let choice = ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as usize;
    match kind {
        Kind::Bool => [0, !0][choice % 2],
        Kind::IntegerPower => 1 << (choice % 32),
        Kind::FloatPower => [0.25f32, 2.0, -8.0][choice % 3].to_bits(),
        _ if is_exact => EDGES[choice % EDGES.len()],
        _ => ORDINARY[choice % ORDINARY.len()].to_bits(),
    }
}

/// What the instructions' own meanings make of a pattern, unless that is undefined.
fn value(b: &mut Code, pattern: &Pattern, is_exact: bool, trial: u64) -> Option<Term> {
    let mut inner = |pattern| value(b, pattern, is_exact, trial);
    let arithmetic = match *pattern {
        Pattern::Variable(name, kind) => {
            return Some(Term::constant([word(name, kind, is_exact, trial)]));
        }
        Pattern::Word(word) => return Some(Term::constant([word])),
        Pattern::Instruction(code, _, patterns) => {
            Arithmetic::new(code, patterns.iter().map(inner).collect::<Option<Vec<_>>>()?)
        }
        Pattern::Saturated(pattern) => {
            Arithmetic { saturate: true, ..Arithmetic::new(A::Mov, [inner(pattern)?]) }
        }
    };
    fold(b, &arithmetic)
}

/// Whether the right side stands for the left in every trial, and the left is ever defined.
fn holds(rule: &Rule) -> bool {
    let (mut b, mut is_tried) = (Code::new(Header::default()), false);
    b.open(&[]);
    let is_float = matches!(rule.from, Pattern::Instruction(code, ..) if code == A::Mul.into());
    let agrees = (0..TRIALS).all(|trial| {
        let [old, new] = [&rule.from, &rule.to]
            .map(|side| Some(value(&mut b, side, rule.is_exact, trial)?.lanes[0]));
        is_tried |= old.is_some();
        let is_close = |(old, new): (u32, u32)| match [old, new].map(f32::from_bits) {
            [old, new] if rule.is_exact => is_float && old.is_nan() && new.is_nan(),
            [old, new] => (old - new).abs() <= nanoshade_optimize::TOLERANCE * old.abs(),
        };
        old.is_none() || old == new || old.zip(new).is_some_and(is_close)
    });
    agrees && is_tried
}

#[test]
fn every_rule_holds() {
    RULES.iter().for_each(|rule| assert!(holds(rule), "{rule:?}"));
}

#[test]
fn a_wrong_rule_is_caught() {
    const X: Pattern = Pattern::Variable(0, Kind::Any);
    let from = Pattern::Instruction(
        Opcode::Four(A::Imax),
        patterns::Sharing::Nobody,
        &[X, Pattern::Word(0)],
    );
    assert!(!holds(&Rule { is_exact: true, fuses: false, from, to: X }));
}
