//! From blocks and branches to nested control flow. SPIR-V's merge instructions say where each construct ends.

use crate::internal::*;
use crate::reader::Made;

/// Where the reader is in a function.
#[derive(Default)]
pub struct Flow {
    /// The loops and switches that are open, the innermost last.
    exits: Vec<Exit>,
    entered: FxHashSet<Id>,
    read: FxHashSet<Id>,
}

struct Exit {
    merge: Id,
    /// For a loop, its header and its continue target.
    cycle: Option<(Id, Id)>,
    /// For a switch, what is set to leave the loop around it too.
    leaves_loop: Option<Var>,
}

/// How a run of blocks has ended.
#[derive(Clone, Copy, PartialEq)]
enum End {
    /// At one of the blocks where it was to stop.
    Reached(Id),
    /// At the branch that ends a loop's continue construct, which goes round again if the value is true.
    Repeats(Value),
    Left,
}

impl Flow {
    pub fn has_read(&self, id: Id) -> bool {
        self.read.contains(&id)
    }

    pub fn note_read(&mut self, id: Id) {
        self.read.insert(id);
    }

    fn innermost_loop(&self) -> Option<(Id, Id, Id)> {
        self.exits
            .iter()
            .rev()
            .find_map(|exit| exit.cycle.map(|(header, next)| (header, next, exit.merge)))
    }

    fn is_jump(&self, target: Id) -> bool {
        self.exits.last().is_some_and(|exit| exit.merge == target)
            || self.innermost_loop().is_some_and(|(_, next, merge)| [next, merge].contains(&target))
    }
}

fn hint(control: u32) -> Option<Hint> {
    // Selections and loops have these two bits in common.
    [None, Some(Hint::Flatten), Some(Hint::Keep), None][control as usize & 3]
}

