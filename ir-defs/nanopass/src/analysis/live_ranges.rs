//! For how long each value must be kept.

use super::{Dominance, Point, Uses};
use crate::{Block, Def, Inst, Key, Program};
use std::ops::Range;

/// For each value and computed place, the [positions](Dominance::position) after which it may still
/// be used. A use inside a loop keeps a value from outside it until the loop ends.
///
/// A range has no holes, so it also covers a branch that does not use the value.
pub struct LiveRanges(Vec<Range<u32>>);

impl LiveRanges {
    /// The ranges in all functions.
    pub fn of(program: &dyn Program, tree: &Dominance) -> Self {
        let (uses, mut ranges) = (Uses::of(program), vec![0..0; program.def_count()]);
        let mut define = |def: Def, home: Block, start: u32| {
            let end = uses.users(def).iter().map(|&user| kept_until(program, tree, home, user));
            ranges[def.index()] = start..end.max().unwrap_or(start);
        };
        for (_, function) in program.functions() {
            let (body, mut insts) = (function.body, Vec::new());
            program.walk(body, &mut |inst| insts.push(inst));
            for def in function.references.iter().filter_map(|place| place.def()) {
                define(def, body, start(program, tree, body));
            }
            for block in insts.iter().flat_map(|&inst| program.blocks_of(inst)).chain([body]) {
                for param in &program.block(block).params {
                    define(param.def(), block, start(program, tree, block));
                }
            }
            for inst in insts {
                let made = end(program, tree, inst);
                program.results(inst).for_each(|def| define(def, tree.block(inst), made));
            }
        }
        Self(ranges)
    }

    /// The range of a definition. It is empty if nothing uses it.
    pub fn range(&self, def: Def) -> Range<u32> {
        self.0[def.index()].clone()
    }
}

fn start(program: &dyn Program, tree: &Dominance, block: Block) -> u32 {
    tree.position(program.block(block).insts.first().map_or(block.into(), |&at| Point::Inst(at)))
}

/// The last position in an instruction.
fn end(program: &dyn Program, tree: &Dominance, inst: Inst) -> u32 {
    program.blocks_of(inst).last().map_or(tree.position(inst), |&block| tree.position(block))
}

/// Where a value of the block `home` is needed until, for the sake of one use.
fn kept_until(program: &dyn Program, tree: &Dominance, home: Block, user: Point) -> u32 {
    let repeated = |&at: &Point| tree.loops(tree.block(at)) > tree.loops(home);
    let outermost = tree.outwards(user).take_while(repeated).last();
    match outermost.and_then(|at| tree.holder(tree.block(at))) {
        Some(repeater) => end(program, tree, repeater) + 1,
        None => tree.position(user),
    }
}
