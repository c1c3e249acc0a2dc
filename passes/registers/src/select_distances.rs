use crate::internal::*;
use nanopass::{Edit, Editor, Step};

needs!(pub Selectable: Core { ElementOf });

/// Reads each vector of the incoming clip or cull distances, and selects the one that an index names.
///
/// ```text
/// distances[i]    =>    i == 1 ? distances[1] : distances[0]
/// ```
///
/// DXBC cannot index registers that hold system values.
pub fn select_distances<I: Selectable>() -> Step<I, I> {
    Step::new("select_distances", |module| Editor::run(module, &mut Choose))
}

struct Choose;

impl<I: Selectable> Edit<I> for Choose {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let Some((ElementOf { base, index }, count)) = indexed_distances(e.program(), inst) else {
            return e.keep(self, inst);
        };
        let first = e.element(base, 0);
        let chosen = (1..count).fold(e.load(first), |other, row| {
            let (is_here, place) = (e.math_with(Op::Eq, index, row), e.element(base, row));
            let vector = e.load(place);
            e.select(is_here, vector, other)
        });
        e.replace(inst, &[chosen]);
    }
}

/// The element that an instruction loads, and the number of vectors, if it is one of distances at
/// a computed index.
fn indexed_distances(p: &dyn Program, inst: Inst) -> Option<(ElementOf, u32)> {
    let place = p.op(inst).to::<Load>()?.place;
    let distances = p.variable_as::<PackedDistances>(p.root(place)?)?;
    let element = p.op(p.definition(place.def()?)?).to::<ElementOf>()?;
    p.literal(element.index).is_none().then(|| (element.clone(), distances.count.div_ceil(4)))
}
