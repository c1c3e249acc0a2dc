//! The functions, blocks, instructions, variables and types of a program in any IR.

use crate::ids::{Arena, VIRTUAL};
use crate::rewrites::Lineage;
use crate::store::{Node, Store};
use crate::{
    Block, Declaration, Def, FormInfo, Func, Id, Inst, Key, List, Name, Operation, Place, Span,
    TypeForm, TypeId, Values, Var,
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// All of a program but its header. It is the same type for every IR.
#[derive(Clone, Default)]
pub struct Shape {
    pub(crate) insts: Arena<Inst, InstData>,
    pub(crate) defs: Arena<Def, DefData>,
    pub(crate) blocks: Arena<Block, BlockData>,
    pub(crate) functions: Arena<Func, Function>,
    pub(crate) variables: Arena<Var, VarData>,
    pub(crate) types: IndexMap<Box<dyn TypeForm>, TypeData, FxBuildHasher>,
    pub(crate) ops: Store,
    pub(crate) globals: Vec<Var>,
    pub(crate) entry: Option<Func>,
    pub(crate) lineage: Lineage,
}

impl Shape {
    #[inline]
    pub(crate) fn op(&self, inst: Inst) -> &(dyn Operation + 'static) {
        self.ops.get(self.insts[inst].node)
    }

    pub(crate) fn op_mut(&mut self, inst: Inst) -> &mut (dyn Operation + 'static) {
        self.ops.get_mut(self.insts[inst].node)
    }

    pub(crate) fn type_form(&self, ty: TypeId) -> &(dyn TypeForm + 'static) {
        &**self.types.get_index(ty.index()).expect("the type is of this program").0
    }

    /// The forms that it uses.
    pub(crate) fn forms(&self) -> Vec<&'static FormInfo> {
        let types = self.types.keys().map(|ty| ty.info());
        let mut forms: Vec<&FormInfo> = Vec::new();
        for form in types.chain(self.variables.iter().map(|(_, var)| var.form.info())) {
            if !forms.iter().rev().any(|&known| std::ptr::eq(known, form)) {
                forms.push(form);
            }
        }
        forms.extend(self.ops.forms());
        forms
    }

    #[inline]
    pub(crate) fn add_inst(
        &mut self,
        node: Node,
        span: Span,
        types: &[TypeId],
        is_place: bool,
        operands: Operands,
    ) -> Inst {
        let (first_result, results) = (self.defs.len() as u32, types.len() as u32);
        let (has_blocks, root) = (operands.has_blocks, operands.root.filter(|_| is_place));
        let inst = self.insts.alloc(InstData {
            node,
            span,
            first_result,
            results,
            has_blocks,
            is_relaxed: false,
        });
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
    pub node: Node,
    pub span: Span,
    pub first_result: u32,
    pub results: u32,
    pub has_blocks: bool,
    pub is_relaxed: bool,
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
    pub form: Box<dyn Declaration>,
    pub name: Name,
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct TypeData {
    pub bytes: u64,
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
