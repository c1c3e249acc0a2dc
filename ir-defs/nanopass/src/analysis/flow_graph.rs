//! The ways that control can go from point to point, worked out from each form's [`Flow`].

use super::Point;
use crate::interpret::Jump;
use crate::{Block, Catch, Flow, Inst, List, Program};

/// Where control goes. `None` is out of the function.
type Target = Option<Point>;

pub(super) struct FlowGraph<'a> {
    program: &'a dyn Program,
    /// Every point, by [position](super::Dominance::position), with where control can go from it.
    pub points: Vec<(Point, List<Target>)>,
}

/// Where the jumps in a block land.
#[derive(Default)]
struct Landings {
    breaks: Target,
    continues: Target,
}

impl<'a> FlowGraph<'a> {
    pub fn of(program: &'a dyn Program) -> Self {
        let mut graph = Self { program, points: Vec::new() };
        for (_, function) in program.functions() {
            graph.add(function.body, [None][..].into(), &Landings::default());
        }
        graph
    }

    pub fn start(&self, block: Block) -> Point {
        self.program.block(block).insts.first().map_or(block.into(), |&inst| inst.into())
    }

    fn add(&mut self, block: Block, after: List<Target>, landings: &Landings) {
        let insts = &self.program.block(block).insts;
        for (position, &inst) in insts.iter().enumerate() {
            let next = insts.get(position + 1).map_or(block.into(), |&next| next.into());
            match &self.program.blocks_of(inst)[..] {
                [] => self.points.push((inst.into(), self.targets(inst, next, landings))),
                blocks => self.add_construct(inst, blocks, Some(next), landings),
            }
        }
        let is_reached = !self.program.block(block).diverges;
        self.points.push((block.into(), if is_reached { after } else { List::new() }));
    }

    fn targets(&self, inst: Inst, next: Point, landings: &Landings) -> List<Target> {
        let op = self.program.op(inst);
        match op.jump() {
            Some(Jump::Break) => [landings.breaks][..].into(),
            Some(Jump::Continue) => [landings.continues][..].into(),
            _ if op.diverges(self.program) => [None][..].into(),
            _ if op.effects().steers => [Some(next), None][..].into(),
            _ => [Some(next)][..].into(),
        }
    }

    fn add_construct(&mut self, inst: Inst, blocks: &[Block], next: Target, outer: &Landings) {
        let op = self.program.op(inst);
        let starts: List<_> = blocks.iter().map(|&block| Some(self.start(block))).collect();
        let entries = match op.flow() {
            Flow::Cycle { .. } => starts[..1].into(),
            Flow::OneOf | Flow::FallThrough { may_skip: false } => starts.clone(),
            Flow::Unknown | Flow::FallThrough { .. } => {
                starts.iter().copied().chain([next]).collect()
            }
        };
        self.points.push((inst.into(), entries));
        for (position, &block) in blocks.iter().enumerate() {
            let following = starts.get(position + 1).copied();
            let (onwards, exit) = match op.flow() {
                Flow::Unknown => (Some(inst.into()), None),
                Flow::OneOf => (next, None),
                Flow::FallThrough { .. } => (following.unwrap_or(next), None),
                Flow::Cycle { exit_after } => {
                    (following.unwrap_or(starts[0]), exit_after.filter(|&last| last == block))
                }
            };
            let landing = |jump, here, passed_on| {
                let is_caught = matches!(op.catches(jump, block, self.program), Catch::Takes(_));
                if is_caught { here } else { passed_on }
            };
            let after_break = if op.flow() == Flow::Unknown { onwards } else { next };
            let landings = Landings {
                breaks: landing(Jump::Break, after_break, outer.breaks),
                continues: landing(Jump::Continue, onwards, outer.continues),
            };
            self.add(block, [onwards].into_iter().chain(exit.map(|_| next)).collect(), &landings);
        }
    }
}
