//! Lines up two listings. Which line was which is the framework's record; no text is searched for a match.

use nanopass::text::Line;
use serde::Serialize;

/// What happens to the next line of the earlier listing, of the later one, or of both.
#[derive(Serialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub enum Edit {
    /// Both have it, to the letter.
    Same,
    /// Both have it, though it is nested otherwise or an operand has another name.
    Kept,
    Changed,
    Removed,
    Added,
    /// It goes to, or comes from, another place.
    MovedOut,
    MovedIn,
}

/// The edits that lead from `before` to `after`, in the order of both.
pub fn align(before: &[Line], after: &[Line]) -> Vec<Edit> {
    let mut is_moved = vec![false; before.len()];
    for line in after.iter().filter(|line| !line.is_new) {
        line.predecessor.into_iter().for_each(|old| is_moved[old] = true);
    }
    let pairs = after.iter().enumerate().filter_map(|(new, line)| Some((line.predecessor?, new)));
    let (mut edits, mut next) = (Vec::new(), (0, 0));
    for (old, new) in
        longest_rising(&Vec::from_iter(pairs)).into_iter().chain([(before.len(), after.len())])
    {
        let gone = is_moved[next.0..old]
            .iter()
            .map(|&is_moved| if is_moved { Edit::MovedOut } else { Edit::Removed });
        let come = after[next.1..new]
            .iter()
            .map(|line| if line.is_new { Edit::Added } else { Edit::MovedIn });
        edits.extend(gone.chain(come));
        edits.extend(before.get(old).zip(after.get(new)).map(|(old, new)| match new.is_new {
            true => Edit::Changed,
            false if (&old.text, old.span) == (&new.text, new.span) => Edit::Same,
            false => Edit::Kept,
        }));
        next = (old + 1, new + 1);
    }
    edits
}

/// As many of `pairs` as can stay in their order while their first numbers rise.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // For each length, the pair that ends the lowest run of that length; and what comes before each pair.
    let (mut ends, mut earlier) = (Vec::<usize>::new(), Vec::new());
    for (position, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].0 < pair.0);
        earlier.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&position| earlier[position]);
    let mut run: Vec<_> = backwards.map(|position| pairs[position]).collect();
    run.reverse();
    run
}

#[test]
fn one_line_that_moves_far_leaves_the_others_in_place() {
    assert_eq!(
        longest_rising(&[(3, 0), (0, 1), (1, 2), (2, 3), (4, 4)]),
        [(0, 1), (1, 2), (2, 3), (4, 4)]
    );
    assert_eq!(longest_rising(&[(1, 0), (2, 1), (3, 2), (0, 3)]), [(1, 0), (2, 1), (3, 2)]);
    assert_eq!(longest_rising(&[]), []);
}
