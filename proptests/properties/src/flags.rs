//! Jump lowering's promise: at most one flag of each kind for a loop, and none that nothing tests.

use nanopass::{Block, Program, Var};
use nanoshade_ir::{Load, Until};
use std::collections::BTreeSet;

const FLAGS: [&str; 2] = ["break_flag", "execute_flag"];

/// Checks the flags that `after` has beyond any variables of those names in `before`.
pub fn check(before: &dyn Program, after: &dyn Program) -> Result<(), String> {
    if !flags(before).is_empty() {
        return Ok(());
    }
    let mut tested = BTreeSet::new();
    for (_, function) in after.functions() {
        let mut outside_loops = BTreeSet::new();
        find_tests(after, function.body, &mut outside_loops, &mut tested)?;
    }
    match flags(after).difference(&tested).next() {
        Some(&flag) => Err(format!("no loop tests a `{}`", after.name(flag))),
        None => Ok(()),
    }
}

fn flags(p: &dyn Program) -> BTreeSet<Var> {
    p.functions()
        .flat_map(|(_, function)| &function.locals)
        .copied()
        .filter(|&var| FLAGS.contains(&&**p.name(var)))
        .collect()
}

fn find_tests(
    p: &dyn Program,
    block: Block,
    own: &mut BTreeSet<Var>,
    all: &mut BTreeSet<Var>,
) -> Result<(), String> {
    for &inst in &p.block(block).insts {
        let loaded = p.op(inst).to::<Load>().and_then(|load| load.place.as_var());
        own.extend(loaded.filter(|&var| FLAGS.contains(&&**p.name(var))));
        let (is_loop, mut inner) = (p.op(inst).to::<Until>().is_some(), BTreeSet::new());
        for block in p.blocks_of(inst) {
            find_tests(p, block, if is_loop { &mut inner } else { own }, all)?;
        }
        if let Some(kind) = FLAGS
            .iter()
            .find(|&&kind| inner.iter().filter(|&&var| &**p.name(var) == kind).count() > 1)
        {
            return Err(format!("a loop has more than one `{kind}`"));
        }
        all.extend(inner);
    }
    Ok(())
}
