use nanopass::{Ir, Step};
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::{Interface, Locations, Unplaced};
use rustc_hash::FxHashSet;

needs!(pub Target: Core { Varying, Signature });

/// Gives each input and output that names no location the next that are free.
///
/// ```text
/// out vec4 a;  layout(location = 0) out vec4 b;    =>    a has location 1
/// ```
///
/// Which are free depends on declarations that come later, so a front end leaves them open.
pub fn assign_locations<From: Ir, To: Target>() -> Step<From, To> {
    let redeclare = |b: &mut Builder<To>| match Locations::of(&[b.program()]) {
        Ok(locations) => place(b, &locations[0]),
        Err(error) => {
            b.span = error.span;
            b.fail(error.message);
        }
    };
    Step::redeclaring("assign_locations", redeclare).promising(promise).partial()
}

pub(crate) fn place<To: Target>(b: &mut Builder<To>, locations: &Locations) {
    for var in b.globals().to_vec() {
        match b
            .variable_as::<Unplaced>(var)
            .map(|unplaced| Interface::of(b.program(), unplaced.at(locations)))
        {
            Some(Interface::Varying(form)) => b.redeclare(var, form),
            Some(Interface::Signature(form)) => b.redeclare(var, form),
            None => {}
        }
    }
}

/// No location that is given out is also another variable's.
fn promise(before: &dyn Program, after: &dyn Program) -> Result<(), String> {
    let mut variables = after.globals().to_vec();
    let is_assigned = |var| before.variable_as::<Unplaced>(var).is_some();
    variables.sort_by_key(|&var| is_assigned(var));
    let mut taken = FxHashSet::default();
    for var in variables {
        let leaves = after.variable_as::<Signature>(var).into_iter().flat_map(|whole| {
            whole.typed_leaves(after).into_iter().filter_map(|(_, ty, leaf)| match leaf {
                Leaf::Port(port) => Some(Varying {
                    direction: whole.direction,
                    ty,
                    port: port.clone(),
                    per_vertex: false,
                }),
                Leaf::Distances(..) => None,
            })
        });
        for leaf in leaves.chain(after.variable_as::<Varying>(var).cloned()) {
            let Link::Location(first) = leaf.port.link else { continue };
            let is_alone = !leaf
                .port
                .decorations
                .iter()
                .any(|said| matches!(said, Decoration::Component(_) | Decoration::Index(_)));
            let clashes = (first..)
                .take(leaf.locations(after) as usize)
                .filter(|&at| !taken.insert((leaf.direction, at)))
                .count();
            if clashes > 0 && is_alone && is_assigned(var) {
                return Err(format!(
                    "`{}` is given a location that another variable has",
                    after.name(var)
                ));
            }
        }
    }
    Ok(())
}