impl Reader<'_> {
    pub fn body(&mut self, first: Id) -> Read {
        self.run(first, &FxHashSet::default(), false).map(drop)
    }

    /// Goes to `label`, and reads blocks until one of `stops` or a jump. If it `is_inside`, the first is read whatever it is.
    fn run(&mut self, mut label: Id, stops: &FxHashSet<Id>, mut is_inside: bool) -> Read<End> {
        loop {
            if !is_inside && stops.contains(&label) {
                return Ok(End::Reached(label));
            } else if self.b.has_diverged() || (!is_inside && self.jump(label)) {
                return Ok(End::Left);
            }
            let (rest, merge, last) = match self.index.block(label)? {
                [rest @ .., merge, last]
                    if matches!(merge.code, Code::SelectionMerge | Code::LoopMerge) =>
                {
                    (rest, Some(merge), last)
                }
                [rest @ .., last] => (rest, None, last),
                [] => return invalid("a block is empty"),
            };
            let is_open = self.flow.innermost_loop().is_some_and(|(header, ..)| header == label);
            if let Some(merge) =
                merge.filter(|merge| merge.code == Code::LoopMerge && !(is_inside && is_open))
            {
                (label, is_inside) = (self.cycle(label, merge)?, false);
                continue;
            }
            if !self.flow.entered.insert(label) {
                return invalid("the control flow is not structured");
            }
            rest.iter().try_for_each(|instruction| self.instruction(instruction))?;
            self.b.span = last.span;
            match self.end_block(
                label,
                merge.filter(|merge| merge.code == Code::SelectionMerge),
                last,
                stops,
            )? {
                Ok(next) => (label, is_inside) = (next, false),
                Err(end) => return Ok(end),
            }
        }
    }

    pub fn phi(&mut self, phi: &Instruction) -> Read<Made> {
        let carrier = self.carrier(phi.id, true)?;
        Ok(Made::Value(self.b.load(carrier)))
    }

    /// Sets the phis of all the blocks that may be next. Each way to a block sets its phis, so that harms no other.
    fn set_phis(&mut self, from: Id, targets: &[Id]) -> Read {
        for &target in targets {
            for phi in self
                .index
                .block(target)?
                .iter()
                .take_while(|of| matches!(of.code, Code::Phi | Code::ExtInst))
                .filter(|of| of.code == Code::Phi)
            {
                let incoming = expect(
                    phi.operands.chunks_exact(2).find(|pair| pair[1] == from),
                    "a value for each way to a phi",
                )?;
                let (value, carrier) = (self.value(incoming[0])?, self.carrier(phi.id, true)?);
                self.b.store(carrier, value);
            }
        }
        self.checked(())
    }

    /// Emits the `break` or the `continue` that leads to `target`, if one does.
    fn jump(&mut self, target: Id) -> bool {
        if !self.flow.is_jump(target) {
            return false;
        }
        if self.flow.innermost_loop().is_some_and(|(_, next, _)| next == target) {
            self.b.emit(Continue);
            return true;
        }
        for exit in self.flow.exits.iter_mut().rev().take_while(|exit| exit.merge != target) {
            let flag = *exit.leaves_loop.get_or_insert_with(|| self.b.flag("leaves_loop"));
            self.b.set(flag, true);
        }
        self.b.emit(Break);
        true
    }

    /// A block that runs from `label`, and how that has ended.
    fn arm(&mut self, label: Id, stops: &FxHashSet<Id>, is_inside: bool) -> Read<(Block, End)> {
        let mut end = End::Left;
        let block = self.nested(|this| {
            end = this.run(label, stops, is_inside)?;
            Ok(if let End::Repeats(again) = end { Some(again) } else { None })
        })?;
        Ok((block, end))
    }

    /// Gives the block to go on with, or else how the run ends.
    fn end_block(
        &mut self,
        label: Id,
        merge: Option<&Instruction>,
        last: &Instruction,
        stops: &FxHashSet<Id>,
    ) -> Read<Result<Id, End>> {
        match (last.code, &last.operands[..]) {
            (Code::Branch, &[target]) => {
                return self.set_phis(label, &[target]).map(|()| Ok(target));
            }
            (Code::BranchConditional, &[condition, then, otherwise, ..]) => {
                let condition = self.value(condition)?;
                self.set_phis(label, &[then, otherwise])?;
                return self.branch(condition, [then, otherwise], merge, stops);
            }
            (Code::Switch, _) => {
                return self.switch(label, last, expect(merge, "a merge")?.operand(0)?).map(Ok);
            }
            (Code::Return | Code::ReturnValue, ids) => {
                self.values(ids).map(|values| self.b.emit(Return { values }))?
            }
            (Code::Kill | Code::TerminateInvocation, _) => self.kill(),
            (Code::IgnoreIntersectionKHR | Code::TerminateRayKHR | Code::EmitMeshTasksEXT, _) => {
                drop(self.request(last)?)
            }
            (Code::Unreachable, _) => {}
            (code, _) => return unsupported(format_args!("`Op{code:?}` at the end of a block")),
        }
        Ok(Err(End::Left))
    }

    fn branch(
        &mut self,
        condition: Value,
        targets: [Id; 2],
        merge: Option<&Instruction>,
        stops: &FxHashSet<Id>,
    ) -> Read<Result<Id, End>> {
        let jumps = targets.map(|target| self.flow.is_jump(target) && !stops.contains(&target));
        if let Some((header, ..)) = self.flow.innermost_loop().filter(|&(header, ..)| {
            targets.contains(&header) && stops.contains(&header) && jumps.contains(&true)
        }) {
            return Ok(Err(End::Repeats(if targets[0] == header {
                condition
            } else {
                self.b.math(Op::Not, &[condition])
            })));
        } else if targets[0] == targets[1] && merge.is_none() {
            return Ok(Ok(targets[0]));
        }
        // With no merge, one side jumps and the other goes on.
        let next = match merge {
            Some(merge) => Some(merge.operand(0)?),
            None => jumps.iter().position(|&jumps| jumps).map(|side| targets[1 - side]),
        };
        let own = next.map(|next| FxHashSet::from_iter([next]));
        let (then, first) = self.arm(targets[0], own.as_ref().unwrap_or(stops), false)?;
        let (otherwise, second) = if targets[0] == targets[1] {
            (then, first)
        } else {
            self.arm(targets[1], own.as_ref().unwrap_or(stops), false)?
        };
        if targets[0] == targets[1] {
            self.b.unnest(then);
        } else {
            self.b.emit(If {
                condition,
                hint: merge.and_then(|merge| hint(*merge.operands.get(1)?)),
                then,
                otherwise,
            });
        }
        self.checked(next.ok_or(if first == End::Left { second } else { first }))
    }

    /// Reads a whole loop, and gives the block after it.
    fn cycle(&mut self, header: Id, merge: &Instruction) -> Read<Id> {
        let (after, next, hint) = (merge.operand(0)?, merge.operand(1)?, hint(merge.operand(2)?));
        if self.flow.entered.contains(&header) {
            return invalid("the control flow is not structured");
        }
        self.flow.exits.push(Exit { merge: after, cycle: Some((header, next)), leaves_loop: None });
        let body = if next == header {
            self.nested(|_| Ok(None))?
        } else {
            self.arm(header, &FxHashSet::from_iter([next]), true)?.0
        };
        let (continuing, end) = self.arm(next, &FxHashSet::from_iter([header]), true)?;
        self.flow.exits.pop();
        self.b.span = merge.span;
        if let End::Repeats(_) = end {
            self.b.emit(DoWhile { hint, body, condition: continuing });
        } else {
            let condition = self.nested(|_| Ok(None))?;
            self.b.emit(For { hint, condition, body, step: continuing });
        }
        self.checked(after)
    }

    /// A switch's selector and its labels in 32 bits, each label with its target.
    fn selector(&mut self, switch: &Instruction) -> Read<(Value, Vec<(Literal, Id)>)> {
        let value = self.value(switch.operand(0)?)?;
        let scalar = self.b.numeric_of(value).map(|of| of.scalar).filter(|of| of.is_integer());
        let scalar = expect(scalar, "an integer")?;
        if scalar.bits() <= 32 {
            // A narrow label fills its word as its type does.
            let (wide, pairs) = (scalar.widened(), switch.from(2).chunks_exact(2));
            return Ok((
                self.b.convert(wide, value),
                pairs.map(|pair| (Literal::new(wide, pair[0]), pair[1])).collect(),
            ));
        }
        // Longer labels are numbered from 1.
        let (mut selector, mut pairs) = (self.b.constant(0u32), Vec::new());
        for (number, case) in (1u32..).zip(switch.from(2).chunks_exact(3)) {
            let label = self.b.constant(Literal::from_cell(
                scalar,
                u64::from(case[1]) << 32 | u64::from(case[0]),
            ));
            let (matches, chosen) = (self.b.math(Op::Eq, &[value, label]), self.b.constant(number));
            selector = self.checked(()).map(|()| self.b.select(matches, chosen, selector))?;
            pairs.push((number.into(), case[2]));
        }
        self.checked((selector, pairs))
    }

    fn switch(&mut self, label: Id, switch: &Instruction, merge: Id) -> Read<Id> {
        let ((selector, pairs), default) = (self.selector(switch)?, switch.operand(1)?);
        let (mut targets, mut labels) =
            (vec![default], FxHashMap::from_iter([(default, Vec::new())]));
        for (literal, target) in pairs {
            labels
                .entry(target)
                .or_insert_with(|| {
                    targets.push(target);
                    Vec::new()
                })
                .push(literal);
        }
        self.set_phis(label, &targets)?;
        let starts: FxHashSet<_> = targets
            .iter()
            .copied()
            .filter(|&target| target != merge && !self.flow.is_jump(target))
            .collect();
        self.flow.exits.push(Exit { merge, cycle: None, leaves_loop: None });
        let mut arms = FxHashMap::default();
        for &target in &targets {
            let (body, end) = self.arm(target, &starts, starts.contains(&target))?;
            if end == End::Left {
                self.b.at_end(body, |b| b.emit(Break));
            }
            arms.insert(
                target,
                (
                    Case {
                        labels: labels.remove(&target).unwrap_or_default(),
                        default: target == default,
                        body,
                    },
                    end,
                ),
            );
        }
        // Each arm comes just before the one that it falls into.
        let fallen_into: FxHashSet<_> = arms
            .values()
            .filter_map(|&(_, end)| if let End::Reached(next) = end { Some(next) } else { None })
            .collect();
        let mut cases = Vec::new();
        for mut end in targets
            .iter()
            .filter(|target| !fallen_into.contains(target))
            .map(|&target| End::Reached(target))
        {
            while let End::Reached(next) = end {
                let case;
                (case, end) = expect(arms.remove(&next), "one arm at most to fall into another")?;
                cases.push(case);
            }
        }
        let flag = expect(
            self.flow.exits.pop().filter(|_| arms.is_empty()),
            "arms that do not fall into each other",
        )?
        .leaves_loop;
        flag.into_iter().for_each(|flag| self.b.set(flag, false));
        self.b.emit(Switch { selector, cases });
        if let Some(flag) = flag {
            let (leaves, then) = (self.b.load(flag), self.b.nested(|b| b.emit(Break)));
            self.b.when(leaves, then);
        }
        self.checked(merge)
    }
}
