use crate::number_values::{are_equal, fingerprint};
use crate::{Structured, may_speculate, pure_value};
use nanopass::{Def, Edit, Editor, Step, generic_step};
use nanoshade_analyze::{Dominance, Point};
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;

/// Global value numbering and code motion (Click, 1995), on structured SSA.
///
/// ```text
/// t = f(a);  loop { if (c) use(t, a * b); else use(a * b); }    =>    t = f(a);  u = a * b;  loop { ... use(t, u) ... use(u) }
/// t = f(a);  if (c) use(t);                                     =>    if (c) { t = f(a);  use(t); }
/// ```
///
/// Equal pure values become one, wherever they are. Each then goes between its operands and its
/// uses: outside as many loops as it can, and otherwise inside as many branches. Anything with an
/// effect stays where it is, and so do loads, derivatives and implicit-LOD samples. What is unsafe
/// or costly to run in vain only moves inwards. What a derivative or a sample needs never does, because
/// the neighbouring fragments that skip a branch must have computed it too.
///
/// It sees only data dependencies. A value that one iteration sets for the next stays in its loop
/// because it passes through a phi, which is why a phi of `Undef` is never folded.
pub fn move_code<I: Structured>() -> Step<I, I> {
    generic_step!(I, "move_code", |module| {
        let module = Editor::run(module, &mut Merge(FxHashMap::default()))?;
        let (mut schedule, entry) = (Schedule::of(&module), module.entry());
        let bodies: Vec<_> = module.functions().map(|(_, function)| function.body).collect();
        let mut b = Builder::resume(module);
        bodies.into_iter().for_each(|body| schedule.write(&mut b, body));
        b.finish(entry)
    })
}

/// Leaves uses out of scope, until the schedule moves their definitions.
struct Merge(FxHashMap<(Option<Func>, u64), (Inst, Value)>);

impl<I: Structured> Edit<I> for Merge {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let Some(value) =
            pure_value(e.program(), inst).filter(|_| may_speculate(e.program(), inst))
        else {
            return e.keep(self, inst);
        };
        let (first, same) = *self
            .0
            .entry((e.current_function(), fingerprint(e.program(), inst)))
            .or_insert((inst, value));
        if first != inst && are_equal(e.program(), first, inst) {
            e.replace(inst, &[same])
        } else {
            e.put(inst)
        }
    }
}

/// A value moves to just before a point: an instruction that stays, or the end of a block.
struct Schedule {
    tree: Dominance,
    /// For each definition, the outermost block that it can be in, and the last point before all its uses.
    early: Vec<Option<Block>>,
    late: Vec<Option<Point>>,
    /// Whether each definition feeds an instruction that reads it from other invocations.
    is_exchanged: Vec<bool>,
    /// The instructions that may move, in program order.
    movable: Vec<(Inst, Def)>,
    /// Each block's new contents, with the position of the point that each is at.
    contents: Vec<Vec<(u32, bool, Inst)>>,
}

impl Schedule {
    fn of(p: &dyn Program) -> Self {
        let mut this = Self {
            tree: Dominance::of(p),
            early: vec![None; p.def_count()],
            late: vec![None; p.def_count()],
            is_exchanged: vec![false; p.def_count()],
            movable: Vec::new(),
            contents: vec![Vec::new(); p.block_count()],
        };
        p.functions()
            .for_each(|(_, function)| this.schedule_early(p, function.body, function.body));
        // Users come before their operands here, and so end up after them.
        for (inst, def) in std::mem::take(&mut this.movable).into_iter().rev() {
            if this.is_exchanged[def.index()] {
                this.note_use(def, inst.into());
                this.note_exchange(p, inst);
            }
            if let Some((late, early)) = this.late[def.index()].zip(this.early[def.index()]) {
                this.place(p, inst, this.best(late, early));
            }
        }
        for contents in &mut this.contents {
            contents.reverse();
            contents.sort_by_key(|&(position, is_fixed, _)| (position, is_fixed));
        }
        this
    }

    fn schedule_early(&mut self, p: &dyn Program, block: Block, top: Block) {
        p.block(block).params.iter().for_each(|param| self.early[param.index()] = Some(block));
        for &inst in &p.block(block).insts {
            if let Some(value) = pure_value(p, inst) {
                let mut early = if may_speculate(p, inst) { top } else { block };
                p.op(inst).visit(&mut |id| {
                    let operand = id.def().and_then(|def| self.early[def.index()]);
                    early = operand
                        .filter(|&home| self.tree.depth(home) > self.tree.depth(early))
                        .unwrap_or(early);
                });
                self.early[value.index()] = Some(early);
                self.movable.push((inst, value.def()));
                continue;
            }
            self.place(p, inst, inst.into());
            if p.op(inst).effects().pinned {
                self.note_exchange(p, inst);
            }
            p.results(inst).for_each(|def| self.early[def.index()] = Some(block));
            p.blocks_of(inst).into_iter().for_each(|inner| self.schedule_early(p, inner, top));
        }
        p.block(block).results.iter().for_each(|value| self.note_use(value.def(), block.into()));
    }

    fn place(&mut self, p: &dyn Program, inst: Inst, point: Point) {
        let entry = (self.tree.position(point), point == inst.into(), inst);
        self.contents[self.tree.block(point).index()].push(entry);
        p.op(inst).visit(&mut |id| id.def().into_iter().for_each(|def| self.note_use(def, point)));
    }

    fn note_exchange(&mut self, p: &dyn Program, user: Inst) {
        p.op(user).visit(&mut |id| {
            id.def().into_iter().for_each(|def| self.is_exchanged[def.index()] = true)
        });
    }

    /// Moves a definition's latest point up to the nearest one that also comes before `point`.
    fn note_use(&mut self, def: Def, point: Point) {
        let late = &mut self.late[def.index()];
        *late = self.tree.before_both(late.unwrap_or(point), point);
    }

    /// The innermost point between `late` and `early` that is in the fewest loops.
    fn best(&self, late: Point, early: Block) -> Point {
        let is_outside =
            |&at: &Point| self.tree.loops(self.tree.block(at)) <= self.tree.loops(early);
        self.tree.outwards(late).find(is_outside).unwrap_or(late)
    }

    fn write<I: Structured>(&mut self, b: &mut Builder<I>, block: Block) {
        b.take(block);
        b.at_end(block, |b| {
            for (.., inst) in std::mem::take(&mut self.contents[block.index()]) {
                b.blocks_of(inst).into_iter().for_each(|inner| self.write(b, inner));
                b.put(inst);
            }
        });
    }
}
