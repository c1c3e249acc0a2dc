//! What is known on the way to an instruction, and what values come to if that is so.

use crate::internal::*;
use crate::terms::is_bool;
use nanopass::Editor;
use rustc_hash::FxHashMap;
use std::cell::Cell;

pub type Code = Editor<Sm5Ssa>;

/// How many instructions one question may look at.
const FUEL: u32 = 256;

/// A block that is being edited.
pub struct Frame {
    /// The branch or the loop that it belongs to. A function's body has none.
    pub holder: Option<Inst>,
    pub role: Role,
    /// The instructions that are yet to be edited, with the next one last.
    pub rest: Vec<Inst>,
    /// What the holder's results are, if it ends after this block.
    pub results: Values,
}

pub enum Role {
    Function,
    Side,
    Body(Exits),
    /// No jump may leave the code between two rounds.
    Continuing,
}

/// The ways out of a loop.
pub struct Exits {
    /// The condition at the end of its body.
    pub last: Value,
    /// The positions of the results that are used.
    pub wanted: List<usize>,
    /// What each `break` carries.
    pub breaks: Vec<Values>,
    pub has_jumps: bool,
}

/// A lane of a `bool`, and whether it holds.
pub type Fact = ((Value, u8), bool);

#[derive(Default)]
pub struct Path {
    pub frames: Vec<Frame>,
    /// Whether each instruction is yet to be edited, or to be finished.
    pub is_ahead: Vec<bool>,
    truths: FxHashMap<(Value, u8), bool>,
    learned: Vec<Fact>,
    fuel: Cell<u32>,
}

/// The instruction and the operands, if a value is made by logic or is a plain choice.
fn logic(p: &dyn Program, value: Value) -> Option<(AluOp, Values)> {
    let Alu { op, operands, saturate: false, .. } = p.made_by(value)? else { return None };
    let is_logic = matches!(op, AluOp::Not | AluOp::And | AluOp::Or) && is_bool(p, value);
    let is_plain = || operands.iter().all(|&operand| operand == operand.value.into());
    ((is_logic || *op == AluOp::Movc) && is_plain())
        .then(|| (*op, operands.iter().map(|operand| operand.value).collect()))
}

impl Path {
    /// How many facts there are, for [`forget`](Self::forget).
    pub fn mark(&self) -> usize {
        self.learned.len()
    }

    /// Drops the facts since a mark, and gives them.
    pub fn forget(&mut self, mark: usize) -> Vec<Fact> {
        self.learned[mark..].iter().for_each(|fact| _ = self.truths.remove(&fact.0));
        self.learned.split_off(mark)
    }

    /// Adds a fact, and says whether it is new.
    pub fn learn(&mut self, (lane, holds): Fact) -> bool {
        let is_new = !self.truths.contains_key(&lane);
        if is_new {
            self.truths.insert(lane, holds);
            self.learned.push((lane, holds));
        }
        is_new
    }

    /// Adds that the first lane of `condition` is `holds`, and what plainly follows.
    pub fn assume(&mut self, p: &dyn Program, condition: Value, holds: bool) {
        let (mut waiting, mut fuel) = (List::from_slice(&[((condition, 0), holds)]), 0..FUEL);
        while let Some((((value, lane), holds), _)) = waiting.pop().zip(fuel.next()) {
            if !is_bool(p, value) || !self.learn(((value, lane), holds)) {
                continue;
            }
            match (p.made_by(value), logic(p, value)) {
                (Some(Pick { value, lanes, .. }), _) => {
                    waiting.push(((*value, lanes[usize::from(lane)]), holds))
                }
                (_, Some((AluOp::Not, operands))) => waiting.push(((operands[0], lane), !holds)),
                (_, Some((op, operands))) if op == if holds { AluOp::And } else { AluOp::Or } => {
                    waiting.extend(operands.iter().map(|&operand| ((operand, lane), holds)))
                }
                _ => {}
            }
        }
    }

    /// The instruction that makes a definition, if that has not run yet.
    pub fn ahead(&self, p: &dyn Program, def: nanopass::Def) -> Option<Inst> {
        p.definition(def).filter(|inst| self.is_ahead.get(inst.index()) == Some(&true))
    }

