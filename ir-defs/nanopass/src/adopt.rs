//! Moving a program between IRs that both have the forms that it uses.

use crate::ids::Arena;
use crate::*;
use std::any::Any;

/// Copies the forms of a program of any IR as members of the sets of `I`.
pub(crate) struct Adopter<'a, I> {
    program: &'a dyn Program,
    /// For each kind of instruction in the program's IR, its position in `I`.
    positions: Vec<Option<usize>>,
    ir: std::marker::PhantomData<I>,
}

/// Where each of `forms` is in another set. An IR keeps its base's order, so most follow the last.
pub(crate) fn positions(forms: &[FormId], among: &[FormId]) -> impl Iterator<Item = Option<usize>> {
    let mut next = 0;
    forms.iter().map(move |form| {
        let found = (next..among.len()).chain(0..next).find(|&at| among[at] == *form);
        found.inspect(|at| next = at + 1)
    })
}

impl<'a, I: Ir> Adopter<'a, I> {
    pub fn new(program: &'a dyn Program) -> Self {
        Self {
            program,
            positions: positions(program.op_ids(), I::Op::IDS).collect(),
            ir: Default::default(),
        }
    }

    #[inline]
    pub fn op(&self, inst: Inst) -> Option<I::Op> {
        let (position, form) = self.program.positioned_op(inst);
        I::Op::at(self.positions[position]?, form)
    }

    pub fn ty(&self, ty: TypeId) -> Option<I::Type> {
        I::Type::from_any(self.program.ty(ty)?)
    }

    pub fn variable(&self, var: Var) -> Option<I::Variable> {
        I::Variable::from_any(self.program.variable(var)?)
    }
}

#[cold]
pub(crate) fn wrong_ir(expected: &str, found: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("expected the IR `{expected}`, found `{found}`"))
}

fn table<K: Key, T>(length: usize, entry: impl Fn(K) -> Option<T>) -> Option<Arena<K, T>> {
    let mut table = Arena::with_capacity(length);
    for index in 0..length {
        table.alloc(entry(K::from_index(index))?);
    }
    Some(table)
}

impl<I: Ir> Module<I> {
    /// The same program in this IR. It is an error if it uses a form that `I` lacks.
    pub fn adopt(mut program: Box<dyn Program>) -> Result<Self> {
        if (&*program as &dyn Any).is::<Self>() {
            return unbox(program);
        }
        let copy = |forms: Adopter<I>| {
            let p = forms.program;
            let types = (0..p.type_count()).map(|index| forms.ty(TypeId::from_index(index)));
            Some(Self {
                header: p.header_as::<I::Header>()?.clone(),
                shape: Shape::default(),
                types: types.collect::<Option<_>>()?,
                variables: table(p.var_count(), |var| forms.variable(var))?,
                ops: table(p.inst_count(), |inst| forms.op(inst))?,
            })
        };
        let module = copy(Adopter::new(&*program));
        let module = module.ok_or_else(|| wrong_ir(I::NAME, program.ir_name()))?;
        Ok(Self { shape: std::mem::take(program.shape_mut()), ..module })
    }
}

/// Adds those of a set's `members` that `mark` says are used.
pub(crate) fn add_used(forms: &mut Vec<FormId>, members: &[FormId], mark: &dyn Fn(&mut [bool])) {
    let mut is_used = vec![false; members.len()];
    mark(&mut is_used);
    forms.extend(members.iter().zip(is_used).filter_map(|(&id, is_used)| is_used.then_some(id)));
}
