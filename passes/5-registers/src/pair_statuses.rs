use crate::internal::*;
use nanopass::{Edit, Editor, Step};
use rustc_hash::FxHashMap;

/// Writes the status of a tiled resource just before its texel, since one instruction gives both.
///
/// ```text
/// t = sample(...);  x = t * 2;  s = status(t);    =>    s = status(sample(...));  t = that sample;  x = t * 2;
/// ```
pub fn pair_statuses() -> Step<Sm5Virtual, Sm5Virtual> {
    let step = Step::new("pair_statuses", |module: Module<Sm5Virtual>| {
        let (mut pairer, p): (_, &dyn Program) = (Pairer::default(), &module);
        if !p.may_have::<Residency>() {
            return Ok(module);
        }
        p.walk_all(&mut |inst| {
            if let Some((texel, write)) = status_write(p, inst) {
                pairer.0.entry(texel).or_default().push(write.clone());
            }
        });
        Editor::run(module, &mut pairer)
    });
    step.only_for::<Residency>()
}

/// The texel whose status an instruction writes.
fn status_write(p: &dyn Program, inst: Inst) -> Option<(Value, &Write)> {
    let write = p.op(inst).to::<Write>()?;
    Some((p.made_by::<Residency>(write.value)?.texel, write))
}

/// The writes of each texel's status.
#[derive(Default)]
struct Pairer(FxHashMap<Value, Vec<Write>>);

impl Edit<Sm5Virtual> for Pairer {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Virtual>) {
        if status_write(e.program(), inst).is_some() || e.op(inst).to::<Residency>().is_some() {
            return;
        }
        e.keep(self, inst);
        let Some(texel) = e.result(inst, 0).map(|def| def.value()) else { return };
        for write in self.0.remove(&texel).unwrap_or_default() {
            let value = e.emit(Residency { texel });
            e.emit(Write { value, ..write });
        }
    }
}