    /// Whether a `bool` is known to hold in all its lanes, or in none.
    pub fn truth(&self, e: &Code, value: Value) -> Option<bool> {
        self.fuel.set(FUEL);
        self.in_all_lanes(e, value)
    }

    /// The frame of the innermost loop, or else of the function, and then those of the sides within it.
    pub fn innermost(&self) -> &[Frame] {
        let start = self.frames.iter().rposition(|frame| !matches!(frame.role, Role::Side));
        &self.frames[start.unwrap_or(0)..]
    }

    /// Whether the innermost loop is known to end with this round.
    pub fn is_leaving_loop(&self, e: &Code) -> bool {
        matches!(&self.innermost()[0].role, Role::Body(exits) if self.truth(e, exits.last) == Some(true))
    }

    /// The earliest value that is known to be the same.
    pub fn resolve(&self, e: &Code, value: Value) -> Value {
        self.fuel.set(FUEL);
        let same = |&value: &Value| self.chosen(e, value);
        std::iter::successors(Some(e.latest(value)), same).last().unwrap_or(value)
    }

    fn spend(&self) -> Option<()> {
        self.fuel.get().checked_sub(1).map(|left| self.fuel.set(left))
    }

    fn in_all_lanes(&self, e: &Code, value: Value) -> Option<bool> {
        let first = self.in_lane(e, value, 0)?;
        (1..e.lanes(value)).all(|lane| self.in_lane(e, value, lane) == Some(first)).then_some(first)
    }

    fn in_lane(&self, e: &Code, value: Value, lane: u8) -> Option<bool> {
        let (p, value) = (e.program(), e.latest(value));
        self.spend().filter(|()| is_bool(p, value))?;
        if let Some(&holds) = self.truths.get(&(value, lane)) {
            return Some(holds);
        } else if let Some(Immediate { lanes }) = p.made_by(value) {
            return Some(lanes[usize::from(lane)].bits() != 0);
        } else if let Some(Pick { value, lanes, .. }) = p.made_by(value) {
            return self.in_lane(e, *value, lanes[usize::from(lane)]);
        }
        let of = |operand| self.in_lane(e, operand, lane);
        match logic(p, value) {
            Some((AluOp::Not, operands)) => of(operands[0]).map(|holds| !holds),
            Some((AluOp::Movc, operands)) => match of(operands[0]) {
                Some(holds) => of(operands[2 - usize::from(holds)]),
                None => of(operands[1]).filter(|&then| of(operands[2]) == Some(then)),
            },
            Some((op, operands)) => {
                let decisive = Some(op == AluOp::Or);
                match of(operands[0]) {
                    first if first == decisive => first,
                    first => {
                        of(operands[1]).filter(|&last| first.is_some() || Some(last) == decisive)
                    }
                }
            }
            None => of(self.yielded(e, value)?),
        }
    }

    /// The operand or the yield that a value is known to be.
    fn chosen(&self, e: &Code, value: Value) -> Option<Value> {
        self.spend()?;
        let same = match logic(e.program(), value) {
            Some((AluOp::Not, _)) => return None,
            Some((AluOp::Movc, operands)) => {
                operands[2 - usize::from(self.in_all_lanes(e, operands[0])?)]
            }
            Some((op, operands)) => {
                let is_idle =
                    |at: usize| self.in_all_lanes(e, operands[at]) == Some(op == AluOp::And);
                operands[1 - (0..2).find(|&at| is_idle(at))?]
            }
            None => self.yielded(e, value)?,
        };
        Some(e.latest(same)).filter(|&same| e.type_of(same) == e.type_of(value))
    }

    /// What a result is, if its instruction is open or is a later branch that is decided.
    fn yielded(&self, e: &Code, value: Value) -> Option<Value> {
        let inst = self.ahead(e.program(), value.def())?;
        let at = value.index() - e.result(inst, 0)?.index();
        if let Some(branch) = e.op(inst).to::<IfPhi>().filter(|_| !self.is_open(inst)) {
            let holds = self.in_all_lanes(e, branch.condition)?;
            let side = if holds { branch.then } else { branch.otherwise };
            return e.block(side).results.get(at).copied();
        }
        let frame = self.frames.iter().rfind(|frame| frame.holder == Some(inst))?;
        frame.results.get(at).copied()
    }

    fn is_open(&self, inst: Inst) -> bool {
        self.frames.iter().any(|frame| frame.holder == Some(inst))
    }
}
