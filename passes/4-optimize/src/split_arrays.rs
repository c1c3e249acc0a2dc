use nanoshade_ir::prelude::*;
use rustc_hash::FxHashSet;

/// Splits a local array or matrix that is only indexed by constants into a local for each element.
///
/// ```text
/// vec2 a[2];  a[1] = v;    =>    vec2 a.0, a.1;  a.1 = v;
/// ```
///
/// It runs just before SSA is built, which then promotes them.
pub struct SplitArrays {
    /// The most components in a variable that is split.
    largest: u64,
    indexing: InSource<Indexing>,
    parts: Deferred<(TypeId, Vec<Place>)>,
}

impl Default for SplitArrays {
    fn default() -> Self {
        Self::up_to(256)
    }
}

needs!(pub Target: Core { Local, Forget, ElementOf });
runs_after!(SplitArrays: Struct, Subscript, SwizzleOf);

impl<To: Target> Pass<To> for SplitArrays {
    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.indexing = source.map(Indexing::of);
        Ok(())
    }
}

/// The variables that must stay whole, and those whose matrices are accessed by column.
#[derive(Default)]
struct Indexing {
    whole: FxHashSet<Var>,
    by_column: FxHashSet<Var>,
}

impl Indexing {
    fn of(p: &dyn Program) -> Self {
        let mut this = Self::default();
        p.walk_all(&mut |inst| {
            // An intrinsic takes a pointer, which only a part of an array in memory can give.
            for argument in p.op(inst).to::<Intrinsic>().into_iter().flat_map(|of| &of.arguments) {
                this.whole.extend(if let &Argument::Reference(place) = argument {
                    p.root(place)
                } else {
                    None
                });
            }
            let Some(&ElementOf { base, index }) = p.op(inst).to() else { return };
            let (ty, index) = (p.type_at(base), p.literal(index).map(Literal::bits));
            if index.zip(count(p, ty)).is_none_or(|(index, count)| index >= count) {
                this.whole.extend(p.root(base));
            } else if p.matrix(ty).is_some() {
                this.by_column.extend(p.root(base));
            }
        });
        this
    }

    /// Whether a variable's matrices are split too, if it can be split at all.
    fn splits(&self, var: Var) -> Option<bool> {
        (!self.whole.contains(&var)).then(|| self.by_column.contains(&var))
    }
}

fn count(p: &dyn Program, ty: TypeId) -> Option<u32> {
    p.matrix(ty).map(|matrix| matrix.columns.into()).or_else(|| p.array(ty)?.1.count())
}

impl<To: Target> Rule<Local, To> for SplitArrays {
    fn lower(&mut self, Local { ty }: Local, b: &mut Lowering<Self, To>) -> Var {
        let splits = b
            .source_var()
            .and_then(|var| self.indexing.as_ref().with(var).ask(|(of, var)| of.splits(var)));
        match splits.filter(|_| b.words(ty) <= self.largest && b.is_flattenable(ty)) {
            Some(by_column) => {
                let name = b.variable_name();
                self.split(b, &name, ty, by_column)
            }
            None => b.emit(Local { ty }),
        }
    }
}

impl<To: Target> Rule<ElementOf, To> for SplitArrays {
    fn lower(&mut self, element: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let part = self.parts.get(element.base).zip(b.literal(element.index));
        part.map_or_else(|| b.emit(element), |((_, parts), index)| parts[index.bits() as usize])
    }
}

impl<To: Target> Rule<Load, To> for SplitArrays {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        let Some((ty, parts)) = self.parts.get(load.place).cloned() else { return b.emit(load) };
        let parts = parts.into_iter().map(|place| self.lower(Load { place }, b)).collect();
        b.emit(Construct { ty, parts })
    }
}

impl<To: Target> Rule<Store, To> for SplitArrays {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        let Some((_, parts)) = self.parts.get(store.place).cloned() else { return b.emit(store) };
        for (index, place) in (0..).zip(parts) {
            let value = b.extract(store.value, index);
            self.lower(Store { place, value }, b);
        }
    }
}

impl<To: Target> Rule<Forget, To> for SplitArrays {
    fn lower(&mut self, Forget { variable }: Forget, b: &mut Lowering<Self, To>) {
        self.forget(b, variable.into());
    }
}

impl SplitArrays {
    /// The pass for variables of up to `largest` components.
    pub fn up_to(largest: u64) -> Self {
        Self { largest, indexing: InSource::default(), parts: Deferred::default() }
    }

    fn split<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        name: &str,
        ty: TypeId,
        by_column: bool,
    ) -> Var {
        let column = b.matrix(ty).filter(|_| by_column).map(|matrix| b.emit(matrix.column()));
        let Some((element, count)) =
            column.or(b.array(ty).map(|(element, _)| element)).zip(count(b.program(), ty))
        else {
            return b.declare(name, Local { ty });
        };
        let parts = (0..count)
            .map(|index| self.split(b, &format!("{name}.{index}"), element, by_column).into())
            .collect();
        self.parts.defer((ty, parts))
    }

    fn forget<To: Target>(&self, b: &mut Builder<To>, place: Place) {
        match self.parts.get(place) {
            Some((_, parts)) => parts.iter().for_each(|&part| self.forget(b, part)),
            None => place.as_var().into_iter().for_each(|variable| b.emit(Forget { variable })),
        }
    }
}
