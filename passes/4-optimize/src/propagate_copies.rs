use crate::Structured;
use nanopass::{Access, Edit, Editor, Step, generic_step};
use nanoshade_ir::memory::{components, private_root};
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;

/// Replaces loads of private memory with the values that were last stored there, by component.
///
/// ```text
/// a[0] = v;  a[1] = w;  if (c) x = a[0];    =>    a[0] = v;  a[1] = w;  if (c) x = v;
/// ```
///
/// A branch starts from what its parent knows, and afterwards whatever either side wrote is unknown.
/// Whatever a loop or a switch writes is unknown from its start. A store at a run-time index makes
/// its whole variable unknown. Scopes look up through their parents, so nothing is ever copied.
pub fn propagate_copies<I: Structured>() -> Step<I, I> {
    generic_step!(I, "propagate_copies", |module| Editor::run(module, &mut Copies::default()))
}

/// The most components in one access that are tracked.
const LARGEST: usize = 64;

/// One component of a value, counted through all its columns and elements.
type Source = (Value, u32);

#[derive(Default)]
struct Copies {
    scopes: Vec<Scope>,
    /// The scopes of the blocks that have just been left.
    left: Vec<Scope>,
}

#[derive(Default)]
struct Scope {
    /// Nothing that the parents know still holds.
    hides_all: bool,
    variables: FxHashMap<Var, Contents>,
}

#[derive(Default)]
struct Contents {
    /// Nothing that the parents know of this variable still holds.
    hides_parents: bool,
    /// What each component holds, if that is known, and whether this scope wrote it.
    components: FxHashMap<u32, (Option<Source>, bool)>,
}

impl<I: Structured> Edit<I> for Copies {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let (p, op) = (e.program(), e.op(inst));
        if let (Some(&Load { place }), Some(result)) = (op.to(), p.result(inst, 0)) {
            if let Some(sources) = self.known(p, place) {
                let ty = p.type_at(place);
                if let Some(value) = assemble(e, ty, &sources) {
                    return e.replace(inst, &[value]);
                }
            }
            self.learn(e.program(), place, Some(result.value()), false);
        } else if let Some(&Store { place, value }) = op.to() {
            self.learn(p, place, Some(value), true);
        } else if op.to::<IfPhi>().is_none() {
            self.forget_writes(p, inst);
        }
        let start = self.left.len();
        e.keep(self, inst);
        self.left.split_off(start).into_iter().for_each(|scope| self.forget_written(scope));
    }

    fn enter(&mut self) {
        self.scopes.push(Scope::default());
    }

    fn leave(&mut self) {
        self.left.extend(self.scopes.pop());
    }
}

impl Copies {
    fn known(&self, p: &dyn Program, place: Place) -> Option<Vec<Source>> {
        let (var, range) =
            (private_root(p, place)?, components(p, place).filter(|range| range.len() <= LARGEST)?);
        range.map(|component| self.look_up(var, component)).collect()
    }

    fn look_up(&self, var: Var, component: u32) -> Option<Source> {
        for scope in self.scopes.iter().rev() {
            let contents = scope.variables.get(&var);
            if let Some(&(source, _)) =
                contents.and_then(|contents| contents.components.get(&component))
            {
                return source;
            }
            if scope.hides_all || contents.is_some_and(|contents| contents.hides_parents) {
                break;
            }
        }
        None
    }

    /// Notes that `place` holds `value`, or something unknown.
    fn learn(&mut self, p: &dyn Program, place: Place, value: Option<Value>, is_write: bool) {
        let (Some(var), Some(scope)) = (private_root(p, place), self.scopes.last_mut()) else {
            return;
        };
        let contents = scope.variables.entry(var).or_default();
        match components(p, place).filter(|range| range.len() <= LARGEST) {
            Some(range) => {
                for (index, component) in (0..).zip(range) {
                    let (source, written) = contents.components.entry(component).or_default();
                    (*source, *written) = (value.map(|value| (value, index)), *written || is_write);
                }
            }
            None if is_write => *contents = Contents { hides_parents: true, ..Contents::default() },
            None => {}
        }
    }

    fn forget_writes(&mut self, p: &dyn Program, inst: Inst) {
        let mut forget = |inst| match p.op(inst).effects().writes {
            Access::Nothing => {}
            Access::Place(place) => self.learn(p, place, None, true),
            Access::Anything => self.forget_all(),
        };
        forget(inst);
        p.blocks_of(inst).into_iter().for_each(|block| p.walk(block, &mut forget));
    }

    fn forget_all(&mut self) {
        self.scopes
            .last_mut()
            .into_iter()
            .for_each(|scope| *scope = Scope { hides_all: true, ..Scope::default() });
    }

    fn forget_written(&mut self, inner: Scope) {
        if inner.hides_all {
            return self.forget_all();
        }
        let Some(scope) = self.scopes.last_mut() else { return };
        for (var, inner) in inner.variables {
            let contents = scope.variables.entry(var).or_default();
            if inner.hides_parents {
                *contents = Contents { hides_parents: true, ..Contents::default() };
            } else {
                let written = inner.components.into_iter().filter(|(_, (_, written))| *written);
                contents.components.extend(written.map(|(component, _)| (component, (None, true))));
            }
        }
    }
}

/// A value of type `ty` from its components. An array is only reused whole.
fn assemble<I: Structured>(b: &mut Builder<I>, ty: TypeId, sources: &[Source]) -> Option<Value> {
    let (first, _) = sources[0];
    if b.type_of(first) == ty
        && sources.iter().copied().eq((0..sources.len() as u32).map(|index| (first, index)))
    {
        return Some(first);
    }
    b.column(ty)?;
    let scalars: Vec<_> = sources.iter().map(|&source| component(b, source)).collect();
    Some(b.assemble(ty, &scalars))
}

fn component<I: Structured>(b: &mut Builder<I>, (value, index): Source) -> Value {
    let ty = b.type_of(value);
    match b
        .array(ty)
        .map(|(element, _)| b.component_count(element) as u32)
        .or(b.matrix(ty).map(|matrix| matrix.rows.into()))
    {
        Some(each) => {
            let part = b.extract(value, index / each);
            component(b, (part, index % each))
        }
        None => b.extract(value, index),
    }
}
