//! What a form says about itself.

use crate::erased::{AnyForm, ErasedDeclaration, ErasedOperation, ErasedType};
use crate::interpret::{Address, Eval, Jump, Left, Machine, Next, Trap};
use crate::text::{Parser, Printer};
use crate::{Block, Effects, Id, IdMut, List, Output, Program, RawBuilder, Result, Scope, TypeId};
use std::any::Any;
use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

/// One kind of instruction, type or variable. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a form",
    note = "add `#[derive(Form, Clone, PartialEq, Eq, Hash)]` and `#[form(Value)]` to it"
)]
pub trait Form: Syntax + Clone {
    /// What the form makes.
    type Output: Output;
    #[doc(hidden)]
    type Nesting;
    /// What is known of the form at run time.
    const INFO: &'static FormInfo;

    /// Adds the form to a program. Derived for each form, so that it is compiled once.
    #[doc(hidden)]
    fn add(self, builder: &mut RawBuilder) -> Self::Output;
    #[doc(hidden)]
    fn erased(&self) -> AnyForm;
}

/// A form, as the store, the parser and the documentation see it.
pub struct FormInfo {
    /// The struct's name.
    pub name: &'static str,
    /// The first paragraph of its documentation.
    pub summary: &'static str,
    /// The names of its fields, in the order of IR text.
    pub fields: &'static [&'static str],
    /// Whether its result is a place.
    pub makes_place: bool,
    /// Whether a word of IR text starts this form.
    pub recognises: fn(&str) -> bool,
    /// Parses what follows that word.
    pub parse: fn(&mut Parser<'_>) -> Result<AnyForm>,
    #[doc(hidden)]
    pub number: OnceLock<u32>,
}

static FORM_COUNT: AtomicU32 = AtomicU32::new(0);

impl FormInfo {
    /// A small number that no other form has in this process. Forms get them as they are first used,
    /// so no output may depend on their order.
    #[inline]
    pub(crate) fn number(&self) -> u32 {
        match self.number.get() {
            Some(&number) => number,
            None => self.assign_number(),
        }
    }

    #[inline]
    pub(crate) fn has_number(&self, number: u32) -> bool {
        self.number.get() == Some(&number)
    }

    #[cold]
    fn assign_number(&self) -> u32 {
        *self.number.get_or_init(|| FORM_COUNT.fetch_add(1, Ordering::SeqCst))
    }

    /// How many forms have a number so far.
    pub(crate) fn count() -> usize {
        FORM_COUNT.load(Ordering::SeqCst) as usize
    }
}

/// The derived part of a form that works on a `dyn` reference.
pub trait Syntax: Any + Send + Sync {
    /// What is known of its form.
    fn info(&self) -> &'static FormInfo;
    /// The struct's name.
    fn name(&self) -> &'static str {
        self.info().name
    }
    /// The word that starts the form in IR text.
    fn mnemonic(&self) -> Cow<'static, str>;
    /// Calls `visitor` with each id in the form, in field order.
    fn visit(&self, visitor: &mut dyn FnMut(Id));
    /// Lets `visitor` replace each id in the form.
    fn visit_mut(&mut self, visitor: &mut dyn FnMut(IdMut<'_>));
    /// Prints what follows the mnemonic.
    fn print_fields(&self, printer: &mut Printer<'_>);
}

/// The typing rule, effects and meaning of an instruction.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is used as an instruction, but has no `impl Operation`",
    note = "an instruction goes in `forms`, a `#[form(TypeId)]` in `types` and a `#[form(Var)]` in `variables`"
)]
pub trait Operation: Syntax + ErasedOperation {
    /// Checks the operands' types and gives the result's. The type of a place is what it holds.
    fn typing(&self, program: &dyn Program) -> Typing;

    /// What the instruction does besides making its result, leaving out its nested blocks.
    fn effects(&self) -> Effects;

    /// Runs the instruction, or says which block to run first.
    fn eval(&self, machine: &mut Machine) -> Eval;

    /// Goes on after a block or function that [`eval`](Self::eval) entered.
    ///
    /// By default the block's results become the instruction's, and a jump goes on outwards.
    fn resume(&self, _machine: &mut Machine, left: Left) -> Eval {
        Ok(left.into())
    }

    /// Goes on after [`Next::Pause`].
    fn wake(&self, _machine: &mut Machine) -> Eval {
        Ok(Next::Done)
    }

    /// Whether control never reaches the next instruction. Nothing can follow it in its block.
    fn diverges(&self, _program: &dyn Program) -> bool {
        false
    }

    /// The jump that the instruction is, if it is one.
    fn jump(&self) -> Option<Jump> {
        None
    }

