//! The part of a builder that is the same for every IR.

use crate::field::list;
use crate::ids::{Arena, VIRTUAL, dangling, raw};
use crate::module::{AnyHeader, AnyModule};
use crate::output::Sealed;
use crate::rewrites::Lineage;
use crate::shape::{DefData, Operands, TypeData, VarData};
use crate::store::Node;
use crate::*;
use std::ops::Deref;

/// All that a [`Builder`] can do without naming a form. It dereferences to what has been built so far.
pub struct RawBuilder {
    pub(crate) module: AnyModule,
    /// The span of all that is added from now on.
    pub span: Span,
    /// What the [`Provenance`] credits with it, if there is one.
    pub(crate) source: Option<Item>,
    /// The name of the next variable.
    pub(crate) name: Name,
    pub(crate) open: Vec<Block>,
    pub(crate) function: Option<Func>,
    /// Locals that were declared outside any function. They go to the entry.
    strays: Vec<Var>,
    error: Option<Diagnostic>,
}

impl RawBuilder {
    /// A builder whose tables need not grow to hold `insts` instructions. Room that stays unused
    /// costs no memory, and growing a table touches all of it again.
    pub(crate) fn new(ir: &'static IrInfo, header: Box<dyn AnyHeader>, insts: usize) -> Self {
        let insts = insts.min(limits::MODULE_SIZE);
        let shape = Shape {
            lineage: Lineage::new(),
            insts: Arena::with_capacity(insts),
            defs: Arena::with_capacity(insts),
            ..Shape::default()
        };
        Self::resume(AnyModule { ir, header, shape })
    }

    pub(crate) fn resume(module: AnyModule) -> Self {
        let (source, open, function, strays, error) = Default::default();
        Self { module, span: Span::NONE, source, name: "".into(), open, function, strays, error }
    }

    /// A builder with the header of `other`, and room for a program like it and for what a pass adds.
    pub(crate) fn like(ir: &'static IrInfo, other: &dyn Program) -> Self {
        let more = |count| count + count / 2;
        let mut builder = Self::new(ir, other.any_header().boxed(), more(other.inst_count()));
        let shape = &mut builder.module.shape;
        shape.blocks = Arena::with_capacity(more(other.block_count()));
        shape.variables = Arena::with_capacity(more(other.var_count()));
        shape.types.reserve(other.type_count());
        shape.lineage.provenance = other.provenance().map(|of| Box::new(of.for_lowering()));
        builder
    }

    /// What has been built so far.
    #[inline]
    pub fn program(&self) -> &dyn Program {
        &self.module
    }

    /// Opens a new block, inside the one that is open, and gives its parameters.
    pub fn open(&mut self, params: &[TypeId]) -> Values {
        let block = self.new_block(params);
        self.reopen(block);
        list(self.module.shape.blocks[block].params.iter().copied())
    }

    /// Closes the open block. It yields `results`, unless it ends in a jump.
    ///
    /// # Panics
    /// If no block is open.
    pub fn close(&mut self, results: &[Value]) -> Block {
        let block = self.open.pop().expect("a block is open");
        if !self.module.shape.blocks[block].diverges {
            if results.iter().any(|&value| raw(value) & VIRTUAL != 0) {
                self.fail_internally("a block yields a value that is not in the target");
            }
            self.module.shape.blocks[block].results = list(results.iter().copied());
        }
        block
    }

    /// Adds a function with an empty body, so that calls can name it before it is defined.
    pub fn declare_function(
        &mut self,
        name: impl Into<Name>,
        params: &[TypeId],
        references: &[TypeId],
        results: &[TypeId],
    ) -> Func {
        let body = self.new_block(params);
        let defs = &mut self.module.shape.defs;
        let mut reference = |ty| defs.alloc(DefData { ty, inst: None, is_place: true, root: None });
        let references = list(references.iter().map(|&ty| reference(ty).place()));
        let (name, span, results) = (name.into(), self.span, List::from_slice(results));
        let func = self.module.shape.functions.alloc(Function {
            name,
            span,
            body,
            references,
            results,
            locals: Vec::new(),
        });
        self.record(Item::Func(func));
        func
    }

    /// Opens a function's body and gives its parameters. [`close`](Self::close) ends it.
    pub fn define(&mut self, func: Func) -> Values {
        self.function = Some(func);
        let body = self.function(func).body;
        self.reopen(body);
        self.block(body).params.clone()
    }

    pub(crate) fn finish(mut self, entry: Func) -> Result<AnyModule> {
        if let Some(error) = self.error {
            return Err(error);
        }
        self.module.shape.functions[entry].locals.splice(0..0, self.strays);
        self.module.shape.entry = Some(entry);
        Ok(self.module)
    }

