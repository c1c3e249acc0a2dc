//! The attributes of statements, and those that this compiler does not know.

use crate::internal::*;

/// Attributes that change what a shader does, and that this compiler lacks.
#[rustfmt::skip]
const UNSUPPORTED: [&str; 6] = [
    "clipplanes", "requirefullquads", "quadderivatives",
    "maximallyreconverges",  "full_quads",
    "nodelaunch",
];

/// What the attributes of a loop or a branch say.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub hint: Option<Hint>,
    /// The `n` of HLSL's `[unroll(n)]`, which ends the loop after that many rounds.
    pub most_rounds: Option<u32>,
}

impl Checker<'_> {
    pub(super) fn hints(&mut self, attributes: &[ast::Attribute]) -> Checked<Hints> {
        let hint = self
            .options
            .hlsl
            .keeps_flow
            .map(|keeps| if keeps { Hint::Keep } else { Hint::Flatten });
        let mut hints = Hints { hint, most_rounds: None };
        for attribute in attributes {
            match &*self.text(attribute.path.name).to_ascii_lowercase() {
                "unroll"
                    if let (&[count], true) =
                        (&self.unit[attribute.arguments], self.policy.bounds_unrolled_loops) =>
                {
                    let count = self.natural(count, "the count of `unroll`")?;
                    hints = Hints {
                        hint: Some(Hint::Flatten),
                        most_rounds: (count > 0).then_some(count),
                    };
                }
                "unroll" | "flatten" => hints.hint = Some(Hint::Flatten),
                "loop" | "branch" | "dont_unroll" | "dont_flatten" => hints.hint = Some(Hint::Keep),
                "fastopt"
                | "allow_uav_condition"
                | "forcecase"
                | "call"
                | "dependency_infinite"
                | "dependency_length"
                | "min_iterations"
                | "max_iterations"
                | "iteration_multiple"
                | "peel_count"
                | "partial_count" => {}
                "ext_capability" | "ext_extension" => {
                    let mut all = Qualifiers::default();
                    self.dialect.attribute(self, attribute, &mut all)?;
                    self.require_all(&all);
                }
                _ => self.unknown_attribute(attribute),
            }
        }
        Ok(hints)
    }

    /// Other compilers ignore an attribute that they do not know, so most get only a warning.
    pub fn unknown_attribute(&mut self, attribute: &ast::Attribute) {
        let name = self.text(attribute.path.name);
        if UNSUPPORTED.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            self.error(attribute.span, format!("the attribute `{name}` is not supported"));
        } else {
            self.diagnostics.warning(
                attribute.span,
                format!("the attribute `{name}` is not known, and has no effect"),
            );
        }
    }

    /// A loop's condition, which also counts the rounds and is false once there have been `most`.
    /// `done` is how many there are before the first test.
    pub(super) fn bounded(&mut self, condition: Block, done: u32, most: Option<u32>) -> Block {
        let Some(most) = most else { return condition };
        let b = &mut self.b;
        let first = b.constant(done);
        let rounds = b.local_with("rounds", first);
        b.open(&[]);
        let count = b.load(rounds);
        let (next, left) = (b.math_with(Op::Add, count, 1), b.math_with(Op::Lt, count, most));
        b.store(rounds, next);
        let goes_on = match (b.block(condition).results.first(), done) {
            (None, _) => left,
            (Some(_), 0) => b.emit(ShortCircuit { logic: Logic::AndThen, left, right: condition }),
            // The test of a `do` is part of the round before it.
            (Some(&holds), _) => {
                b.unnest(condition);
                b.math(Op::And, &[left, holds])
            }
        };
        b.close(&[goes_on])
    }
}
