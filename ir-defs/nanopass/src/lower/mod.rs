//! Passes that rebuild a program in another IR.

mod bundle;
pub mod dispatch;
mod translation;

pub use bundle::{Deferred, Splittable};

use crate::field::list;
use crate::ids::VIRTUAL;
use crate::module::Shape;
use crate::*;
use bundle::Bundle;
use derive_more::{Deref, DerefMut};
use translation::Translation;

/// A lowering. Its work is in its [`Rule`]s; these hooks are for the few that need more.
/// The others derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pass into `{To}`",
    note = "add `#[derive(Default, Pass)]` to `{Self}`"
)]
pub trait Pass<To: Ir>: Default + 'static {
    /// Whether it must run even on a program that has none of the forms that it removes.
    /// By default the pass is skipped for such a program.
    const ALWAYS_RUNS: bool = false;

    /// Looks at the source before anything is lowered.
    fn prepare(&mut self, _source: &dyn Program) -> Result<()> {
        Ok(())
    }

    /// Lowers a function's body into the open block, and gives the function's results.
    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        b.splice(self, body)
    }
}

/// How a pass lowers the form `F`. A form with no rule is carried over as it is.
///
/// The form arrives with its values, places, variables and types already in the target. Its blocks
/// and functions are still to be lowered, by [`Lowering::lower_block`] and its kin.
pub trait Rule<F: Form, To: Ir>: Pass<To> {
    /// Emits what stands for `form`, and gives what stands for its result.
    fn lower(&mut self, form: F, b: &mut Lowering<Self, To>) -> F::Output;
}

/// Marks a pass that would go wrong if a form with nested blocks were carried over unseen.
/// Such a form then needs a rule, or the pass does not compile.
pub trait OwnsControlFlow {}

