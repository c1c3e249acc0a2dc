use nanoshade::analyze::Liveness;
use nanoshade::prelude::*;

struct DropDeadStores(Liveness);

impl<I: Core> Edit<I> for DropDeadStores {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let target = e.op(inst).to::<Store>().and_then(|store| e.root(store.place));
        let local = target.filter(|&var| e.variable_as::<Local>(var).is_some());
        if local.is_none_or(|local| self.0.is_live_after(inst, local)) {
            e.keep(self, inst);
        }
    }
}

pub fn drop_dead_stores<I: Core>() -> Step<I, I> {
    Step::new("drop_dead_stores", |module: Module<I>| {
        let mut pass = DropDeadStores(Liveness::of(&module));
        Editor::run(module, &mut pass)
    })
}

#[test]
fn dropping_dead_stores_keeps_meaning() {
    assert_equivalent(drop_dead_stores::<Inlined>(), 200);
}
