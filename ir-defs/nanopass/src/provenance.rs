//! The record of what each part of a program was made from. It is only kept once a tool asks for it.

use crate::{Def, Func, Inst, Key, Program, RawBuilder, Shape, Span, TypeId, Var};

/// An instruction, a variable or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Item {
    Inst(Inst),
    Var(Var),
    Func(Func),
}

/// How a program relates to its *baseline*: itself as it was when [recording started](Program#method.start_recording).
/// Lowerings and edits keep it up to date, however many there are.
#[derive(Clone, Default)]
pub struct Provenance {
    /// The baseline's [family](crate::rewrites::Lineage::family).
    pub(crate) family: u64,
    /// For each instruction, variable and function, the item of the baseline that it was made from.
    sources: [Vec<Option<Item>>; 3],
    /// What each definition and each type of the baseline has become. One that is gone names nothing.
    pub(crate) defs: Vec<Def>,
    pub(crate) types: Vec<TypeId>,
}

impl Item {
    fn table_and_row(self) -> (usize, usize) {
        match self {
            Item::Inst(inst) => (0, inst.index()),
            Item::Var(var) => (1, var.index()),
            Item::Func(func) => (2, func.index()),
        }
    }
}

impl Provenance {
    /// The record of a program that is its own baseline.
    pub(crate) fn of(shape: &Shape) -> Self {
        fn all<K: Key>(count: usize) -> impl Iterator<Item = K> {
            (0..count).map(K::from_index)
        }
        Self {
            family: shape.lineage.family,
            sources: [
                all(shape.insts.len()).map(Item::Inst).map(Some).collect(),
                all(shape.variables.len()).map(Item::Var).map(Some).collect(),
                all(shape.functions.len()).map(Item::Func).map(Some).collect(),
            ],
            defs: all(shape.defs.len()).collect(),
            types: all(shape.types.len()).collect(),
        }
    }

    /// The start of the record of a program that is lowered from this one's.
    pub(crate) fn for_lowering(&self) -> Self {
        let (defs, types) = (self.defs.clone(), self.types.clone());
        Self { family: self.family, sources: Default::default(), defs, types }
    }

    /// The item of the baseline that a pass was working on when it wrote `item`.
    pub fn source_of(&self, item: Item) -> Option<Item> {
        let (table, row) = item.table_and_row();
        *self.sources[table].get(row)?
    }

    /// What stands for a value or a place of the baseline. It may have been removed since, or name nothing.
    pub fn replacement_of(&self, def: Def) -> Option<Def> {
        self.defs.get(def.index()).copied()
    }

    #[cold]
    pub(crate) fn add(&mut self, item: Item, source: Option<Item>) {
        let (table, row) = item.table_and_row();
        self.sources[table].resize(row, None);
        self.sources[table].push(source);
    }
}

impl dyn Program {
    /// Makes the program as it stands the baseline of its [`Provenance`].
    pub fn start_recording(&mut self) {
        let provenance = Provenance::of(self.shape());
        self.shape_mut().lineage.provenance = Some(Box::new(provenance));
    }

    /// What its parts were made from, if that is being recorded.
    pub fn provenance(&self) -> Option<&Provenance> {
        self.shape().lineage.provenance.as_deref()
    }
}

/// What new code is credited to: a place in the source, and the item that a pass is working on.
///
/// A rule's code is credited to the rule's form. A pass that writes some of it later keeps the
/// [cause](RawBuilder::cause), and writes [because of](crate::Builder::because_of) that.
#[derive(Clone, Copy, Debug)]
pub struct Cause {
    span: Span,
    source: Option<Item>,
}

impl Shape {
    /// The cause of what is made from an item at `span`.
    #[inline]
    pub(crate) fn cause(&self, item: Item, span: Span) -> Cause {
        let provenance = self.lineage.provenance.as_deref();
        Cause { span, source: provenance.and_then(|provenance| provenance.source_of(item)) }
    }
}

impl RawBuilder {
    /// What is credited with all that is added from now on.
    #[inline]
    pub fn cause(&self) -> Cause {
        Cause { span: self.span, source: self.source }
    }

    /// What is credited with an instruction that has been added.
    #[inline]
    pub fn cause_of(&self, inst: Inst) -> Cause {
        let shape = &self.module.shape;
        shape.cause(Item::Inst(inst), shape.insts[inst].span)
    }

    /// Credits `cause` from now on, and gives the one before.
    #[inline]
    pub(crate) fn credit(&mut self, cause: Cause) -> Cause {
        let outer = self.cause();
        (self.span, self.source) = (cause.span, cause.source);
        outer
    }

    #[inline]
    pub(crate) fn record(&mut self, added: Item) {
        if let Some(provenance) = &mut self.module.shape.lineage.provenance {
            provenance.add(added, self.source);
        }
    }
}
