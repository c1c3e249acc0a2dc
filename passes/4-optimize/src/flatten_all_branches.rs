use nanopass::Access;
use nanoshade_ir::memory::private_root;
use nanoshade_ir::prelude::*;

/// Removes every `if`, for targets with no flow control.
///
/// ```text
/// if (c) { a[i] = x;  discard; }    =>    j = c ? i : 0;  a[j] = c ? x : a[j];  discard_if(c);
/// ```
///
/// Both sides run. An index that only the branch made safe becomes zero where it is not taken.
/// An effect that cannot be undone by a select, such as a write that other invocations can see,
/// is an error at its place.
#[derive(Default)]
pub struct FlattenAllBranches {
    /// Whether the instruction being lowered would have run. `None` outside any branch.
    taken: Option<Value>,
}

needs!(pub Target: Core { ElementOf, DiscardIf });
runs_after!(FlattenAllBranches: Offset, Slot, Call);

impl OwnsControlFlow for FlattenAllBranches {}

impl<To: Target> Pass<To> for FlattenAllBranches {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        source.ask(refuse_effects)
    }
}

fn refuse_effects(p: &dyn Program) -> nanopass::Result<()> {
    let mut first = None;
    let branches =
        p.block(p.function(p.entry()).body).insts.iter().flat_map(|&inst| p.blocks_of(inst));
    branches.for_each(|side| {
        p.walk(side, &mut |inst| first = first.or((!can_run_anyway(p, inst)).then_some(inst)))
    });
    first.map_or(Ok(()), |inst| {
        let message =
            format!("this `{}` is inside a branch, and the target has none", p.op(inst).mnemonic());
        Err(Diagnostic::error(p.span(inst), message))
    })
}

fn can_run_anyway(p: &dyn Program, inst: Inst) -> bool {
    let op = p.op(inst);
    let is_numeric = |ty| p.numeric(ty).is_some();
    match (op.effects().reads, op.effects().writes, op.to::<Store>()) {
        (_, _, Some(store)) => {
            private_root(p, store.place).is_some() && is_numeric(p.type_at(store.place))
        }
        (Access::Nothing, Access::Nothing, _) => {
            op.to::<IfPhi>().is_none_or(|branch| branch.results.iter().copied().all(is_numeric))
        }
        (Access::Place(place), Access::Nothing, _) => !p.is_shared(place),
        _ => false,
    }
}

impl<To: Target> Rule<IfPhi, To> for FlattenAllBranches {
    fn lower(
        &mut self,
        IfPhi { condition, then, otherwise, .. }: IfPhi,
        b: &mut Lowering<Self, To>,
    ) -> Values {
        let (outer, never) = (self.taken, b.constant(false));
        let [then, otherwise] = [(then, condition), (otherwise, b.math(Op::Not, &[condition]))]
            .map(|(side, holds)| {
                // A select, because the condition may be undefined where the outer branch is not taken.
                self.taken = Some(outer.map_or(holds, |outer| b.select(outer, holds, never)));
                b.splice(self, side)
            });
        self.taken = outer;
        then.into_iter()
            .zip(otherwise)
            .map(|(then, otherwise)| b.select(condition, then, otherwise))
            .collect()
    }
}

impl<To: Target> Rule<ElementOf, To> for FlattenAllBranches {
    fn lower(
        &mut self,
        ElementOf { base, mut index }: ElementOf,
        b: &mut Lowering<Self, To>,
    ) -> Place {
        let count = b.array(b.type_at(base)).and_then(|(_, length)| length.count());
        let is_safe =
            b.literal(index).zip(count).is_some_and(|(index, count)| index.bits() < count);
        if let Some(taken) = self.taken.filter(|_| !is_safe) {
            let (unsigned, first) = (b.convert(Scalar::U32, index), b.constant(0u32));
            index = b.select(taken, unsigned, first);
        }
        b.emit(ElementOf { base, index })
    }
}

impl<To: Target> Rule<Store, To> for FlattenAllBranches {
    fn lower(&mut self, Store { place, mut value }: Store, b: &mut Lowering<Self, To>) {
        if let Some(taken) = self.taken {
            let old = b.load(place);
            value = b.select(taken, value, old);
        }
        b.store(place, value);
    }
}

impl<To: Target> Rule<Discard, To> for FlattenAllBranches {
    fn lower(&mut self, _: Discard, b: &mut Lowering<Self, To>) {
        let condition = self.taken.unwrap_or_else(|| b.constant(true));
        b.emit(DiscardIf { condition });
    }
}
