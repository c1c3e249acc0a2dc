//! A program in one IR.

use crate::ids::{Arena, VIRTUAL};
use crate::{
    Block, Def, Func, Id, Inst, Ir, Key, List, Name, Operation, Place, Program, Span, TypeId,
    Values, Var,
};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::ops::Deref;

/// A program in the IR `I`. It dereferences to [`dyn Program`](Program), where the queries are.
pub struct Module<I: Ir> {
    /// What the language says about the whole program.
    pub header: I::Header,
    pub(crate) shape: Shape,
    pub(crate) ops: Arena<Inst, I::Op>,
    pub(crate) types: IndexSet<I::Type, FxBuildHasher>,
    pub(crate) variables: Arena<Var, I::Variable>,
}

/// All of a module but its forms. It is the same type for every IR, so code that walks a program
/// is compiled once.
#[derive(Clone, Default)]
pub struct Shape {
    pub(crate) insts: Arena<Inst, InstData>,
    pub(crate) defs: Arena<Def, DefData>,
    pub(crate) blocks: Arena<Block, BlockData>,
    pub(crate) functions: Arena<Func, Function>,
    pub(crate) variables: Arena<Var, VarData>,
    pub(crate) types: Arena<TypeId, TypeData>,
    pub(crate) globals: Vec<Var>,
    pub(crate) entry: Option<Func>,
}

impl Shape {
    /// `clone`, compiled once and not for each IR.
    #[inline(never)]
    fn copy(&self) -> Self {
        self.clone()
    }

    #[inline]
    pub(crate) fn add_inst(
        &mut self,
        span: Span,
        types: &[TypeId],
        is_place: bool,
        operands: Operands,
    ) -> Inst {
        let (first_result, results) = (self.defs.len() as u32, types.len() as u32);
        let (has_blocks, root) = (operands.has_blocks, operands.root.filter(|_| is_place));
        let inst = self.insts.alloc(InstData { span, first_result, results, has_blocks });
        for &ty in types {
            self.defs.alloc(DefData { ty, inst: Some(inst), is_place, root });
        }
        inst
    }

    pub(crate) fn root(&self, place: Place) -> Option<Var> {
        place.as_var().or_else(|| self.defs.get(place.def()?)?.root)
    }

    #[inline]
    pub(crate) fn result(&self, inst: Inst, position: usize) -> Option<Def> {
        let data = self.insts[inst];
        (position < data.results as usize)
            .then(|| Def::from_index(data.first_result as usize + position))
    }

    #[inline]
    pub(crate) fn results(&self, inst: Inst) -> impl ExactSizeIterator<Item = Def> + use<> {
        let InstData { first_result, results, .. } = self.insts[inst];
        (first_result..first_result + results).map(|at| Def::from_index(at as usize))
    }
}

/// What a builder needs to know of a new instruction's operands, from one visit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Operands {
    pub is_virtual: bool,
    has_blocks: bool,
    /// A computed place is part of the same variable as the first place that it names.
    root: Option<Var>,
}

impl Operands {
    pub fn of(form: &dyn Operation, shape: &Shape) -> Self {
        let mut found = Self::default();
        form.visit(&mut |id| {
            found.is_virtual |= id.raw() & VIRTUAL != 0;
            match id {
                Id::Block(_) => found.has_blocks = true,
                Id::Var(var) => found.root = found.root.or(Some(var)),
                Id::Place(place) => found.root = found.root.or_else(|| shape.root(place)),
                _ => {}
            }
        });
        found
    }
}

#[derive(Clone, Copy)]
pub(crate) struct InstData {
    pub span: Span,
    pub first_result: u32,
    pub results: u32,
    pub has_blocks: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct DefData {
    pub ty: TypeId,
    pub inst: Option<Inst>,
    pub is_place: bool,
    pub root: Option<Var>,
}

#[derive(Clone)]
pub(crate) struct VarData {
    pub name: Name,
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct TypeData {
    pub words: u64,
    pub nodes: u32,
    pub depth: u32,
}

/// A list of instructions. Its values are in scope from their definitions to its end.
#[derive(Clone, Default)]
pub struct BlockData {
    /// The values that it is entered with.
    pub params: Values,
    /// Its instructions, in order.
    pub insts: Vec<Inst>,
    /// The values that it yields when control reaches its end.
    pub results: Values,
    /// Whether its last instruction jumps away, so that it yields nothing.
    pub diverges: bool,
}

/// A function. Its parameters and results are those of its body.
#[derive(Clone)]
pub struct Function {
    /// Its name, which need not be unique.
    pub name: Name,
    /// Where it is defined.
    pub span: Span,
    /// Its code.
    pub body: Block,
    /// The parameters that are places.
    pub references: List<Place>,
    /// The types of its results.
    pub results: List<TypeId>,
    /// Its variables.
    pub locals: Vec<Var>,
}

impl<I: Ir> Module<I> {
    pub(crate) fn new(header: I::Header) -> Self {
        let (ops, variables) = Default::default();
        Self { header, shape: Shape::default(), ops, types: IndexSet::default(), variables }
    }

    /// An instruction, as its IR's enum.
    pub fn op_form(&self, inst: Inst) -> &I::Op {
        &self.ops[inst]
    }

    /// A type, as its IR's enum.
    pub fn type_form(&self, ty: TypeId) -> &I::Type {
        &self.types[ty.index()]
    }

    /// A variable, as its IR's enum.
    pub fn variable_form(&self, var: Var) -> &I::Variable {
        &self.variables[var]
    }
}

impl<I: Ir> Clone for Module<I> {
    fn clone(&self) -> Self {
        Self {
            header: self.header.clone(),
            shape: self.shape.copy(),
            ops: self.ops.clone(),
            types: self.types.clone(),
            variables: self.variables.clone(),
        }
    }
}

impl<I: Ir> Deref for Module<I> {
    type Target = dyn Program;

    fn deref(&self) -> &Self::Target {
        self
    }
}

impl<I: Ir> std::fmt::Display for Module<I> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::text::print(self))
    }
}

impl<I: Ir> std::fmt::Debug for Module<I> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
