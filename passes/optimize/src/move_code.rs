use crate::number_values::key;
use crate::{Structured, may_speculate, pure_value};
use nanopass::{Def, Edit, Editor, Step};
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
/// or costly to run in vain only moves inwards.
///
/// It sees only data dependencies. A value that one iteration sets for the next stays in its loop
/// because it passes through a phi, which is why a phi of `Undef` is never folded.
pub fn move_code<I: Structured>() -> Step<I, I> {
    Step::new("move_code", |module: Module<I>| {
        let module = Editor::run(module, &mut Merge::<I>(FxHashMap::default()))?;
        let (mut schedule, entry) = (Schedule::of(&module), module.entry());
        let bodies: Vec<_> = module.functions().map(|(_, function)| function.body).collect();
        let mut b = Builder::resume(module);
        bodies.into_iter().for_each(|body| schedule.write(&mut b, body));
        b.finish(entry)
    })
}

/// Leaves uses out of scope, until the schedule moves their definitions.
struct Merge<I: Structured>(FxHashMap<(Func, I::Op), Value>);

impl<I: Structured> Edit<I> for Merge<I> {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let Some(value) =
            pure_value(e.program(), inst).filter(|_| may_speculate(e.program(), inst))
        else {
            return e.keep(self, inst);
        };
        let first =
            *self.0.entry((e.current_function(), key::<I>(e.op_form(inst)))).or_insert(value);
        if first == value { e.put(inst) } else { e.replace(inst, &[first]) }
    }
}

/// A point in a block: just before an instruction that stays, or at the block's end.
#[derive(Clone, Copy)]
struct Point {
    block: Block,
    before: Anchor,
}

/// An instruction's position in program order.
type Anchor = u32;
const END: Anchor = Anchor::MAX;

#[derive(Clone, Copy, Default)]
struct Nest {
    /// The point of the instruction that holds the block.
    parent: Option<Point>,
    depth: u32,
    loops: u32,
}

#[derive(Default)]
struct Schedule {
    nests: Vec<Nest>,
    /// For each definition, the outermost block that it can be in, and the last point before all its uses.
    early: Vec<Block>,
    late: Vec<Option<Point>>,
    /// The instructions that stay, and those that may move, in program order.
    fixed: Vec<(Inst, Point)>,
    movable: Vec<(Inst, Def)>,
    /// Each block's new contents.
    contents: Vec<Vec<(Anchor, bool, Inst)>>,
}

impl Schedule {
    fn of(p: &dyn Program) -> Self {
        let mut this = Self {
            nests: vec![Nest::default(); p.block_count()],
            early: vec![Block::INVALID; p.def_count()],
            late: vec![None; p.def_count()],
            contents: vec![Vec::new(); p.block_count()],
            ..Self::default()
        };
        p.functions()
            .for_each(|(_, function)| this.schedule_early(p, function.body, function.body));
        for (inst, point) in std::mem::take(&mut this.fixed) {
            this.place(p, inst, point, true);
        }
        // Users come before their operands here, and so end up after them.
        for (inst, def) in std::mem::take(&mut this.movable).into_iter().rev() {
            if let Some(late) = this.late[def.index()] {
                this.place(p, inst, this.best(late, this.early[def.index()]), false);
            }
        }
        for contents in &mut this.contents {
            contents.reverse();
            contents.sort_by_key(|&(anchor, is_fixed, _)| (anchor, is_fixed));
        }
        this
    }

    fn nest(&self, block: Block) -> Nest {
        self.nests[block.index()]
    }

    fn schedule_early(&mut self, p: &dyn Program, block: Block, top: Block) {
        p.block(block).params.iter().for_each(|param| self.early[param.index()] = block);
        for &inst in &p.block(block).insts {
            if let Some(value) = pure_value(p, inst) {
                let mut early = if may_speculate(p, inst) { top } else { block };
                p.op(inst).visit(&mut |id| {
                    let operand = id
                        .def()
                        .map(|def| self.early[def.index()])
                        .filter(|&home| home != Block::INVALID);
                    early = operand
                        .filter(|&home| self.nest(home).depth > self.nest(early).depth)
                        .unwrap_or(early);
                });
                self.early[value.index()] = early;
                self.movable.push((inst, value.def()));
                continue;
            }
            let (point, Nest { depth, loops, .. }) =
                (Point { block, before: self.fixed.len() as Anchor }, self.nest(block));
            self.fixed.push((inst, point));
            p.results(inst).for_each(|def| self.early[def.index()] = block);
            for inner in p.blocks_of(inst) {
                // A form with blocks steers only if it may run them for ever.
                let loops = loops + u32::from(p.op(inst).effects().steers);
                self.nests[inner.index()] = Nest { parent: Some(point), depth: depth + 1, loops };
                self.schedule_early(p, inner, top);
            }
        }
        p.block(block)
            .results
            .iter()
            .for_each(|value| self.note_use(value.def(), Point { block, before: END }));
    }

    fn place(&mut self, p: &dyn Program, inst: Inst, point: Point, is_fixed: bool) {
        self.contents[point.block.index()].push((point.before, is_fixed, inst));
        p.op(inst).visit(&mut |id| id.def().into_iter().for_each(|def| self.note_use(def, point)));
    }

    /// Moves a definition's latest point up to the nearest one that also comes before `point`.
    fn note_use(&mut self, def: Def, mut point: Point) {
        let mut other = self.late[def.index()].unwrap_or(point);
        while other.block != point.block {
            let deeper = if self.nest(other.block).depth > self.nest(point.block).depth {
                &mut other
            } else {
                &mut point
            };
            let Some(parent) = self.nest(deeper.block).parent else { return };
            *deeper = parent;
        }
        self.late[def.index()] = Some(Point { before: point.before.min(other.before), ..point });
    }

    /// The innermost point between `late` and `early` that is in the fewest loops.
    fn best(&self, late: Point, early: Block) -> Point {
        let mut outwards = std::iter::successors(Some(late), |point| self.nest(point.block).parent);
        outwards
            .find(|point| self.nest(point.block).loops <= self.nest(early).loops)
            .unwrap_or(late)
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
