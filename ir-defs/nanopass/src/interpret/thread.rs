//! One thread of a program, with an explicit stack.

use super::registers::Register;
use super::*;
use crate::{Def, Id, Inst, Key, Shape, Span, Var, limits};
use std::cmp::Ordering;

struct Frame<'a> {
    block: Block,
    insts: &'a [Inst],
    next: usize,
    /// The first block that the current instruction entered, and how often it has come back to that.
    rounds: Option<(Block, u64)>,
    references: Vec<Address>,
    /// The regions of a function's locals.
    locals: Vec<u32>,
    /// The registers of an earlier call of the same function.
    saved: Option<Box<Registers>>,
}

/// Why [`Thread::run`] came back.
#[derive(Debug, PartialEq, Eq)]
pub enum Progress {
    /// An instruction waits for other threads.
    Paused(Inst),
    /// The entry function gave its results, or the thread was stopped and has none.
    Finished(Vec<Datum>),
}

/// One thread of a program.
pub struct Thread<'a> {
    program: &'a dyn Program,
    registers: Registers,
    shape: &'a Shape,
    frames: Vec<Frame<'a>>,
    paused: bool,
    /// May change each single value that an instruction makes.
    pub meddler: Option<Meddler<'a>>,
}

type Meddler<'a> = Box<dyn FnMut(Inst, &mut Datum) + 'a>;

impl<'a> Thread<'a> {
    /// A thread at the start of the entry function, with its variables allocated.
    pub fn start(
        program: &'a dyn Program,
        memory: &mut Memory,
        host: &mut dyn Any,
    ) -> Result<Self, Trap> {
        let mut thread = Self::with(program, Registers::new(program));
        thread.allocate(program.globals(), memory, host)?;
        thread.call(program.entry(), Vec::new(), Vec::new(), memory, host)?;
        Ok(thread)
    }

    fn with(program: &'a dyn Program, registers: Registers) -> Self {
        Self {
            program,
            shape: program.shape(),
            registers,
            frames: Vec::new(),
            paused: false,
            meddler: None,
        }
    }

    /// A thread that runs only `block`, if that needs nothing from outside it.
    pub(super) fn isolated(program: &'a dyn Program, block: Block) -> Option<Self> {
        let (mut own, mut used, mut closed) = (rustc_hash::FxHashSet::default(), Vec::new(), true);
        let yields = |block| program.block(block).results.iter().map(|value| value.def());
        used.extend(yields(block));
        program.walk(block, &mut |inst| {
            own.extend(program.results(inst));
            program.op(inst).visit(&mut |id| match id {
                Id::Block(inner) => {
                    own.extend(program.block(inner).params.iter().map(|param| param.def()));
                    used.extend(yields(inner));
                }
                Id::Value(value) => used.push(value.def()),
                Id::Type(_) => {}
                Id::Place(_) | Id::Var(_) | Id::Func(_) => closed = false,
            });
        });
        if !closed || !used.iter().all(|def| own.contains(def)) {
            return None;
        }
        let registers = Registers { base: own.iter().min()?.index(), ..Registers::default() };
        let mut thread = Self::with(program, registers);
        thread.enter(block, Vec::new());
        Some(thread)
    }

    /// Where the instruction that is running came from.
    pub fn span(&self) -> Span {
        self.current().map_or(Span::NONE, |inst| self.program.span(inst))
    }

    /// Which of two threads is further on. They are equal at one instruction, by way of the same calls and
    /// in the same round of each loop. If the one that is behind always runs first, they meet wherever they can.
    pub fn compare(&self, other: &Thread) -> Ordering {
        let mut owner = None;
        for (own, others) in self.frames.iter().zip(&other.frames) {
            let rank = |block| {
                owner.and_then(|inst| {
                    self.program.blocks_of(inst).iter().position(|&one| one == block)
                })
            };
            let position = |frame: &Frame| {
                (frame.next, frame.rounds.map(|(_, count)| count).filter(|&count| count > 1))
            };
            match if own.block == others.block {
                position(own).cmp(&position(others))
            } else {
                rank(own.block).cmp(&rank(others.block))
            } {
                Ordering::Equal => owner = own.insts.get(own.next).copied(),
                order => return order,
            }
        }
        self.frames.len().cmp(&other.frames.len())
    }

    /// Runs to the end, without waiting at pauses.
    pub fn finish(mut self, memory: &mut Memory, host: &mut dyn Any) -> Result<Vec<Datum>, Trap> {
        let mut steps = STEP_LIMIT;
        loop {
            if let Progress::Finished(results) = self.run(memory, host, &mut steps)? {
                return Ok(results);
            }
        }
    }

