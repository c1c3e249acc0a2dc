//! Numbers of 8 and 16 bits. A device may be able to load, store and convert them, and to do nothing else with
//! them. So a module asks for their arithmetic only if it has some.

use crate::internal::*;
use nanopass::Program;

/// The capability that brings arithmetic on a scalar, if it is narrow and has any.
fn arithmetic(scalar: Scalar) -> Option<Capability> {
    match scalar {
        Scalar::I8 | Scalar::U8 => Some(Capability::Int8),
        Scalar::I16 | Scalar::U16 => Some(Capability::Int16),
        Scalar::F16 => Some(Capability::Float16),
        _ => None,
    }
}

/// How a program uses narrow numbers.
#[derive(Default)]
pub(crate) struct NarrowUse {
    /// Whether it has numbers of 8 bits.
    pub has_bytes: bool,
    /// The arithmetic that it needs.
    computed: Vec<Capability>,
}

impl NarrowUse {
    pub fn of(p: &dyn Program) -> Self {
        let mut this = Self::default();
        let types = || (0..p.type_count()).map(TypeId::from_index);
        let scalar_of = |ty| {
            p.column(ty)
                .map(|of| of.scalar)
                .or_else(|| Some(p.type_as::<CooperativeMatrix>(ty)?.scalar))
        };
        if types().filter_map(scalar_of).all(|scalar| scalar.bits() >= 32) {
            return this;
        }
        this.has_bytes = types().filter_map(scalar_of).any(|scalar| scalar.bits() == 8);
        let mut is_computed = vec![false; p.type_count()];
        p.walk_all(&mut |inst| {
            let op = p.op(inst);
            let only_moves = op.to::<Load>().is_some()
                || op.to::<Store>().is_some()
                || op.to::<LoadComponent>().is_some()
                || op.to::<StoreComponent>().is_some()
                || op.to::<Convert>().is_some()
                || p.result(inst, 0)
                    .is_some_and(|def| !p.is_place(def) && p.known(def.value()).is_some());
            let mut note = |value| {
                let ty = p.type_of(value);
                is_computed[ty.index()] |= !only_moves || p.numeric(ty).is_none();
            };
            p.results(inst).filter(|&def| !p.is_place(def)).for_each(|def| note(def.value()));
            op.visit(&mut |id| {
                if let nanopass::Id::Value(value) = id {
                    note(value)
                }
            });
        });
        let computed = types().filter(|ty| is_computed[ty.index()]);
        for needed in computed.filter_map(|ty| arithmetic(scalar_of(p.innermost(ty))?)) {
            if !this.computed.contains(&needed) {
                this.computed.push(needed);
            }
        }
        this
    }

    /// Whether a scalar is narrow, and is only loaded, stored and converted.
    pub fn is_only_stored(&self, scalar: Scalar) -> bool {
        arithmetic(scalar).is_some_and(|needed| !self.computed.contains(&needed))
    }
}

impl Emitter<'_> {
    /// Asks for what a variable of a class needs to hold the narrow numbers of a type.
    pub(crate) fn require_storage(&mut self, class: StorageClass, ty: TypeId) {
        for &scalar in Scalar::ALL.iter().filter(|scalar| scalar.bits() < 32) {
            if self.program.has_scalar(ty, &|held| held == scalar) {
                self.require_storage_of(class, scalar);
            }
        }
    }

    pub(crate) fn require_storage_of(&mut self, class: StorageClass, scalar: Scalar) {
        use {Capability::*, StorageClass::*};
        let needed = match (class, scalar.bits()) {
            (_, 32..) => None,
            (StorageBuffer | PhysicalStorageBuffer, 8) => Some(StorageBuffer8BitAccess),
            (StorageBuffer | PhysicalStorageBuffer, _) => Some(StorageBuffer16BitAccess),
            (Uniform, 8) => Some(UniformAndStorageBuffer8BitAccess),
            (Uniform, _) => Some(UniformAndStorageBuffer16BitAccess),
            (PushConstant, 8) => Some(StoragePushConstant8),
            (PushConstant, _) => Some(StoragePushConstant16),
            (Input | Output, 16) => Some(StorageInputOutput16),
            _ => arithmetic(scalar),
        };
        needed.into_iter().for_each(|needed| self.out.require(needed));
    }

    /// Asks for the arithmetic of each narrow type that has been declared, if it is used or if no storage brings
    /// the type.
    pub(crate) fn require_narrow_types(&mut self) {
        use Capability::*;
        for &scalar in Scalar::ALL
            .iter()
            .filter(|&&scalar| self.numerics[scalar as usize].iter().any(Option::is_some))
        {
            let storage: &[_] = match scalar.bits() {
                8 => &[
                    StorageBuffer8BitAccess,
                    UniformAndStorageBuffer8BitAccess,
                    StoragePushConstant8,
                ],
                _ => &[
                    StorageBuffer16BitAccess,
                    UniformAndStorageBuffer16BitAccess,
                    StoragePushConstant16,
                    StorageInputOutput16,
                ],
            };
            let is_brought = self.survey.narrow.is_only_stored(scalar)
                && storage.iter().any(|&any| self.out.has(any));
            arithmetic(scalar)
                .filter(|_| !is_brought)
                .into_iter()
                .for_each(|needed| self.out.require(needed));
        }
    }

    /// Asks for what a constant of a scalar needs.
    pub(crate) fn require_constants_of(&mut self, scalar: Scalar) {
        arithmetic(scalar).into_iter().for_each(|needed| self.out.require(needed));
    }

    /// What the current instruction stands for, if it makes a constant of a scalar that is only stored. No such
    /// constant can be declared, so it is converted from a wider one where it is used.
    pub(crate) fn narrowed_constant(&mut self) -> Option<Known> {
        let value = self.program.result(self.inst?, 0)?.value();
        let Numeric { scalar, lanes } = self
            .program
            .numeric_of(value)
            .filter(|of| self.survey.narrow.is_only_stored(of.scalar))?;
        let known = self.program.known(value)?;
        let wide = Literal::each(scalar, &known)
            .map(|lane| Some(self.literal(lane?.convert(scalar.widened())?)));
        let (wide, ty) =
            (wide.collect::<Option<Ids>>()?, self.numeric(scalar.widened().times(lanes)));
        Some(Known::Narrowed(if let [only] = wide[..] { only } else { self.composite(ty, &wide) }))
    }
}
