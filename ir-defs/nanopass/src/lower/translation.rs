//! What each id of the source has become in the target.

use crate::field::list;
use crate::ids::{VIRTUAL, dangling, raw};

use crate::*;

/// Something of the source that a rule may lower.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Inst(Inst),
    Type(TypeId),
    Var(Var),
}

/// A block or a function of the source, as a rule gets it. A builder refuses it until it is lowered.
pub(super) fn pending<K: Key>(id: K) -> K {
    K::from_index(id.index() | VIRTUAL as usize)
}

pub(super) fn in_source<K: Key>(id: K) -> K {
    K::from_index(id.index() & !VIRTUAL as usize)
}

pub(super) struct Translation {
    /// A value or a place for each definition; the source knows which.
    defs: Vec<u32>,
    variables: Vec<Var>,
    types: Vec<TypeId>,
    pub functions: Vec<Option<Func>>,
}

impl Translation {
    pub fn new(source: &dyn Program) -> Self {
        Self {
            defs: vec![raw(dangling::<Def>()); source.def_count()],
            variables: vec![dangling(); source.var_count()],
            types: vec![dangling(); source.type_count()],
            functions: vec![None; source.functions().count()],
        }
    }

    #[inline]
    pub fn value(&self, value: Value) -> Value {
        Value::from_index(self.defs[value.index()] as usize)
    }

    #[inline]
    pub fn ty(&self, ty: TypeId) -> TypeId {
        self.types[ty.index()]
    }

    pub fn types(&self, types: &[TypeId]) -> List<TypeId> {
        list(types.iter().map(|&ty| self.ty(ty)))
    }

    pub fn bind<K: Key>(&mut self, params: &[K], arguments: &[K]) {
        for (param, &argument) in params.iter().zip(arguments) {
            self.defs[param.index()] = raw(argument);
        }
    }

    /// Records that `id` stands for result number `position` of `origin`.
    #[inline]
    pub fn record(&mut self, source: &Shape, origin: Origin, position: usize, id: Id) {
        match origin {
            Origin::Inst(inst) => {
                if let Some(def) = source.result(inst, position) {
                    self.defs[def.index()] = id.raw();
                }
            }
            Origin::Type(ty) => self.types[ty.index()] = TypeId::from_index(id.raw() as usize),
            Origin::Var(var) => self.variables[var.index()] = Var::from_index(id.raw() as usize),
        }
    }

    /// Moves the ids of the source in a record to the target.
    pub fn update(&self, provenance: &mut Provenance) {
        for def in &mut provenance.defs {
            *def =
                self.defs.get(def.index()).map_or(dangling(), |&id| Def::from_index(id as usize));
        }
        for ty in &mut provenance.types {
            *ty = self.types.get(ty.index()).copied().unwrap_or_else(dangling);
        }
    }

    /// Moves a form's operands to the target, and says whether all of them are real ids there.
    pub fn apply(&self, form: &mut dyn Syntax) -> bool {
        let mut all = 0;
        form.visit_mut(&mut |id| all |= self.translate(id));
        all & VIRTUAL == 0
    }

    /// Moves one id to the target, and gives its bits.
    #[inline]
    pub fn translate(&self, id: IdMut) -> u32 {
        fn set<K: Key>(id: &mut K, to: K) -> u32 {
            *id = to;
            raw(to)
        }
        match id {
            IdMut::Value(value) => set(value, self.value(*value)),
            IdMut::Place(place) => match place.as_var() {
                Some(var) => set(place, self.variables[var.index()].into()),
                None => set(place, Place::from_index(self.defs[place.index()] as usize)),
            },
            IdMut::Var(var) => set(var, self.variables[var.index()]),
            IdMut::Type(ty) => set(ty, self.ty(*ty)),
            IdMut::Block(block) => set(block, pending(*block)),
            IdMut::Func(func) => set(func, pending(*func)),
        }
    }
}