    /// Runs until the thread pauses or ends. Each instruction and block uses up one of `steps`.
    pub fn run(
        &mut self,
        memory: &mut Memory,
        host: &mut dyn Any,
        steps: &mut u64,
    ) -> Result<Progress, Trap> {
        let mut left = None;
        loop {
            *steps = steps.checked_sub(1).ok_or_else(|| Trap::Limit("steps".into()))?;
            let Some(inst) = self.current() else {
                if self.frames.is_empty() {
                    return Ok(Progress::Finished(
                        left.map(|left: Left| left.values).unwrap_or_default(),
                    ));
                }
                left = self.leave(None, memory);
                continue;
            };
            self.pay_for_result(inst, steps)?;
            let (op, results) = (self.program.op(inst), self.shape.results(inst));
            let mut machine =
                Machine { program: self.program, memory, host, registers: &self.registers };
            let next = match left.take() {
                Some(left) => op.resume(&mut machine, left),
                None if std::mem::take(&mut self.paused) => op.wake(&mut machine),
                None => op.eval(&mut machine),
            };
            match next? {
                Next::Done => self.advance(results, Register::Empty),
                Next::Value(mut datum) => {
                    self.meddler.iter_mut().for_each(|meddle| meddle(inst, &mut datum));
                    self.advance(results, Register::Value(datum))
                }
                Next::Place(address) => self.advance(results, Register::Place(address)),
                Next::Values(data) => {
                    self.registers.set(results, data.into_iter().map(Register::Value));
                    self.advance(std::iter::empty(), Register::Empty);
                }
                Next::Enter(block, arguments) => {
                    if let Some(frame) = self.frames.last_mut() {
                        let (first, count) = frame.rounds.get_or_insert((block, 0));
                        *count += u64::from(*first == block);
                    }
                    self.enter(block, arguments)
                }
                Next::Call(func, arguments, references) => {
                    self.call(func, arguments, references, memory, host)?
                }
                Next::Jump(jump, values) => left = self.leave(Some((jump, values)), memory),
                Next::Stop => self.frames.clear(),
                Next::Pause => {
                    self.paused = true;
                    return Ok(Progress::Paused(inst));
                }
            }
        }
    }

    /// A large value takes as long as many small ones.
    fn pay_for_result(&self, inst: Inst, steps: &mut u64) -> Result<(), Trap> {
        let value = self
            .shape
            .results(inst)
            .next()
            .map(|def| self.shape.defs[def])
            .filter(|def| !def.is_place);
        let bytes = value.map_or(0, |def| self.shape.types[def.ty.index()].bytes);
        if bytes > 64 {
            *steps = steps.saturating_sub(bytes / 64);
            if bytes > Memory::LIMIT / 16 {
                return Err(Trap::Limit(format!("{} bytes in one value", Memory::LIMIT / 16)));
            }
        }
        Ok(())
    }

    fn current(&self) -> Option<Inst> {
        let frame = self.frames.last()?;
        frame.insts.get(frame.next).copied()
    }

    /// Sets the instruction's result, if it has one, and moves past it.
    #[inline]
    fn advance(&mut self, mut results: impl Iterator<Item = Def>, content: Register) {
        if let Some(def) = results.next() {
            self.registers.set_one(def, content);
        }
        self.frames
            .last_mut()
            .into_iter()
            .for_each(|frame| (frame.next, frame.rounds) = (frame.next + 1, None));
    }

    fn enter(&mut self, block: Block, arguments: Vec<Datum>) {
        let params = self.program.block(block).params.iter().map(|param| param.def());
        self.registers.set(params, arguments.into_iter().map(Register::Value));
        self.frames.push(Frame {
            block,
            insts: &self.shape.blocks[block].insts,
            next: 0,
            rounds: None,
            references: Vec::new(),
            locals: Vec::new(),
            saved: None,
        });
    }

    fn leave(&mut self, jump: Option<(Jump, Vec<Datum>)>, memory: &mut Memory) -> Option<Left> {
        let Frame { block, references, locals, saved, .. } = self.frames.pop()?;
        locals.into_iter().for_each(|region| memory.release(region));
        let yielded = || {
            self.program
                .block(block)
                .results
                .iter()
                .map(|&value| self.registers.value(value).clone())
        };
        let (jump, values) =
            jump.map_or_else(|| (None, yielded().collect()), |(jump, values)| (Some(jump), values));
        if let Some(saved) = saved {
            self.registers = *saved;
        }
        Some(Left { block, jump, values, references })
    }

    fn call(
        &mut self,
        func: Func,
        arguments: Vec<Datum>,
        references: Vec<Address>,
        memory: &mut Memory,
        host: &mut dyn Any,
    ) -> Result<(), Trap> {
        if self.frames.len() > 2 * limits::NESTING {
            return Err(Trap::Limit(format!("{} nested calls and blocks", 2 * limits::NESTING)));
        }
        let function = self.program.function(func);
        let is_recursive = self.frames.iter().any(|frame| frame.block == function.body);
        let saved = is_recursive.then(|| Box::new(self.registers.clone()));
        let params = function.references.iter().filter_map(|place| place.def());
        self.registers.set(params, references.iter().cloned().map(Register::Place));
        self.allocate(&function.locals, memory, host)?;
        self.enter(function.body, arguments);
        let locals = function
            .locals
            .iter()
            .map(|var| self.registers.variables[var.index()].region)
            .collect();
        if let Some(frame) = self.frames.last_mut() {
            (frame.references, frame.locals, frame.saved) = (references, locals, saved);
        }
        Ok(())
    }

    fn allocate(
        &mut self,
        variables: &[Var],
        memory: &mut Memory,
        host: &mut dyn Any,
    ) -> Result<(), Trap> {
        for (var, form) in
            variables.iter().filter_map(|&var| Some((var, self.program.variable(var)?)))
        {
            let mut machine =
                Machine { program: self.program, memory, host, registers: &self.registers };
            self.registers.variables[var.index()] = form.allocate(&mut machine)?;
        }
        Ok(())
    }
}
