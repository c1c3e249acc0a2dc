//! Makes what shows a failure smaller. A test is only asked about what is smaller than the last that it passed.

use nanoshade_ir::run::Case;
use nanoshade_reduce::{reduce, reduce_lines, thin};
use std::convert::Infallible;

/// A case with fewer given inputs, and with no fill if it needs none.
pub fn case(case: &Case, mut still_fails: impl FnMut(&Case) -> bool) -> Case {
    let with = |given: &[_]| Case { given: given.iter().copied().collect(), ..case.clone() };
    let Ok(given) = thin(case.given.clone().into_iter().collect(), |given| {
        Ok::<_, Infallible>(still_fails(&with(given)))
    });
    let case = with(&given);
    Some(Case { fill: None, ..case.clone() })
        .filter(|bare| *bare != case && still_fails(bare))
        .unwrap_or(case)
}

/// A shader with fewer lines, and then with fewer tokens.
pub fn text(text: &str, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let mut test = |text: &str| Ok::<_, Infallible>(still_fails(text));
    let Ok(lines) = reduce_lines(text, &mut test);
    let Ok(tokens) = reduce(&lines, test);
    tokens
}
