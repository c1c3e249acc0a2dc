//! Structured control flow.

use crate::internal::*;
use crate::joins::Join;
use nanopass::interpret::Jump;
use spirv::{LoopControl, SelectionControl};

const LABEL_LIMIT: usize = 16_383;

/// Where the emitter is in the control flow.
#[derive(Default)]
pub(crate) struct Flow {
    /// The label of the open block. Code that control cannot reach has none, and is left out.
    pub block: Option<Id>,
    /// The enclosing loops and switches, innermost last.
    exits: Vec<Exits>,
    /// How many continuing blocks enclose this point.
    pub continuing_depth: usize,
    /// The operands of the `OpLoopMerge` that the open block must end with, if it is a loop's header.
    pub loop_merge: Option<[u32; 3]>,
    /// For each open loop, where in the code its `OpLoopMerge` names the continue target.
    pub continue_operands: Vec<usize>,
    /// The latest block that only a loop's own `if (c) break;` leads to. It may be that loop's continue target.
    after_exit: Option<Id>,
    /// The functions that are called to end the invocation, each after the instruction that it does that with.
    pub endings: Vec<(Code, Id)>,
}

/// Where `break` leads and, in a loop, `continue`.
struct Exits {
    merge: Join,
    next: Option<Join>,
}

/// What one side of an `if` does.
#[derive(Clone, Copy)]
enum Arm<'a> {
    /// It only yields these values.
    Yields(&'a [Value]),
    /// It only jumps, with these values.
    Jumps(Jump, &'a [Value]),
    Works,
}

instruction!(IfPhi, |e, form| {
    let (condition, arms) = (e.id(form.condition)?, [e.arm(form.then), e.arm(form.otherwise)]);
    let in_loop = e.flow.exits.last().is_some_and(|exits| exits.next.is_some());
    match arms {
        [Arm::Jumps(jump, carried), Arm::Yields(values)] if in_loop => {
            e.conditional_jump(form, condition, true, (jump, carried), values)
        }
        [Arm::Yields(values), Arm::Jumps(jump, carried)] if in_loop => {
            e.conditional_jump(form, condition, false, (jump, carried), values)
        }
        [Arm::Yields([]), Arm::Yields([])] => Ok(Vec::new()),
        // A phi tells its inputs apart by their blocks, so only one side can go without.
        [_, Arm::Yields(_)] => e.selection(form, condition, [false, true]),
        [Arm::Yields(_), _] => e.selection(form, condition, [true, false]),
        _ => e.selection(form, condition, [false, false]),
    }
});

instruction!(LoopPhi, |e, form| {
    let LoopPhi { initial, results, hint, body, continuing } = form;
    e.repeat(initial, results.clone(), *hint, [*body, *continuing], false)
});

instruction!(UntilPhi, |e, UntilPhi { initial, hint, body, continuing }| {
    let results = e.program.types_of(&e.program.block(*continuing).params);
    e.repeat(initial, results, *hint, [*body, *continuing], true)
});

instruction!(SwitchPhi, |e, SwitchPhi { selector, initial, cases }| {
    if cases.iter().map(|case| case.labels.len()).sum::<usize>() > LABEL_LIMIT {
        return Err(e.too_large(&format!("{LABEL_LIMIT} labels in a switch")));
    }
    e.leave_loop_header();
    let (selector, types, initial) =
        (e.id(*selector)?, e.program.types_of(initial), e.carry(initial)?);
    let mut merge = e.join(types.clone());
    let mut entries: Vec<_> = cases.iter().map(|_| e.join(types.clone())).collect();
    let mut operands = vec![selector, merge.label];
    for (case, entry) in cases.iter().zip(&mut entries) {
        e.edge(entry, initial.clone());
        operands.extend(case.labels.iter().flat_map(|label| [label.bits(), entry.label]));
        if case.default {
            operands[1] = entry.label;
        }
    }
    if operands[1] == merge.label {
        e.edge(&mut merge, initial);
    }
    e.out.effect(Code::SelectionMerge, &[merge.label, SelectionControl::NONE.bits()]);
    e.terminate(Code::Switch, &operands);

    e.flow.exits.push(Exits { merge, next: None });
    let mut arms = cases.iter().zip(entries).peekable();
    while let Some((case, entry)) = arms.next() {
        let arguments = e.arrive(entry)?;
        if let Some((_, next)) = arms.peek_mut() {
            e.block_to(case.body, arguments, next)?;
        } else {
            e.block(case.body, arguments)?;
            e.jump(Jump::Break, &e.program.block(case.body).results)?;
        }
    }
    let exits = e.leave()?;
    e.merge(exits.merge)
});

instruction!(BreakWith, |e, form| e.jump(Jump::Break, &form.values));

instruction!(ContinueWith, |e, form| e.jump(Jump::Continue, &form.values));

impl<'a> Emitter<'a> {
    fn arm(&self, block: Block) -> Arm<'a> {
        let (p, data) = (self.program, self.program.block(block));
        let mut ops = data.insts.iter().map(|&inst| p.op(inst));
        match ops.find(|op| op.to::<Constant>().is_none() && op.to::<Undef>().is_none()) {
            None => Arm::Yields(&data.results),
            Some(op) => match (op.to::<BreakWith>(), op.to::<ContinueWith>()) {
                (Some(jump), _) => Arm::Jumps(Jump::Break, &jump.values),
                (_, Some(jump)) => Arm::Jumps(Jump::Continue, &jump.values),
                _ => Arm::Works,
            },
        }
    }

    /// A selection construct. A side that is `direct` branches from the header to the merge.
    fn selection(&mut self, form: &IfPhi, condition: Id, direct: [bool; 2]) -> Result<Vec<Id>> {
        self.leave_loop_header();
        let mut merge = self.join(form.results.clone());
        let (blocks, mut labels) = ([form.then, form.otherwise], [merge.label; 2]);
        for side in 0..2 {
            if direct[side] {
                self.block(blocks[side], Vec::new())?;
                let values = self.carry(&self.program.block(blocks[side]).results)?;
                self.edge(&mut merge, values);
            } else {
                labels[side] = self.out.id();
            }
        }
        let control = match form.hint {
            None => SelectionControl::NONE,
            Some(Hint::Flatten) => SelectionControl::FLATTEN,
            Some(Hint::Keep) => SelectionControl::DONT_FLATTEN,
        };
        self.out.effect(Code::SelectionMerge, &[merge.label, control.bits()]);
        self.terminate(Code::BranchConditional, &[condition, labels[0], labels[1]]);
        for side in (0..2).filter(|&side| !direct[side]) {
            self.open(labels[side]);
            self.block_to(blocks[side], Vec::new(), &mut merge)?;
        }
        self.merge(merge)
    }

    /// A loop's `if (c) break;` or `if (c) continue;`, which needs no construct of its own.
    fn conditional_jump(
        &mut self,
        form: &IfPhi,
        condition: Id,
        jumps_if: bool,
        (jump, carried): (Jump, &[Value]),
        results: &[Value],
    ) -> Result<Vec<Id>> {
        for block in [form.then, form.otherwise] {
            let data = self.program.block(block);
            self.instructions(&data.insts[..data.insts.len() - usize::from(data.diverges)])?;
        }
        let (target, rest) = (self.jump_edge(jump, carried)?, self.out.id());
        let [then, otherwise] = if jumps_if { [target, rest] } else { [rest, target] };
        self.terminate(Code::BranchConditional, &[condition, then, otherwise]);
        self.open(rest);
        self.flow.after_exit = Some(rest);
        self.carry(results)
    }

    /// Notes an edge from here to where a jump leads, and gives that label.
    fn jump_edge(&mut self, jump: Jump, values: &[Value]) -> Result<Id> {
        let (values, mut exits) = (self.carry(values)?, std::mem::take(&mut self.flow.exits));
        let target = exits.iter_mut().rev().find_map(|exits| match jump {
            Jump::Break => Some(&mut exits.merge),
            _ => exits.next.as_mut(),
        });
        let target = target.ok_or_else(|| self.ill_formed("a jump has nowhere to go"))?;
        self.edge(target, values);
        let label = target.label;
        self.flow.exits = exits;
        Ok(label)
    }

    fn jump(&mut self, jump: Jump, values: &[Value]) -> Result<()> {
        let label = self.jump_edge(jump, values)?;
        self.terminate(Code::Branch, &[label]);
        Ok(())
    }

    /// A loop's header can end in a branch, but cannot start another construct or discard.
    pub fn leave_loop_header(&mut self) {
        if self.flow.loop_merge.is_some() {
            let body = self.out.id();
            self.terminate(Code::Branch, &[body]);
            self.open(body);
        }
    }

    fn leave(&mut self) -> Result<Exits> {
        self.flow.exits.pop().ok_or_else(|| self.ill_formed("a construct ends twice"))
    }

    /// A loop. With `until`, the first value that its body yields says whether to leave.
    fn repeat(
        &mut self,
        initial: &[Value],
        results: List<TypeId>,
        hint: Option<Hint>,
        [body, continuing]: [Block; 2],
        until: bool,
    ) -> Result<Vec<Id>> {
        self.leave_loop_header();
        let p = self.program;
        let (merge, next) =
            (self.join(results), self.join(p.types_of(&p.block(continuing).params)));
        // With no `continue` to land, the continuing block is ordinary code, and may discard.
        let latch = if until { self.out.id() } else { next.label };
        let header = self.loop_header(initial, merge.label, latch, hint)?;
        self.flow.exits.push(Exits { merge, next: Some(next) });
        self.block(body, header.parameters.clone())?;
        let has_continues = self
            .flow
            .exits
            .last()
            .and_then(|exits| exits.next.as_ref())
            .is_some_and(Join::is_reached);
        let last = self
            .flow
            .block
            .filter(|_| !until && !has_continues && self.flow.block == self.flow.after_exit);
        let mut passed_on = None;
        match &p.block(body).results[..] {
            // The end of the body needs no branch to a block of its own.
            values if let Some((label, &at)) = last.zip(self.flow.continue_operands.last()) => {
                self.out.code.words[at] = label;
                passed_on = Some(self.carry(values)?);
            }
            [exit, values @ ..] if until && self.flow.block.is_some() => {
                let exit = self.id(*exit)?;
                let (out, on) =
                    (self.jump_edge(Jump::Break, values)?, self.jump_edge(Jump::Continue, values)?);
                self.terminate(Code::BranchConditional, &[exit, out, on]);
            }
            values => self.jump(Jump::Continue, values)?,
        }
        let Exits { merge, next } = self.leave()?;
        let next = next.ok_or_else(|| self.ill_formed("a loop has no continuing block"))?;
        let mut carried = Vec::new();
        self.flow.continue_operands.pop();
        if next.is_reached() || passed_on.is_some() {
            let arguments = passed_on.map_or_else(|| self.arrive(next), Ok)?;
            let depth = self.flow.continuing_depth;
            self.flow.continuing_depth += if until { 0 } else { 1 };
            self.block(continuing, arguments)?;
            self.flow.continuing_depth = depth;
            if self.flow.block.is_some() {
                carried = self.carry(&p.block(continuing).results)?;
            }
        }
        if until && self.flow.block.is_some() {
            self.terminate(Code::Branch, &[latch]);
        }
        if self.flow.block.is_none() {
            self.open(latch);
        }
        self.back_edge(header, &carried)?;
        self.merge(merge)
    }

    /// Opens a loop's header, which also holds the body up to its first branch.
    fn loop_header(
        &mut self,
        initial: &[Value],
        merge: Id,
        next: Id,
        hint: Option<Hint>,
    ) -> Result<LoopHeader> {
        let (values, before) = (self.carry(initial)?, self.flow.block.unwrap_or_default());
        let mut header =
            LoopHeader { label: self.out.id(), parameters: Vec::new(), patches: Vec::new() };
        self.terminate(Code::Branch, &[header.label]);
        self.open(header.label);
        for (&value, id) in initial.iter().zip(values) {
            let ty = self.ty(self.program.type_of(value))?;
            header.parameters.push(self.out.value(Code::Phi, ty, &[id, before, id, next]));
            header.patches.push(self.out.code.words.len() - 2);
        }
        let control = match hint {
            None => LoopControl::NONE,
            Some(Hint::Flatten) => LoopControl::UNROLL,
            Some(Hint::Keep) => LoopControl::DONT_UNROLL,
        };
        self.flow.loop_merge = Some([merge, next, control.bits()]);
        Ok(header)
    }

    /// Branches to a loop's header, and completes its phis. A dead edge carries no values.
    fn back_edge(&mut self, header: LoopHeader, carried: &[Id]) -> Result<()> {
        let from =
            self.flow.block.ok_or_else(|| self.ill_formed("a continuing block jumps away"))?;
        for (position, (parameter, at)) in header.parameters.iter().zip(header.patches).enumerate()
        {
            let id = *carried.get(position).unwrap_or(parameter);
            self.out.code.words[at..at + 2].copy_from_slice(&[id, from]);
        }
        self.terminate(Code::Branch, &[header.label]);
        Ok(())
    }
}

/// The header of a loop that has no back edge yet.
struct LoopHeader {
    label: Id,
    parameters: Vec<Id>,
    /// For each phi, the position in the code of its input from the back edge.
    patches: Vec<usize>,
}
