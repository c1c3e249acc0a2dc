//! Passes that rebuild a program in another IR.

mod bundle;
pub mod dispatch;
mod in_source;
mod translation;
mod walk;

pub use bundle::{Deferred, Several, Splittable};
pub use in_source::{InSource, WithoutIds};

use crate::field::list;
use crate::*;

use derive_more::{Deref, DerefMut};
use std::any::Any;
use translation::{Origin, in_source};
use walk::{Rules, State, Walk};

/// A lowering. Its work is in its [`Rule`]s; these hooks are for the few that need more.
/// The others derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pass into `{To}`",
    note = "add `#[derive(Default, Pass)]` to `{Self}`"
)]
pub trait Pass<To: Ir>: Default + 'static {
    /// Whether it only has work where a program has something that the target lacks. A pipeline then
    /// skips it for any other program, at no cost.
    const IS_ON_DEMAND: bool = false;

    /// Looks at the source before anything is lowered.
    fn prepare(&mut self, _source: InSource<&dyn Program>) -> Result<()> {
        Ok(())
    }

    /// Checks what it promises besides keeping the meaning. Its property calls this.
    fn promise(_before: &dyn Program, _after: &dyn Program) -> std::result::Result<(), String> {
        Ok(())
    }

    /// What stands for a function's parameters and references, given those that it has in the target.
    /// They differ only where the pass has called [`Lowering::lower_function_as`].
    fn parameters(
        &mut self,
        _source: InSource<Func>,
        own: Parameters,
        _b: &mut Lowering<Self, To>,
    ) -> Parameters {
        own
    }

    /// Lowers a function's body into the open block, and gives the function's results.
    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        b.splice(self, body)
    }
}

/// The values and the places that a function is entered with.
pub type Parameters = (Values, List<Place>);

/// The types of a function's parameters and results.
#[derive(Clone, Default)]
pub struct FunctionType {
    /// Of the parameters that are values.
    pub params: List<TypeId>,
    /// Of what the parameters that are places hold.
    pub references: List<TypeId>,
    /// Of the results.
    pub results: List<TypeId>,
}

/// How a pass lowers `F`, which is a form or one row of a form. A form with no rule is carried over as it is.
///
/// The form arrives with its values, places, variables and types already in the target. Its blocks
/// and functions are still to be lowered, by [`Lowering::lower_block`] and its kin.
pub trait Rule<F: Emit, To: Ir>: Pass<To> {
    /// Emits what stands for `form`, and gives what stands for its result.
    fn lower(&mut self, form: F, b: &mut Lowering<Self, To>) -> Made<F>;
}

/// Marks a pass that would go wrong if a form with nested blocks were carried over unseen.
/// Such a form then needs a rule, or the pass does not compile.
pub trait OwnsControlFlow {}

/// The pass leaves no `P` in its result, though its source may have some. Its property checks that.
#[diagnostic::on_unimplemented(
    message = "the source IR may still have the pattern `{P}`, and the pass `{Self}` does not remove it",
    note = "first run the pass that removes `{P}`"
)]
pub trait Removes<P: Pattern> {}

/// Says that a pass is only right once some forms are gone: `runs_after!(BuildSsa: Call, Lane)`.
#[macro_export]
macro_rules! runs_after {
    ($pass:ty: $($form:ty),+ $(,)?) => {$(
        impl<To: $crate::dispatch::Removed<$form, $pass>> $crate::Rule<$form, To> for $pass
        where
            $pass: $crate::Pass<To>,
        {
            fn lower(&mut self, _: $form, _: &mut $crate::Lowering<Self, To>) -> $crate::Made<$form> {
                match To::proof() {}
            }
        }
    )+};
}

/// Gives a pass a rule for each of some forms that refuses it: `refuses!(Pass: Form => "message";)`.
#[macro_export]
macro_rules! refuses {
    ($pass:ty: $($($form:ty),+ => $message:expr;)*) => {$($(
        impl<To: $crate::Ir> $crate::Rule<$form, To> for $pass
        where
            $pass: $crate::Pass<To>,
        {
            fn lower(&mut self, _: $form, b: &mut $crate::Lowering<Self, To>) -> $crate::Made<$form> {
                b.refuse($message)
            }
        }
    )+)*};
}

