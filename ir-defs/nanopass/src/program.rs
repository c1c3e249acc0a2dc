//! A module of any IR, and the questions that can be asked of it.

use crate::module::{AnyHeader, AnyModule};
use crate::*;
use std::any::Any;

/// A [`Module`] whose IR is not known. The printer, checker, interpreter and analyses take this.
///
/// While a pass runs, or after a builder has failed, an id may name nothing in the program. Its type
/// then names nothing either, and other questions about it get `None`.
pub trait Program: Any + Send + Sync {
    /// Its IR.
    fn ir(&self) -> &'static IrInfo;
    #[doc(hidden)]
    fn shape(&self) -> &Shape;
    #[doc(hidden)]
    fn shape_mut(&mut self) -> &mut Shape;
    #[doc(hidden)]
    fn any_header(&self) -> &dyn AnyHeader;
    #[doc(hidden)]
    fn into_any(self: Box<Self>) -> AnyModule;
}

impl dyn Program {
    /// The name of its IR.
    pub fn ir_name(&self) -> &'static str {
        self.ir().name
    }

    /// An instruction's form.
    #[inline]
    pub fn op(&self, inst: Inst) -> &(dyn Operation + 'static) {
        self.shape().op(inst)
    }

    /// An instruction's form, if it is an `F`. Where it is not, this is quicker than asking its [`op`](Self::op).
    #[inline]
    pub fn form<F: Form + Operation>(&self, inst: Inst) -> Option<&F> {
        let shape = self.shape();
        shape.ops.get_as(shape.insts[inst].node)
    }

    /// A type's form.
    #[inline]
    pub fn ty(&self, ty: TypeId) -> Option<&dyn TypeForm> {
        Some(&**self.shape().types.get_index(ty.index())?.0)
    }

    /// A variable's form.
    #[inline]
    pub fn variable(&self, var: Var) -> Option<&dyn Declaration> {
        Some(&*self.shape().variables.get(var)?.form)
    }

    /// The id of a type, if it is interned.
    pub fn find_type(&self, form: &dyn TypeForm) -> Option<TypeId> {
        self.shape().types.get_index_of(form).map(TypeId::from_index)
    }

    /// A copy.
    pub fn boxed(&self) -> Box<dyn Program> {
        Box::new(AnyModule {
            ir: self.ir(),
            header: self.any_header().boxed(),
            shape: self.shape().clone(),
        })
    }

    /// The forms that it uses.
    pub fn forms(&self) -> Vec<&'static FormInfo> {
        self.shape().forms()
    }

    /// Whether an instruction may be an `F`. It is quick, and errs only for one that was removed.
    pub fn may_have<F: Form + Operation>(&self) -> bool {
        self.shape().ops.has(F::INFO)
    }

    /// The header, if it is an `H`.
    pub fn header_as<H: Any>(&self) -> Option<&H> {
        (self.any_header() as &dyn Any).downcast_ref()
    }

    /// A type's form, if it is a `T`.
    #[inline]
    pub fn type_as<T: TypeForm>(&self, ty: TypeId) -> Option<&T> {
        (self.ty(ty)? as &dyn Any).downcast_ref()
    }

    /// A variable's form, if it is a `D`.
    pub fn variable_as<D: Declaration>(&self, var: Var) -> Option<&D> {
        (self.variable(var)? as &dyn Any).downcast_ref()
    }

    /// The instruction that makes a value or a place. Parameters have none.
    #[inline]
    pub fn definition(&self, def: Def) -> Option<Inst> {
        self.shape().defs.get(def)?.inst
    }

    /// The form that makes a value, if it is an `F`.
    #[inline]
    pub fn made_by<F: Form + Operation>(&self, value: Value) -> Option<&F> {
        let shape = self.shape();
        shape.ops.get_as(shape.insts[shape.defs.get(value.def())?.inst?].node)
    }

    /// Whether a definition is a place, and not a value.
    #[inline]
    pub fn is_place(&self, def: Def) -> bool {
        self.shape().defs[def].is_place
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> TypeId {
        self.shape().defs.get(value.def()).map_or(crate::ids::dangling(), |def| def.ty)
    }

    /// The types of some values.
    pub fn types_of(&self, values: &[Value]) -> List<TypeId> {
        crate::field::list(values.iter().map(|&value| self.type_of(value)))
    }

    /// The type of what a place holds.
    #[inline]
    pub fn type_at(&self, place: impl Into<Place>) -> TypeId {
        let place = place.into();
        match place.as_var() {
            Some(var) => {
                self.shape().variables.get(var).map_or(crate::ids::dangling(), |var| var.ty)
            }
            None => self.type_of(Value::from_index(place.index())),
        }
    }

    /// The variable that a place is part of. A function's parameters have none.
    pub fn root(&self, place: impl Into<Place>) -> Option<Var> {
        self.shape().root(place.into())
    }

    /// The whole variable, or the function's reference, that a place is part of.
    pub fn origin(&self, mut place: Place) -> Place {
        while let Some(inst) = place.def().and_then(|def| self.definition(def)) {
            let mut base = None;
            self.op(inst).visit(&mut |id| {
                base = base.or(if let Id::Place(base) = id {
                    Some(base)
                } else {
                    id.var().map(Place::from)
                })
            });
            let Some(base) = base else { break };
            place = base;
        }
        place
    }

    /// How many bytes of memory a type takes.
    #[inline]
    pub fn bytes(&self, ty: TypeId) -> u64 {
        self.shape().types.get_index(ty.index()).map_or(0, |(_, data)| data.bytes)
    }

    /// Whether values can have a type.
    #[inline]
    pub fn has_values(&self, ty: TypeId) -> bool {
        self.ty(ty).is_some_and(TypeForm::has_values)
    }

    /// A variable's name, which need not be unique.
    pub fn name(&self, var: Var) -> &Name {
        &self.shape().variables[var].name
    }

    /// Where a variable is declared.
    pub fn declared_at(&self, var: Var) -> Span {
        self.shape().variables[var].span
    }

    /// Where an instruction came from.
    #[inline]
    pub fn span(&self, inst: Inst) -> Span {
        self.shape().insts[inst].span
    }

    /// Whether a target may compute an instruction with less precision. Its meaning here stays the same.
    #[inline]
    pub fn is_relaxed(&self, inst: Inst) -> bool {
        self.shape().insts[inst].is_relaxed
    }

    /// The values, or the place, that an instruction makes.
    #[inline]
    pub fn results(&self, inst: Inst) -> impl ExactSizeIterator<Item = Def> + use<> {
        self.shape().results(inst)
    }

    /// One of the results of an instruction.
    #[inline]
    pub fn result(&self, inst: Inst, position: usize) -> Option<Def> {
        self.shape().result(inst, position)
    }

    /// A block's contents.
    #[inline]
    pub fn block(&self, block: Block) -> &BlockData {
        &self.shape().blocks[block]
    }

    /// The blocks directly inside an instruction.
    #[inline]
    pub fn blocks_of(&self, inst: Inst) -> List<Block> {
        let mut blocks = List::new();
        if !self.shape().insts[inst].has_blocks {
            return blocks;
        }
        self.op(inst).visit(&mut |id| {
            if let Id::Block(block) = id {
                blocks.push(block);
            }
        });
        blocks
    }

    /// Calls `visitor` with each instruction in a block, at any depth, in program order.
    pub fn walk(&self, block: Block, visitor: &mut dyn FnMut(Inst)) {
        let shape = self.shape();
        for &inst in &shape.blocks[block].insts {
            visitor(inst);
            if shape.insts[inst].has_blocks {
                self.blocks_of(inst).iter().for_each(|&inner| self.walk(inner, visitor));
            }
        }
    }

    /// Calls `visitor` with each instruction of each function, at any depth.
    pub fn walk_all(&self, visitor: &mut dyn FnMut(Inst)) {
        self.functions().for_each(|(_, function)| self.walk(function.body, visitor));
    }

    /// The first instruction, in any function and at any depth, for which `is_wanted` holds.
    pub fn find(&self, mut is_wanted: impl FnMut(Inst) -> bool) -> Option<Inst> {
        let mut first = None;
        for (_, function) in self.functions() {
            self.walk(function.body, &mut |inst| {
                first = first.or_else(|| is_wanted(inst).then_some(inst))
            });
        }
        first
    }

    /// The globals, and then the locals of each function.
    pub fn variables(&self) -> impl Iterator<Item = Var> {
        self.globals()
            .iter()
            .chain(self.functions().flat_map(|(_, function)| &function.locals))
            .copied()
    }

    /// How many instructions its functions have, at any depth.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.functions().for_each(|(_, function)| self.walk(function.body, &mut |_| size += 1));
        size
    }

    /// For each variable, whether any instruction names it.
    pub fn named_variables(&self) -> Vec<bool> {
        let mut named = vec![false; self.var_count()];
        for (_, function) in self.functions() {
            self.walk(function.body, &mut |inst| {
                self.op(inst)
                    .visit(&mut |id| id.var().into_iter().for_each(|var| named[var.index()] = true))
            });
        }
        named
    }

    /// A function.
    pub fn function(&self, func: Func) -> &Function {
        &self.shape().functions[func]
    }

    /// All functions.
    pub fn functions(&self) -> impl Iterator<Item = (Func, &Function)> {
        self.shape().functions.iter()
    }

    /// The function where the program starts.
    ///
    /// # Panics
    /// On a module that is still being built and has none yet.
    pub fn entry(&self) -> Func {
        self.shape().entry.expect("a finished module has an entry")
    }

    /// The variables that belong to no function.
    pub fn globals(&self) -> &[Var] {
        &self.shape().globals
    }

    /// The size of a table with an entry for each [`Def`].
    pub fn def_count(&self) -> usize {
        self.shape().defs.len()
    }

    /// The size of a table with an entry for each [`Var`].
    pub fn var_count(&self) -> usize {
        self.shape().variables.len()
    }

    /// The size of a table with an entry for each [`Block`].
    pub fn block_count(&self) -> usize {
        self.shape().blocks.len()
    }

    /// The size of a table with an entry for each [`Inst`].
    pub fn inst_count(&self) -> usize {
        self.shape().insts.len()
    }

    /// The size of a table with an entry for each [`TypeId`].
    pub fn type_count(&self) -> usize {
        self.shape().types.len()
    }
}