    /// How its blocks follow each other, for the [analyses](crate::analysis).
    fn flow(&self) -> Flow {
        Flow::Unknown
    }

    /// What happens to a jump that leaves one of its blocks.
    fn catches(&self, _jump: Jump, _from: Block, _program: &dyn Program) -> Catch {
        Catch::Passes
    }

    /// Checks what depends on the enclosing instructions, such as that a `break` has a loop.
    fn check_scope(&self, _scope: &Scope) -> std::result::Result<(), String> {
        Ok(())
    }
}

/// How an instruction runs its blocks, taken in the order of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// In any order, any number of times. That is true of every form, and tells an analysis least.
    Unknown,
    /// Exactly one of them runs.
    OneOf,
    /// Control enters at any, and falls from each into the next.
    FallThrough {
        /// Whether it may enter none.
        may_skip: bool,
    },
    /// They run in turn, round and round. A `continue` goes on to the next.
    Cycle {
        /// The block at whose end the loop may stop, if more than a jump can stop it.
        exit_after: Option<Block>,
    },
}

/// What an instruction does with a jump out of one of its blocks.
pub enum Catch {
    /// The jump goes on outwards.
    Passes,
    /// Such a jump may not be written there.
    Forbids,
    /// The jump ends here, and carries values of these types.
    Takes(List<TypeId>),
}

/// The meaning of a type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is used as a type, but has no `impl TypeForm`",
    note = "an instruction goes in `forms`, a `#[form(TypeId)]` in `types` and a `#[form(Var)]` in `variables`"
)]
pub trait TypeForm: Syntax + ErasedType {
    /// How many bytes of memory it takes.
    fn bytes(&self, program: &dyn Program) -> u64;

    /// Checks that the type is well formed.
    fn check(&self, _program: &dyn Program) -> std::result::Result<(), String> {
        Ok(())
    }

    /// Whether values can have the type. If not, it only describes memory.
    fn has_values(&self) -> bool {
        true
    }

    /// Whether IR text defines it once, at the top, and not wherever it is used.
    fn is_defined_once(&self) -> bool {
        false
    }
}

/// The meaning of a variable.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is used as a variable, but has no `impl Declaration`",
    note = "an instruction goes in `forms`, a `#[form(TypeId)]` in `types` and a `#[form(Var)]` in `variables`"
)]
pub trait Declaration: Syntax + ErasedDeclaration {
    /// The type of what it holds.
    fn ty(&self) -> TypeId;

    /// Checks that the variable is well formed.
    fn check(&self, _program: &dyn Program) -> std::result::Result<(), String> {
        Ok(())
    }

    /// Whether it belongs to a function, and starts anew at each call.
    fn is_local(&self) -> bool {
        false
    }

    /// Whether anything but this thread can see it before the thread ends.
    fn is_shared(&self, _program: &dyn Program) -> bool {
        false
    }

    /// Finds or makes its storage. By default that is new, and undefined.
    fn allocate(&self, machine: &mut Machine) -> std::result::Result<Address, Trap> {
        machine.memory.allocate(machine.program.bytes(self.ty()))
    }
}

impl dyn Syntax {
    /// The form, if it is an `F`.
    pub fn to<F: Syntax>(&self) -> Option<&F> {
        (self as &dyn Any).downcast_ref()
    }
}

impl dyn Operation {
    /// The form, if it is an `F`.
    pub fn to<F: Operation>(&self) -> Option<&F> {
        (self as &dyn Any).downcast_ref()
    }

    /// The form, open to change, if it is an `F`.
    pub fn to_mut<F: Operation>(&mut self) -> Option<&mut F> {
        (self as &mut dyn Any).downcast_mut()
    }
}

/// The result of a typing rule, or why the operands do not fit.
pub type Typing = std::result::Result<Typed, String>;

/// The types of an instruction's results.
#[derive(derive_more::From)]
pub enum Typed {
    /// It has none.
    Nothing,
    /// One result, of a type that is already interned.
    Known(TypeId),
    /// One result, of a type that may not be interned yet.
    #[from(skip)]
    New(Box<dyn TypeForm>),
    /// Any number of results.
    Several(List<TypeId>),
}

impl Typed {
    /// One result of type `form`.
    pub fn new(form: impl TypeForm) -> Self {
        Self::New(Box::new(form))
    }
}

/// Fails a typing rule with `message` unless `condition` holds.
#[inline]
pub fn ensure(condition: bool, message: &str) -> std::result::Result<(), String> {
    if condition { Ok(()) } else { Err(message.to_owned()) }
}