/// Says that a pass is only right once some forms are gone: `runs_after!(BuildSsa: Call, Lane)`.
#[macro_export]
macro_rules! runs_after {
    ($pass:ty: $($form:ty),+ $(,)?) => {$(
        impl<To: $crate::dispatch::Removed<$form, $pass>> $crate::Rule<$form, To> for $pass
        where
            $pass: $crate::Pass<To>,
        {
            fn lower(&mut self, _: $form, _: &mut $crate::Lowering<Self, To>) -> <$form as $crate::Form>::Output {
                match To::proof() {}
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
    source: &'a dyn Program,
    /// The source's, at hand without a virtual call.
    shape: &'a Shape,
    dispatch: &'a Dispatch<'a, P, To>,
    translation: Translation,
    bundles: Vec<Bundle>,
    /// Source functions that are declared in the target, and not yet defined.
    undefined: Vec<Func>,
    origin: Origin,
    depth: usize,
}

/// Sends a form of the source to its rule, or carries it over.
type Dispatch<'a, P, To> = dyn Fn(&mut P, &mut Lowering<'_, P, To>, Origin) + 'a;

/// Something of the source that a rule may lower.
#[derive(Clone, Copy)]
enum Origin {
    Inst(Inst),
    Type(TypeId),
    Var(Var),
}

/// A position in a block that is being lowered one instruction at a time.
pub struct Cursor {
    block: Block,
    next: usize,
}

fn pending<K: Key>(id: K) -> K {
    K::from_index(id.index() | VIRTUAL as usize)
}

fn in_source<K: Key>(id: K) -> K {
    K::from_index(id.index() & !VIRTUAL as usize)
}

impl<'a, P: Pass<To>, To: Ir> Lowering<'a, P, To> {
    /// A new block with the lowered code of `block`.
    pub fn lower_block(&mut self, pass: &mut P, block: Block) -> Block {
        let params = self.param_types(block);
        let params = self.open(&params);
        let results = self.splice_with(pass, block, &params);
        self.close(&results)
    }

    /// The types that the parameters of `block` have in the target.
    pub fn param_types(&self, block: Block) -> List<TypeId> {
        let params = &self.source_block(block).params;
        list(params.iter().map(|&param| self.translation.ty(self.shape.defs[param.def()].ty)))
    }

    /// The types that the results of the instruction being lowered have in the target.
    pub fn result_types(&self) -> List<TypeId> {
        let results = self.source_inst().into_iter().flat_map(|inst| self.source.results(inst));
        results.map(|def| self.translation.ty(self.source.type_of(def.value()))).collect()
    }

    /// Lowers the code of `block` into the open block, and gives what it yields.
    pub fn splice(&mut self, pass: &mut P, block: Block) -> Values {
        let insts = &self.source_block(block).insts;
        self.builder.reserve(insts.len());
        for &inst in insts {
            if self.error().is_some() {
                break;
            }
            self.lower_inst(pass, inst);
        }
        self.yielded(block)
    }

    /// Like [`splice`](Self::splice), with `arguments` for the block's parameters.
    pub fn splice_with(&mut self, pass: &mut P, block: Block, arguments: &[Value]) -> Values {
        self.translation.bind(&self.source_block(block).params, arguments);
        self.splice(pass, block)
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
        cursor.next < self.source_block(cursor.block).insts.len() && self.error().is_none()
    }

    /// Whether the block of `cursor` yields any values.
    pub fn yields_values(&self, cursor: &Cursor) -> bool {
        !self.source_block(cursor.block).results.is_empty()
    }

    /// Whether `block` ends in a jump in the source.
    pub fn diverges(&self, block: Block) -> bool {
        self.source_block(block).diverges
    }

    /// Lowers the instruction at `cursor` into the open block, or says that there is none.
    pub fn lower_next(&mut self, pass: &mut P, cursor: &mut Cursor) -> bool {
        if !self.has_next(cursor) {
            return false;
        }
        let inst = self.source_block(cursor.block).insts[cursor.next];
        cursor.next += 1;
        self.lower_inst(pass, inst);
        true
    }

    /// What `block` yields, once its instructions are lowered.
    pub fn yielded(&self, block: Block) -> Values {
        list(self.source_block(block).results.iter().map(|&value| self.translation.value(value)))
    }

    /// The target's version of a function that a form names.
    pub fn lower_function(&mut self, func: Func) -> Func {
        let func = in_source(func);
        if let Some(known) = self.translation.functions[func.index()] {
            return known;
        }
        let (source, function) = (self.source, self.source.function(func));
        let params = self.param_types(function.body);
        let references = function.references.iter();
        let references = list(references.map(|&place| self.translation.ty(source.type_at(place))));
        let results = self.translation.types(&function.results);
        let span = std::mem::replace(&mut self.builder.span, function.span);
        let lowered = self.declare_function(function.name.clone(), &params, &references, &results);
        self.span = span;
        self.translation.functions[func.index()] = Some(lowered);
        self.undefined.push(func);
        lowered
    }

    /// Lowers a function's body into the open block, with fresh locals, and gives its results.
    pub fn inline(
        &mut self,
        pass: &mut P,
        func: Func,
        arguments: &[Value],
        references: &[Place],
    ) -> Values {
        if self.depth >= limits::NESTING {
            self.fail(format!("calls are nested too deeply: the limit is {}", limits::NESTING));
            return Values::new();
        }
        let function = self.source.function(in_source(func));
        self.depth += 1;
        self.enter(pass, function, arguments, references);
        let results = self.splice(pass, pending(function.body));
        self.depth -= 1;
        results
    }

    /// Emits `form` as if the pass had no rule for it, lowering its blocks and functions.
    pub fn keep<F: Form>(&mut self, pass: &mut P, mut form: F) -> F::Output
    where
        To: Has<F>,
    {
        self.lower_nested(pass, &mut form);
        self.emit(form)
    }

    /// The source program. Its ids mean nothing in the target.
    pub fn source(&self) -> &'a dyn Program {
        self.source
    }

    /// The source instruction that is being lowered.
    pub fn source_inst(&self) -> Option<Inst> {
        if let Origin::Inst(inst) = self.origin { Some(inst) } else { None }
    }

    /// The source variable that is being lowered.
    pub fn source_var(&self) -> Option<Var> {
        if let Origin::Var(var) = self.origin { Some(var) } else { None }
    }

    /// The name of the variable that is being lowered, which [`Builder::emit`] hands on.
    pub fn variable_name(&self) -> Name {
        self.builder.name.clone()
    }

    fn source_block(&self, block: Block) -> &'a BlockData {
        &self.shape.blocks[in_source(block)]
    }

    fn lower_inst(&mut self, pass: &mut P, inst: Inst) {
        self.lower(pass, Origin::Inst(inst), self.shape.insts[inst].span);
    }

    fn lower(&mut self, pass: &mut P, origin: Origin, span: Span) {
        let outer = (self.origin, self.builder.span);
        (self.origin, self.builder.span) = (origin, span);
        (self.dispatch)(pass, self, origin);
        (self.origin, self.builder.span) = outer;
    }

    fn lower_variables(&mut self, pass: &mut P, variables: &[Var]) {
        for &var in variables {
            let declared = &self.shape.variables[var];
            self.builder.name = declared.name.clone();
            self.lower(pass, Origin::Var(var), declared.span);
        }
    }

    fn lower_nested(&mut self, pass: &mut P, form: &mut dyn Syntax) {
        form.visit_mut(&mut |id| match id {
            IdMut::Block(block) if *block == pending(*block) => {
                *block = self.lower_block(pass, *block)
            }
            IdMut::Func(func) if *func == pending(*func) => *func = self.lower_function(*func),
            _ => {}
        });
    }

    fn enter(
        &mut self,
        pass: &mut P,
        function: &Function,
        arguments: &[Value],
        references: &[Place],
    ) {
        self.translation.bind(&self.source.block(function.body).params, arguments);
        self.translation.bind(&function.references, references);
        self.lower_variables(pass, &function.locals);
    }

    /// Lowers all types and globals, then the functions that the entry reaches.
    fn run(mut self, pass: &mut P) -> Result<Module<To>> {
        let source = self.source;
        for ty in (0..source.type_count()).map(TypeId::from_index) {
            self.lower(pass, Origin::Type(ty), Span::NONE);
        }
        self.lower_variables(pass, source.globals());
        let entry = self.lower_function(source.entry());
        while let Some(func) = self.undefined.pop() {
            let (function, lowered) = (source.function(func), self.lower_function(func));
            let params = self.define(lowered);
            let references = self.function(lowered).references.clone();
            self.span = function.span;
            self.enter(pass, function, &params, &references);
            let results = pass.function(pending(function.body), &mut self);
            self.close(&results);
        }
        self.builder.finish(entry)
    }
}
