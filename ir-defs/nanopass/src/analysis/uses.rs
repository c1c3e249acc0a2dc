//! What uses each value and place.

use super::Point;
use crate::{Block, Def, Key, Program};

/// Where each value and computed place is used.
pub struct Uses {
    /// Where each definition's run of `users` ends.
    ends: Vec<u32>,
    users: Vec<Point>,
}

impl Uses {
    /// The uses in all functions.
    pub fn of(program: &dyn Program) -> Self {
        let mut found = Vec::new();
        program.functions().for_each(|(_, function)| collect(program, function.body, &mut found));
        found.sort_by_key(|&(def, _)| def);
        let mut ends = vec![0; program.def_count()];
        found.iter().for_each(|(def, _)| ends[def.index()] += 1);
        (1..ends.len()).for_each(|def| ends[def] += ends[def - 1]);
        Self { ends, users: found.into_iter().map(|(_, user)| user).collect() }
    }

    /// The users of a definition in program order, each as often as it names it.
    pub fn users(&self, def: Def) -> &[Point] {
        let Some(&end) = self.ends.get(def.index()) else { return &[] };
        let start = def.index().checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.users[start as usize..end as usize]
    }
}

fn collect(program: &dyn Program, block: Block, found: &mut Vec<(Def, Point)>) {
    for &inst in &program.block(block).insts {
        program.op(inst).visit(&mut |id| found.extend(id.def().map(|def| (def, inst.into()))));
        program.blocks_of(inst).into_iter().for_each(|inner| collect(program, inner, found));
    }
    found.extend(program.block(block).results.iter().map(|value| (value.def(), block.into())));
}
