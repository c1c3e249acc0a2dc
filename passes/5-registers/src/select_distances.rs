use crate::internal::*;
use nanopass::{Edit, Editor, Step};

/// Reads each vector of the incoming clip or cull distances, and selects the one that an index names.
///
/// ```text
/// distances[i]    =>    i == 1 ? distances[1] : distances[0]
/// ```
///
/// DXBC cannot index registers that hold system values.
pub fn select_distances() -> Step<FixedOffsets, FixedDistances> {
    Step::new("select_distances", |module| Editor::run(module, &mut Choose)).establishing()
}

struct Choose;

impl Edit<FixedOffsets> for Choose {
    fn edit(&mut self, inst: Inst, e: &mut Editor<FixedOffsets>) {
        let Some((ElementOf { base, index }, count)) =
            indices::indexed_distances(e.program(), inst)
        else {
            return e.keep(self, inst);
        };
        let first = e.expect_nth(base, 0);
        let chosen = (1..count).fold(e.load(first), |other, row| {
            let (is_here, place) = (e.math_with(Op::Eq, index, row), e.expect_nth(base, row));
            let vector = e.load(place);
            e.select(is_here, vector, other)
        });
        e.replace(inst, &[chosen]);
    }
}
