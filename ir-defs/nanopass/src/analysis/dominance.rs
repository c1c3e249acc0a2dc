//! Where each instruction stands in the tree of blocks.

use super::Point;
use crate::{Block, Flow, Inst, Key, Program};

/// Dominance in structured code, which is scope: an instruction dominates what follows it in its
/// block, and all that is nested there. Every question takes constant time.
pub struct Dominance {
    /// Each instruction's block and position.
    insts: Vec<Option<(Block, u32)>>,
    blocks: Vec<Nest>,
}

#[derive(Clone, Copy, Default)]
struct Nest {
    holder: Option<Inst>,
    depth: u32,
    loops: u32,
    end: u32,
}

impl Dominance {
    /// The tree of every function.
    pub fn of(program: &dyn Program) -> Self {
        let mut this = Self {
            insts: vec![None; program.inst_count()],
            blocks: vec![Nest::default(); program.block_count()],
        };
        let mut next = 0;
        for (_, function) in program.functions() {
            this.number(program, function.body, Nest::default(), &mut next);
        }
        this
    }

    fn number(&mut self, program: &dyn Program, block: Block, nest: Nest, next: &mut u32) {
        for &inst in &program.block(block).insts {
            self.insts[inst.index()] = Some((block, *next));
            *next += 1;
            for inner in program.blocks_of(inst) {
                let repeats = matches!(program.op(inst).flow(), Flow::Cycle { .. } | Flow::Unknown);
                let (depth, loops) = (nest.depth + 1, nest.loops + u32::from(repeats));
                self.number(
                    program,
                    inner,
                    Nest { holder: Some(inst), depth, loops, end: 0 },
                    next,
                );
            }
        }
        self.blocks[block.index()] = Nest { end: *next, ..nest };
        *next += 1;
    }

    fn place(&self, inst: Inst) -> (Block, u32) {
        self.insts[inst.index()].expect("the instruction is in a block")
    }

    /// Whether control only reaches `later` by way of `first`. An instruction dominates itself.
    pub fn dominates(&self, first: Inst, later: impl Into<Point>) -> bool {
        (self.position(first)..=self.position(self.block(first))).contains(&self.position(later))
    }

    /// A number that grows in the order of the program's text. For a block it is that of its end.
    pub fn position(&self, point: impl Into<Point>) -> u32 {
        match point.into() {
            Point::Inst(inst) => self.place(inst).1,
            Point::End(block) => self.blocks[block.index()].end,
        }
    }

    /// The block that a point is directly in.
    pub fn block(&self, point: impl Into<Point>) -> Block {
        match point.into() {
            Point::Inst(inst) => self.place(inst).0,
            Point::End(block) => block,
        }
    }

    /// The instruction that a block is part of. A function's body has none.
    pub fn holder(&self, block: Block) -> Option<Inst> {
        self.blocks[block.index()].holder
    }

    /// How many instructions are around a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.blocks[block.index()].depth
    }

    /// How many of those may run it more than once.
    pub fn loops(&self, block: Block) -> u32 {
        self.blocks[block.index()].loops
    }

    /// A point, and then each instruction around it, from the inside out.
    pub fn outwards(&self, point: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(point), |&at| self.holder(self.block(at)).map(Point::Inst))
    }

    /// The last point that comes before or at both of two, on every path. It takes time in
    /// proportion to their depth. Points in different functions have none.
    pub fn before_both(&self, mut first: Point, mut second: Point) -> Option<Point> {
        while self.block(first) != self.block(second) {
            let is_deeper = self.depth(self.block(first)) > self.depth(self.block(second));
            let deeper = if is_deeper { &mut first } else { &mut second };
            *deeper = self.holder(self.block(*deeper))?.into();
        }
        Some(std::cmp::min_by_key(first, second, |&point| self.position(point)))
    }
}
