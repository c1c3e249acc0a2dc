//! Giving out the registers of shader model 5.1, where each class has any number of them in each space.

use super::Assignment;
use super::as_fxc::{blame, claim_of, classes, targets};
use crate::internal::*;
use std::collections::BTreeMap;

/// The registers of one class that one declaration needs, in a row.
struct Request {
    class: RegisterClass,
    space: u32,
    /// `None` for an array with no length, which takes the rest of its space.
    size: Option<u32>,
    wish: Option<u32>,
    /// Whether it may go elsewhere. A binding of GLSL may, since its array takes more than the one.
    may_move: bool,
    /// Each variable that the code uses, with its place in the row.
    used: Vec<(Var, u32)>,
}

/// Ranges that are taken, by their starts. Those that touch are one.
#[derive(Default)]
struct Taken(BTreeMap<u64, u64>);

const END: u64 = 1 << 32;

impl Taken {
    fn is_free(&self, start: u64, end: u64) -> bool {
        end <= END && self.0.range(..end).next_back().is_none_or(|(_, &last)| last <= start)
    }

    fn take(&mut self, mut start: u64, mut end: u64) {
        while let Some((&first, &last)) =
            self.0.range(..=end).next_back().filter(|old| *old.1 >= start)
        {
            self.0.remove(&first);
            (start, end) = (start.min(first), end.max(last));
        }
        self.0.insert(start, end);
    }
}

fn requests(p: &dyn Program) -> Vec<Request> {
    let (named, mut rows, mut all) = (p.named_variables(), BTreeMap::new(), Vec::new());
    for &var in p.globals() {
        let array = p.type_as::<Descriptors>(p.type_at(var));
        let (length, is_used) = (array.map_or(Some(1), |of| of.length.count()), named[var.index()]);
        if let Some(claim) = claim_of(p, var) {
            for (class, is_companions) in classes(claim) {
                let (size, wish) =
                    (length.and(Some(claim.size)), claim.wish.filter(|_| !is_companions));
                let new = Request {
                    class,
                    space: space_of(p, var),
                    size,
                    wish,
                    may_move: false,
                    used: Vec::new(),
                };
                let row = rows.entry((claim.group, class, is_companions)).or_insert(new);
                row.used.extend(is_used.then_some((var, claim.first)));
            }
        } else if is_used {
            let binding = super::glsl_binding(p, var);
            let (space, wish) = (binding.map_or(0, |at| at.set), binding.map(|at| at.binding));
            let request = |class| Request {
                class,
                space,
                size: length,
                wish,
                may_move: true,
                used: vec![(var, 0)],
            };
            all.extend(register_classes(p, var).into_iter().map(request));
        }
    }
    all.extend(rows.into_values());
    all
}

/// What the source places comes first, whether it is used or not. The rest take the lowest that are free.
pub fn assign(p: &dyn Program) -> nanopass::Result<Vec<Assignment>> {
    let (mut requests, mut assignments) = (requests(p), Vec::new());
    // For each class and space, the registers that are used, and those that are used or only named.
    let mut files = BTreeMap::<_, [Taken; 2]>::new();
    if let count @ 1.. = targets(p).into() {
        files
            .entry((RegisterClass::U, 0))
            .or_default()
            .iter_mut()
            .for_each(|file| file.take(0, count));
    }
    requests.sort_by_key(|request| (request.wish.is_none(), request.size.is_none()));
    for Request { class, space, size, wish, may_move, used: variables } in requests {
        let [used, named] = files.entry((class, space)).or_default();
        let range = |start: u64| (start, size.map_or(END, |size| start + u64::from(size)));
        let wished = wish.map(|wish| range(wish.into()));
        let Some(&(first, _)) = variables.first() else {
            wished.into_iter().for_each(|(start, end)| named.take(start, end));
            continue;
        };
        let lowest = || {
            let mut ranges = [0].into_iter().chain(named.0.values().copied()).map(range);
            ranges.find(|&(start, end)| start < END && named.is_free(start, end))
        };
        let found = wished.filter(|&(start, end)| used.is_free(start, end));
        let Some((start, end)) = found.or_else(|| (wish.is_none() || may_move).then(lowest)?)
        else {
            let fault = if wish.is_some() {
                "is in a register that is already used"
            } else {
                "does not fit"
            };
            return Err(blame(
                p,
                first,
                &format!("{fault} among the `{}` registers of space {space}", class.letter()),
            ));
        };
        [used, named].into_iter().for_each(|file| file.take(start, end));
        let assignment =
            |(variable, at)| Assignment { variable, class, first: start as u32 + at, space };
        assignments.extend(variables.into_iter().map(assignment));
    }
    Ok(assignments)
}