    /// Lets a target compute an instruction with less precision. That lasts for as long as passes keep the
    /// instruction: what a rule writes in its place is exact, since it may need every bit.
    pub fn relax(&mut self, inst: Inst) {
        self.module.shape.insts[inst].is_relaxed = true;
    }

    /// Fails the build with an error at the current span, unless it has already failed.
    #[cold]
    pub fn fail(&mut self, message: impl Into<String>) {
        self.error.get_or_insert_with(|| Diagnostic::error(self.span, message));
    }

    /// Fails the build because of a fault in the compiler.
    #[cold]
    pub fn fail_internally(&mut self, message: impl std::fmt::Display) {
        self.error.get_or_insert_with(|| internal_error(self.span, self.module.ir.name, message));
    }

    /// Fails the build, as [`fail`](Self::fail) does, and gives something for a rule to return.
    #[cold]
    pub fn refuse<T: Output>(&mut self, message: impl Into<String>) -> T {
        self.fail(message);
        T::dangling(Sealed(()))
    }

    /// Fails the build because the compiler did not find `what`, and gives something for a rule to return.
    #[cold]
    pub fn expected<T: Output>(&mut self, what: &str) -> T {
        self.fail_internally(format_args!("expected {what}"));
        T::dangling(Sealed(()))
    }

    /// The first error. Code that loops or recurses should stop once there is one.
    #[inline]
    pub fn error(&self) -> Option<&Diagnostic> {
        self.error.as_ref()
    }

    /// Takes the first error, so that a front end can report it and look for more.
    pub fn take_error(&mut self) -> Option<Diagnostic> {
        self.error.take()
    }

    fn new_block(&mut self, params: &[TypeId]) -> Block {
        let shape = &mut self.module.shape;
        let mut param =
            |ty| shape.defs.alloc(DefData { ty, inst: None, is_place: false, root: None });
        let params = list(params.iter().map(|&ty| param(ty).value()));
        shape.blocks.alloc(BlockData { params, ..BlockData::default() })
    }

    /// Whether there is room for more, and no error so far.
    #[inline]
    fn can_grow(&mut self) -> bool {
        let shape = &self.module.shape;
        let size =
            shape.insts.len().max(shape.defs.len()) + shape.variables.len() + shape.blocks.len();
        if size >= limits::MODULE_SIZE {
            self.fail(format!(
                "the program is too large: the limit is {} instructions",
                limits::MODULE_SIZE
            ));
        }
        self.error.is_none()
    }

    /// Stores a form, and lets `add` make an instruction of it.
    #[inline]
    pub(crate) fn add_form<F: Form + Operation, T>(
        &mut self,
        form: F,
        add: impl FnOnce(&mut Self, Node) -> T,
    ) -> T {
        let node = self.module.shape.ops.add(form, 0).0;
        add(self, node)
    }

    /// Adds an instruction with any number of values for results.
    pub(crate) fn add_several(&mut self, op: Node) -> Values {
        match self.add_op(op, false) {
            Some(inst) => list(self.module.shape.results(inst).map(Def::value)),
            None => Values::new(),
        }
    }

    /// Adds an instruction with one result.
    pub(crate) fn add_single(&mut self, op: Node, is_place: bool) -> Def {
        let inst = self.add_op(op, is_place).map(|inst| self.module.shape.insts[inst]);
        let single = inst.filter(|inst| inst.results == 1);
        single.map_or(dangling(), |inst| Def::from_index(inst.first_result as usize))
    }

    /// Adds an instruction with no blocks that makes one value, without running its typing rule.
    pub(crate) fn add_typed(&mut self, op: Node, ty: TypeId) -> Value {
        if !self.can_grow() {
            return dangling();
        }
        let value = Value::from_index(self.module.shape.defs.len());
        let inst = self.module.shape.add_inst(op, self.span, &[ty], false, Operands::default());
        self.record(Item::Inst(inst));
        self.append(inst, false);
        value
    }

    pub(crate) fn add_op(&mut self, op: Node, is_place: bool) -> Option<Inst> {
        if !self.can_grow() {
            return None;
        }
        let form = self.module.shape.ops.get(op);
        let operands = Operands::of(form, &self.module.shape);
        let one;
        let typed =
            if operands.is_virtual { Err(NOT_IN_TARGET.into()) } else { form.typing(&self.module) };
        let diverges = typed.is_ok() && form.diverges(&self.module);
        let types = match &typed {
            Ok(Typed::Nothing) => &[][..],
            Ok(Typed::Known(ty)) => std::slice::from_ref(ty),
            Ok(Typed::Several(types)) => types,
            Ok(Typed::New(ty)) => {
                one = [self.intern_result(op, &**ty)?];
                &one
            }
            Err(reason) => {
                self.reject(&form.mnemonic(), reason);
                return None;
            }
        };

        let inst = self.module.shape.add_inst(op, self.span, types, is_place, operands);
        self.record(Item::Inst(inst));
        self.append(inst, diverges);
        Some(inst)
    }

