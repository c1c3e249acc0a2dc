//! Shrinks a shader while a test still finds it interesting.
//!
//! It knows only tokens and brackets, so it serves GLSL, HLSL and IR text alike, and text that no
//! parser accepts.
//!
//! ```
//! let shader = "void main() { int a = 1; if (a > 0) { discard; } }";
//! let test = |text: &str| Ok::<_, ()>(text.contains("main() {") && text.contains("discard;"));
//! assert_eq!(nanoshade_reduce::reduce(shader, test), Ok("main() { discard; }\n".into()));
//! ```

mod cuts;
mod tokens;

use cuts::{Cut, KINDS};
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use tokens::Tokens;

/// The smallest text that was found to pass `is_interesting`, which `text` itself must pass. The
/// test sees no text twice, and each that it passes is shorter than the last. Its error ends the work.
pub fn reduce<E>(
    text: &str,
    mut is_interesting: impl FnMut(&str) -> Result<bool, E>,
) -> Result<String, E> {
    let (hasher, mut tried, mut best) = (RandomState::new(), HashSet::new(), text.to_owned());
    let mut attempt = |best: &mut String, candidate: String| {
        let is_better = candidate.len() < best.len()
            && tried.insert(hasher.hash_one(&candidate))
            && is_interesting(&candidate)?;
        if is_better {
            *best = candidate;
        }
        Ok(is_better)
    };
    // A finer kind of cut is only tried once no coarser one works.
    let mut kind = 0;
    while let Some(find) = KINDS.get(kind) {
        let length = best.len();
        sweep(&mut best, *find, &mut attempt)?;
        kind = if best.len() < length { 0 } else { kind + 1 };
    }
    Ok(best)
}

/// Like [`reduce`], but it only drops whole lines, and never the first.
pub fn reduce_lines<E>(
    text: &str,
    mut is_interesting: impl FnMut(&str) -> Result<bool, E>,
) -> Result<String, E> {
    let (first, rest) = text.split_at(text.find('\n').map_or(0, |end| end + 1));
    let whole = |lines: &[&str]| first.to_owned() + &lines.concat();
    Ok(whole(&thin(rest.split_inclusive('\n').collect(), |lines| is_interesting(&whole(lines)))?))
}

/// Drops runs of items while a test passes, from all of them down to single ones.
pub fn thin<T: Clone, E>(
    mut items: Vec<T>,
    mut is_interesting: impl FnMut(&[T]) -> Result<bool, E>,
) -> Result<Vec<T>, E> {
    let mut run = items.len();
    while run > 0 {
        let mut end = items.len();
        while end > 0 {
            let start = end.saturating_sub(run);
            let rest = [&items[..start], &items[end..]].concat();
            if is_interesting(&rest)? {
                items = rest;
            }
            end = start;
        }
        run = (run / 2).min(items.len());
    }
    Ok(items)
}

/// Tries the cuts of one kind: all at once, then halves, and so on down to single ones. It goes from
/// the end, since a use must go before its declaration can.
fn sweep<E>(
    best: &mut String,
    find: fn(&Tokens) -> Vec<Cut>,
    attempt: &mut impl FnMut(&mut String, String) -> Result<bool, E>,
) -> Result<(), E> {
    let mut tokens = Tokens::of(best);
    let mut cuts = find(&tokens);
    let mut run = cuts.len();
    while run > 0 {
        let mut end = cuts.len();
        while end > 0 {
            let start = end.saturating_sub(run);
            if attempt(best, cuts::apply(&tokens, &cuts[start..end]))? {
                tokens = Tokens::of(best);
                cuts = find(&tokens);
            }
            end = start.min(cuts.len());
        }
        run = (run / 2).min(cuts.len());
    }
    Ok(())
}
