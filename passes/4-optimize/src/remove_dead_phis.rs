use nanopass::{Def, Edit, Editor, Step, generic_step};
use nanoshade_ir::memory::polls;
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;

/// Removes phis that feed only each other, and the branches and loops that then compute nothing.
///
/// ```text
/// for (i = 0; i < n; i++) { sum += i;  unused *= 2; }    =>    for (i = 0; i < n; i++) sum += i;
/// ```
///
/// Everything is dead until an effect is found to need it. A loop that never ends has no meaning,
/// so one with no effect can go, unless it may be waiting for another invocation.
pub fn remove_dead_phis<I: nanopass::Ir>() -> Step<I, I> {
    generic_step!(I, "remove_dead_phis", |module| {
        let mut liveness = Liveness::of(&module);
        Editor::run(module, &mut liveness)
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Inst(Inst),
    Def(Def),
}

#[derive(Default)]
struct Liveness {
    /// What a phi or a construct needs, besides what its form names.
    needs: FxHashMap<Node, List<Node>>,
    parents: Vec<Option<Inst>>,
    /// The phis that each jump feeds.
    targets: FxHashMap<Inst, Vec<Def>>,
    waiting: Vec<Node>,
    insts: Vec<bool>,
    defs: Vec<bool>,
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy, Default)]
struct Landings {
    breaks: Option<Inst>,
    continues: Option<(Inst, Block)>,
    is_in_loop: bool,
}

fn params(p: &dyn Program, block: Block) -> Vec<Def> {
    p.block(block).params.iter().map(|param| param.def()).collect()
}

impl Liveness {
    fn of(p: &dyn Program) -> Self {
        let (insts, defs) = (vec![false; p.inst_count()], vec![false; p.def_count()]);
        let mut this = Self { parents: vec![None; p.inst_count()], insts, defs, ..Self::default() };
        for (_, function) in p.functions() {
            this.waiting
                .extend(p.block(function.body).results.iter().map(|value| Node::Def(value.def())));
            this.connect(p, function.body, None, Landings::default());
        }
        while let Some(node) = this.waiting.pop() {
            this.mark(p, node);
        }
        this
    }

    fn feed(&mut self, phis: &[Def], inputs: &[Value]) {
        for (&phi, input) in phis.iter().zip(inputs) {
            self.needs.entry(Node::Def(phi)).or_default().push(Node::Def(input.def()));
        }
    }

    /// Makes two lists of phis live together, where one list of inputs serves both.
    fn tie(&mut self, results: &[Def], params: &[Value]) {
        self.feed(results, params);
        let results: Values = results.iter().map(|def| def.value()).collect();
        self.feed(&params.iter().map(|param| param.def()).collect::<Vec<_>>(), &results);
    }

    fn need(&mut self, inst: Inst, node: Node) {
        self.needs.entry(Node::Inst(inst)).or_default().push(node);
    }

    fn connect(&mut self, p: &dyn Program, block: Block, parent: Option<Inst>, landings: Landings) {
        for &inst in &p.block(block).insts {
            let (op, blocks) = (p.op(inst), p.blocks_of(inst));
            self.parents[inst.index()] = parent;
            if !blocks.is_empty() || op.to::<SwitchPhi>().is_some() {
                let inner = self.connect_construct(p, inst, landings);
                blocks.into_iter().for_each(|block| self.connect(p, block, Some(inst), inner));
            } else if let (Some(BreakWith { values }), Some(target)) = (op.to(), landings.breaks) {
                self.connect_jump(inst, target, p.results(target).collect(), values);
            } else if let (Some(ContinueWith { values }), Some((target, continuing))) =
                (op.to(), landings.continues)
            {
                self.connect_jump(inst, target, params(p, continuing), values);
            } else if op.effects().is_observable() || (landings.is_in_loop && polls(p, inst)) {
                self.waiting.push(Node::Inst(inst));
            }
        }
    }

    fn connect_jump(&mut self, jump: Inst, target: Inst, phis: Vec<Def>, values: &[Value]) {
        self.need(target, Node::Inst(jump));
        self.feed(&phis, values);
        self.targets.insert(jump, phis);
    }

    fn connect_construct(&mut self, p: &dyn Program, inst: Inst, landings: Landings) -> Landings {
        let (op, results) = (p.op(inst), p.results(inst).collect::<Vec<_>>());
        let yields = |block: Block| &p.block(block).results[..];
        if let Some(&IfPhi { condition, then, otherwise, .. }) = op.to() {
            self.need(inst, Node::Def(condition.def()));
            [then, otherwise].into_iter().for_each(|side| self.feed(&results, yields(side)));
        } else if let Some(LoopPhi { initial, body, continuing, .. }) = op.to() {
            [initial, yields(*continuing)]
                .into_iter()
                .for_each(|inputs| self.feed(&params(p, *body), inputs));
            self.feed(&params(p, *continuing), yields(*body));
            return Landings {
                breaks: Some(inst),
                continues: Some((inst, *continuing)),
                is_in_loop: true,
            };
        } else if let Some(UntilPhi { initial, body, continuing, .. }) = op.to() {
            [initial, yields(*continuing)]
                .into_iter()
                .for_each(|inputs| self.feed(&params(p, *body), inputs));
            self.need(inst, Node::Def(yields(*body)[0].def()));
            self.feed(&results, &yields(*body)[1..]);
            self.tie(&results, &p.block(*continuing).params);
            return Landings { is_in_loop: true, ..landings };
        } else if let Some(SwitchPhi { selector, initial, cases }) = op.to() {
            self.need(inst, Node::Def(selector.def()));
            self.feed(&results, initial);
            for case in cases {
                self.feed(&results, yields(case.body));
                self.tie(&results, &p.block(case.body).params);
            }
            return Landings { breaks: Some(inst), ..landings };
        } else {
            self.keep_whole(p, inst);
        }
        landings
    }

    /// Nothing is known of this form's blocks, so all that goes in or out of them is needed.
    fn keep_whole(&mut self, p: &dyn Program, inst: Inst) {
        let blocks = p.blocks_of(inst).into_iter().map(|block| p.block(block));
        let values = blocks
            .flat_map(|block| block.params.iter().chain(&block.results))
            .map(|value| value.def());
        self.waiting.extend(values.chain(p.results(inst)).map(Node::Def).chain([Node::Inst(inst)]));
        p.op(inst).visit(&mut |id| self.waiting.extend(id.def().map(Node::Def)));
    }

    fn mark(&mut self, p: &dyn Program, node: Node) {
        match node {
            Node::Def(def) if !std::mem::replace(&mut self.defs[def.index()], true) => {
                self.waiting.extend(p.definition(def).map(Node::Inst));
            }
            Node::Inst(inst) if !std::mem::replace(&mut self.insts[inst.index()], true) => {
                self.waiting.extend(self.parents[inst.index()].map(Node::Inst));
                if p.blocks_of(inst).is_empty() && !self.targets.contains_key(&inst) {
                    p.op(inst).visit(&mut |id| self.waiting.extend(id.def().map(Node::Def)));
                }
            }
            _ => return,
        }
        self.waiting.extend(self.needs.remove(&node).into_iter().flatten());
    }

    fn live(&self, phis: impl IntoIterator<Item = Def>) -> Vec<bool> {
        phis.into_iter().map(|phi| self.defs[phi.index()]).collect()
    }
}

fn retain<T: Copy>(list: &mut List<T>, wanted: &[bool]) {
    let mut wanted = wanted.iter();
    list.retain(|_| wanted.next() == Some(&true));
}

impl<I: nanopass::Ir> Edit<I> for Liveness {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let (blocks, jump) = (e.blocks_of(inst), self.targets.remove(&inst));
        if !self.insts[inst.index()] {
            return;
        } else if blocks.is_empty() && jump.is_none() {
            return e.put(inst);
        }
        let results = self.live(jump.unwrap_or_else(|| e.results(inst).collect()));
        let takes: Vec<_> =
            blocks.iter().map(|&block| self.live(params(e.program(), block))).collect();
        let (is_loop, is_until) =
            (e.op(inst).to::<LoopPhi>().is_some(), e.op(inst).to::<UntilPhi>().is_some());
        for (position, &block) in blocks.iter().enumerate() {
            let yields = match position {
                0 if is_until => [&[true], &results[..]].concat(),
                _ if is_loop || is_until => takes[1 - position].clone(),
                _ => results.clone(),
            };
            e.narrow(block, &takes[position], &yields);
            e.edit_block(self, block);
        }
        let kept = e.emit_changed(inst, |op| {
            op.to_mut::<IfPhi>().into_iter().for_each(|form| retain(&mut form.results, &results));
            op.to_mut::<LoopPhi>().into_iter().for_each(|form| retain(&mut form.results, &results));
            op.to_mut::<LoopPhi>()
                .into_iter()
                .for_each(|form| retain(&mut form.initial, &takes[0]));
            op.to_mut::<UntilPhi>()
                .into_iter()
                .for_each(|form| retain(&mut form.initial, &takes[0]));
            op.to_mut::<SwitchPhi>()
                .into_iter()
                .for_each(|form| retain(&mut form.initial, &results));
            op.to_mut::<BreakWith>()
                .into_iter()
                .for_each(|form| retain(&mut form.values, &results));
            op.to_mut::<ContinueWith>()
                .into_iter()
                .for_each(|form| retain(&mut form.values, &results));
        });
        let old = e.results(inst).zip(results).filter(|&(_, is_live)| is_live);
        old.zip(kept).for_each(|((old, _), new)| e.replace_def(old, new.def()));
    }
}