/// Writes short rules that need none of their pass's state: `rules!(Pass => Target: Form => |form, b| ...;)`.
#[macro_export]
macro_rules! rules {
    ($pass:ty => $to:ty: $($($form:ty),+ => |$fields:pat_param, $b:pat_param| $rule:expr;)*) => {$(
        $crate::rules!(@each $pass, $to, [$($form),+], $fields, $b, $rule);
    )*};
    (@each $pass:ty, $to:ty, [$($form:ty),+], $fields:pat, $b:pat, $rule:expr) => {$(
        impl $crate::Rule<$form, $to> for $pass {
            fn lower(&mut self, $fields: $form, $b: &mut $crate::Lowering<Self, $to>) -> $crate::Made<$form> {
                $rule
            }
        }
    )+};
}

/// A rule's view of the pass that is running. It dereferences to the target's [`Builder`].
#[derive(Deref, DerefMut)]
pub struct Lowering<'a, P, To: Ir> {
    #[deref]
    #[deref_mut]
    builder: Builder<To>,
    state: State<'a>,
    rules: &'a [RuleFn<P, To>],
}

/// Applies a rule to a form, unless the rule is for another row of it.
#[doc(hidden)]
pub type RuleFn<P, To> = fn(&mut P, &mut Lowering<'_, P, To>, &dyn Any) -> Option<()>;

/// A running pass, for the walk that all passes share.
struct Running<'r, 'a, P, To: Ir>(&'r mut P, &'r mut Lowering<'a, P, To>);

impl<'a, P: Pass<To>, To: Ir> Rules<'a> for Running<'_, 'a, P, To> {
    fn parts(&mut self) -> (&mut RawBuilder, &mut State<'a>) {
        (&mut self.1.builder.raw, &mut self.1.state)
    }
    fn apply(&mut self, rule: usize, form: &dyn Any) -> Option<()> {
        self.1.rules[rule](self.0, self.1, form)
    }
    fn parameters(&mut self, source: Func, own: Parameters) -> Parameters {
        self.0.parameters(InSource(source), own, self.1)
    }

    fn function(&mut self, body: Block) -> Values {
        self.0.function(body, self.1)
    }
}

/// A position in a block that is being lowered one instruction at a time.
pub struct Cursor {
    block: Block,
    next: usize,
}

impl<'a, P: Pass<To>, To: Ir> Lowering<'a, P, To> {
    /// A new block with the lowered code of `block`.
    pub fn lower_block(&mut self, pass: &mut P, block: Block) -> Block {
        Walk(&mut Running(pass, self)).lower_block(block)
    }

    /// The types that the parameters of `block` have in the target.
    pub fn param_types(&self, block: Block) -> List<TypeId> {
        self.state.param_types(block)
    }

    /// The types that the results of the instruction being lowered have in the target.
    pub fn result_types(&self) -> List<TypeId> {
        let results =
            self.source_inst().into_iter().flat_map(|inst| self.state.shape.results(inst.0));
        list(results.map(|def| self.state.translation.ty(self.state.shape.defs[def].ty)))
    }

    /// Lowers the code of `block` into the open block, and gives what it yields.
    pub fn splice(&mut self, pass: &mut P, block: Block) -> Values {
        self.splice_with(pass, block, &[])
    }

    /// Like [`splice`](Self::splice), with `arguments` for the block's parameters.
    pub fn splice_with(&mut self, pass: &mut P, block: Block, arguments: &[Value]) -> Values {
        Walk(&mut Running(pass, self)).splice(block, arguments)
    }

    /// A block with no parameters or results, which `fill` writes.
    pub fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        self.open(&[]);
        fill(self);
        self.close(&[])
    }

    /// The start of `block`, for a pass that moves its instructions to several blocks.
    pub fn cursor(&self, block: Block) -> Cursor {
        Cursor { block, next: 0 }
    }

    /// Whether any instruction is left after `cursor`.
    pub fn has_next(&self, cursor: &Cursor) -> bool {
        cursor.next < self.state.block(cursor.block).insts.len() && self.error().is_none()
    }

    /// Whether the block of `cursor` yields any values.
    pub fn yields_values(&self, cursor: &Cursor) -> bool {
        !self.state.block(cursor.block).results.is_empty()
    }

    /// Whether `block` ends in a jump in the source.
    pub fn diverges(&self, block: Block) -> bool {
        self.state.block(block).diverges
    }

    /// Lowers the instruction at `cursor` into the open block, or says that there is none.
    pub fn lower_next(&mut self, pass: &mut P, cursor: &mut Cursor) -> bool {
        if !self.has_next(cursor) {
            return false;
        }
        let inst = self.state.block(cursor.block).insts[cursor.next];
        cursor.next += 1;
        Walk(&mut Running(pass, self)).lower_insts(&[inst]);
        true
    }

    /// What `block` yields, once its instructions are lowered.
    pub fn yielded(&self, block: Block) -> Values {
        self.state.yielded(block)
    }

    /// The target's version of a function that a form names.
    pub fn lower_function(&mut self, func: Func) -> Func {
        self.state.lower_function(&mut self.builder, in_source(func))
    }

    /// The function of the source that a form names.
    pub fn source_function(&self, func: Func) -> InSource<Func> {
        InSource(in_source(func))
    }

    /// What the types of a function of the source have become.
    pub fn function_type(&self, func: InSource<Func>) -> FunctionType {
        self.state.function_type(func.0)
    }

    /// Like [`lower_function`](Self::lower_function), with other parameters or results. [`Pass::parameters`] and
    /// [`Pass::function`] then make up the difference.
    pub fn lower_function_as(&mut self, func: InSource<Func>, ty: &FunctionType) -> Func {
        self.state.declare_function(&mut self.builder, func.0, ty)
    }

    /// Like [`lower_function_as`](Self::lower_function_as), and makes another function each time.
    pub fn lower_function_anew(&mut self, func: InSource<Func>, ty: &FunctionType) -> Func {
        self.state.declare_copy(&mut self.builder, func.0, ty)
    }

    /// Lowers a function's body into the open block, with fresh locals, and gives its results.
    pub fn inline(
        &mut self,
        pass: &mut P,
        func: Func,
        arguments: &[Value],
        references: &[Place],
    ) -> Values {
        Walk(&mut Running(pass, self)).inline(in_source(func), arguments, references)
    }

    /// Emits `form` as if the pass had no rule for it, lowering its blocks and functions.
    pub fn keep<F: Form>(&mut self, pass: &mut P, mut form: F) -> F::Output
    where
        To: Has<F>,
    {
        Walk(&mut Running(pass, self)).lower_nested(&mut form);
        self.emit(form)
    }

    /// The source program.
    pub fn source(&self) -> InSource<&'a dyn Program> {
        InSource(self.state.source)
    }

    /// The source instruction that is being lowered.
    pub fn source_inst(&self) -> Option<InSource<Inst>> {
        if let Some(Origin::Inst(inst)) = self.state.origin { Some(InSource(inst)) } else { None }
    }

    /// The source variable that is being lowered.
    pub fn source_var(&self) -> Option<InSource<Var>> {
        if let Some(Origin::Var(var)) = self.state.origin { Some(InSource(var)) } else { None }
    }

    /// Asks about the source instruction that is being lowered, if it is an instruction.
    pub fn ask_source<R: WithoutIds>(
        &self,
        question: impl Fn(&dyn Program, Inst) -> R + Sync,
    ) -> Option<R> {
        self.source_inst().map(|inst| question(self.state.source, inst.0))
    }

    /// Whether the entry function is being lowered.
    pub fn is_in_entry(&self) -> bool {
        self.state.translation.functions[self.state.source.entry().index()]
            == self.current_function()
    }

    /// What a value, a place, a variable or a type of the source has become, if it has been lowered.
    pub fn lowered<K: Splittable>(&self, InSource(mut id): InSource<K>) -> Option<K> {
        id.visit_mut(&mut |id| _ = self.state.translation.translate(id));
        Some(id).filter(|&id| id.to_part() != crate::ids::raw(crate::ids::dangling::<Def>()))
    }

    /// The name of the variable that is being lowered, which [`Builder::emit`] hands on.
    pub fn variable_name(&self) -> Name {
        self.builder.name.clone()
    }
}
