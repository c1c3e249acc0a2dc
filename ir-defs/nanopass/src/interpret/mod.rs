//! The one interpreter. It only steps through blocks: each form's `eval` gives the meaning.
//!
//! A form with blocks does not run them. It asks for one with [`Next::Enter`], and is resumed when
//! that ends. So a [`Thread`] can pause anywhere, and a host can run many in step.

mod address;
mod cell;
mod datum;
mod memory;
mod races;
mod registers;
mod thread;
mod trap;

pub use address::{Address, Displacement};
pub use cell::{Cell, Symbol};
pub use datum::{Bits, Datum};
pub use memory::{Memory, SymbolicMemory};
pub use registers::Registers;
pub use thread::{Progress, Thread};
pub use trap::Trap;

use crate::{Block, Func, Id, Inst, Place, Program, Value};
use derive_more::From;
use std::any::Any;

/// What an instruction does.
pub type Eval = Result<Next, Trap>;

/// A way to leave blocks early. Each enclosing instruction may catch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    /// Out of a loop or a switch.
    Break,
    /// To a loop's next iteration.
    Continue,
    /// Out of the function.
    Return,
}

/// What a thread does after asking an instruction.
#[derive(From)]
pub enum Next {
    /// The instruction is done, with no result.
    Done,
    /// It is done, with one value.
    Value(Datum),
    /// It is done, with a place.
    Place(Address),
    /// It is done, with any number of values.
    Values(Vec<Datum>),
    /// Run a block with these arguments, then resume the instruction.
    #[from(skip)]
    Enter(Block, Vec<Datum>),
    /// Run a function with these arguments and references, then resume the instruction.
    #[from(skip)]
    Call(Func, Vec<Datum>, Vec<Address>),
    /// Leave the block, with these values.
    #[from(skip)]
    Jump(Jump, Vec<Datum>),
    /// Let the host run other threads, then wake the instruction.
    #[from(skip)]
    Pause,
    /// End the thread.
    #[from(skip)]
    Stop,
}

/// How a block ended.
#[derive(Clone)]
pub struct Left {
    /// The block.
    pub block: Block,
    /// The jump that left it, or `None` if it ran to its end.
    pub jump: Option<Jump>,
    /// What the block yielded, or the jump carried.
    pub values: Vec<Datum>,
    /// Where a function's references point, if the block is its body.
    pub references: Vec<Address>,
}

impl From<Left> for Next {
    fn from(left: Left) -> Self {
        match left.jump {
            Some(jump) => Next::Jump(jump, left.values),
            None => Next::Values(left.values),
        }
    }
}

/// What a form's `eval` works with.
pub struct Machine<'a> {
    /// The program.
    pub program: &'a dyn Program,
    /// All memory.
    pub memory: &'a mut Memory,
    host: &'a mut dyn Any,
    registers: &'a Registers,
}

impl<'a> Machine<'a> {
    /// For something other than a [`Thread`] that steps through a program.
    pub fn new(
        program: &'a dyn Program,
        memory: &'a mut Memory,
        host: &'a mut dyn Any,
        registers: &'a Registers,
    ) -> Self {
        Self { program, memory, host, registers }
    }

    /// An operand's value.
    #[inline]
    pub fn get(&self, value: Value) -> &'a Datum {
        self.registers.value(value)
    }

    /// Copies of some operands' values.
    pub fn all(&self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    /// An operand of up to 32 bits that decides what happens, and so may not be undefined.
    pub fn decider(&self, value: Value) -> Result<u32, Trap> {
        let word = self.get(value).first_word();
        word.ok_or_else(|| Trap::undefined("a condition or an index is undefined"))
    }

    /// Where a place is.
    pub fn address(&self, place: impl Into<Place>) -> &'a Address {
        self.registers.address(place.into())
    }

    /// The language's own state, such as its inputs and outputs.
    pub fn host<H: Any>(&mut self) -> Result<&mut H, Trap> {
        Ok(self.host_and_memory()?.0)
    }

    /// The language's own state, and all memory.
    pub fn host_and_memory<H: Any>(&mut self) -> Result<(&mut H, &mut Memory), Trap> {
        let missing = || Trap::Missing("the value is not known until the program runs".into());
        Ok((self.host.downcast_mut().ok_or_else(missing)?, self.memory))
    }
}

/// How many instructions [`run`] and [`constant`] run at most.
pub const STEP_LIMIT: u64 = 100_000_000;

/// Runs a program as one thread, and gives its entry function's results.
pub fn run(program: &dyn Program, host: &mut dyn Any) -> Result<Vec<Datum>, Trap> {
    let mut memory = Memory::default();
    Thread::start(program, &mut memory, host)?.finish(&mut memory, host)
}

/// The value that an instruction gives, if `operand` knows all its operands and it needs nothing else.
pub fn evaluate(
    program: &dyn Program,
    inst: Inst,
    operand: impl Fn(Value) -> Option<Datum>,
) -> Option<Datum> {
    let (op, mut registers, mut known) = (program.op(inst), Registers::default(), true);
    op.visit(&mut |id| match id {
        Id::Value(value) if known => {
            known = operand(value).map(|datum| registers.loose.push((value, datum))).is_some()
        }
        Id::Type(_) => {}
        _ => known = false,
    });
    let mut machine =
        Machine { program, memory: &mut Memory::default(), host: &mut (), registers: &registers };
    match known.then(|| op.eval(&mut machine))? {
        Ok(Next::Value(datum)) => Some(datum),
        _ => None,
    }
}

/// What a block yields, if it names no variable, function or value from outside it.
pub fn constant(program: &dyn Program, block: Block) -> Option<Vec<Datum>> {
    Thread::isolated(program, block)?.finish(&mut Memory::default(), &mut ()).ok()
}