    /// Makes room in the open block for `insts` more instructions.
    pub(crate) fn reserve(&mut self, insts: usize) {
        if let Some(&block) = self.open.last() {
            self.module.shape.blocks[block].insts.reserve(insts);
        }
    }

    #[inline]
    pub(crate) fn append(&mut self, inst: Inst, diverges: bool) {
        match self.open.last().map(|&block| &mut self.module.shape.blocks[block]) {
            Some(block) if block.diverges => {}
            Some(block) => {
                block.insts.push(inst);
                block.diverges = diverges;
            }
            None => self.fail_internally("an instruction is outside any block"),
        }
    }

    fn intern_result(&mut self, op: Node, ty: &dyn TypeForm) -> Option<TypeId> {
        if !self.module.ir.has(ty.info()) {
            self.reject(
                &self.module.shape.ops.get(op).mnemonic(),
                &format!("the IR has no type `{}`", ty.name()),
            );
            return None;
        }
        Some(self.add_type(ty))
    }

    #[cold]
    fn reject(&mut self, mnemonic: &str, reason: &str) {
        self.fail_internally(format_args!("`{mnemonic}`: {reason}"));
    }

    pub(crate) fn add_type(&mut self, form: &dyn TypeForm) -> TypeId {
        if let Some(index) = self.module.shape.types.get_index_of(form) {
            return TypeId::from_index(index);
        }
        if let Err(reason) = translated(form).and_then(|()| form.check(&self.module)) {
            self.reject(&form.mnemonic(), &reason);
            return dangling();
        }
        match measure(form, &self.module) {
            Ok(data) => {
                TypeId::from_index(self.module.shape.types.insert_full(form.boxed(), data).0)
            }
            Err(limit) => {
                self.fail(format!("the type is too large: the limit is {limit}"));
                dangling()
            }
        }
    }

    pub(crate) fn replace_variable(&mut self, var: Var, form: Box<dyn Declaration>) {
        if let Err(reason) = translated(&*form).and_then(|()| form.check(&self.module)) {
            self.reject(&form.mnemonic(), &reason);
        } else if let Some(data) = self.module.shape.variables.get_mut(var) {
            (data.ty, data.form) = (form.ty(), form);
        }
    }

    pub(crate) fn add_variable(&mut self, form: Box<dyn Declaration>) -> Var {
        if let Err(reason) = translated(&*form).and_then(|()| form.check(&self.module)) {
            self.reject(&form.mnemonic(), &reason);
        }
        if !self.can_grow() {
            return dangling();
        }
        let (shape, ty, is_local) = (&mut self.module.shape, form.ty(), form.is_local());
        let var =
            shape.variables.alloc(VarData { form, name: self.name.clone(), ty, span: self.span });
        match (is_local, self.function.filter(|_| !self.open.is_empty())) {
            (true, Some(func)) => shape.functions[func].locals.push(var),
            (true, None) => self.strays.push(var),
            (false, _) => shape.globals.push(var),
        }
        self.record(Item::Var(var));
        var
    }
}

impl Deref for RawBuilder {
    type Target = dyn Program;
    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.module
    }
}

const NOT_IN_TARGET: &str =
    "an operand is not in the target: it is a bundle, deferred or not yet lowered";

fn translated(form: &dyn Syntax) -> std::result::Result<(), String> {
    let mut all = 0;
    form.visit(&mut |id| all |= id.raw());
    ensure(all & VIRTUAL == 0, NOT_IN_TARGET)
}

/// A type's size, or the limit that it is past.
fn measure(form: &dyn TypeForm, program: &dyn Program) -> std::result::Result<TypeData, String> {
    let mut data = TypeData { bytes: form.bytes(program), nodes: 1, depth: 1 };
    form.visit(&mut |id| {
        if let Id::Type(inner) = id {
            let inner = program.shape().types[inner.index()];
            data.nodes = data.nodes.saturating_add(inner.nodes);
            data.depth = data.depth.max(inner.depth + 1);
        }
    });
    if data.depth > limits::TYPE_DEPTH {
        Err(format!("{} levels of nesting", limits::TYPE_DEPTH))
    } else if data.nodes > limits::TYPE_NODES {
        Err(format!("{} fields at all levels", limits::TYPE_NODES))
    } else if data.bytes > limits::TYPE_BYTES {
        Err(format!("{} components", limits::TYPE_BYTES / 4))
    } else {
        Ok(data)
    }
}
