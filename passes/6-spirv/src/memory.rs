//! Loads, stores and atomics.

use crate::internal::*;
use crate::opcodes;
use crate::places::Chain;
use spirv::MemoryAccess;

/// What each access to a variable must say in Vulkan's memory model.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sharing {
    /// Who sees a write, and whose writes a read sees.
    pub scope: Option<MemoryScope>,
    pub is_volatile: bool,
    /// Whether barriers order it.
    pub is_ordered: bool,
}

instruction!(Load, |e, form| {
    let chain = e.chain(form.place)?;
    let ty = e.ty(e.result()?)?;
    Ok(if let Some(rows) = e.scattered_rows(&chain) {
        let cells = rows.iter().map(|&row| e.load(&chain, Some(row))).collect::<Result<Ids>>()?;
        e.composite(ty, &cells)
    } else if let Some(stored) = e.lines(chain.ty) {
        let lines = e.load(&chain, None)?;
        e.rebuild_matrix(lines, ty, stored.matrix(), stored.row_major)
    } else if let Some(matrix) = e.built_in_matrix(&chain) {
        let (whole, (pointer, _)) = (e.matrix(matrix), e.pointer(&chain, None)?);
        let columns = e.out.value(Code::Load, whole, &[pointer]);
        e.rebuild_matrix(columns, ty, matrix, false)
    } else {
        e.load(&chain, None)?
    })
});

instruction!(Store, |e, form| {
    let chain = e.writable(form.place)?;
    let mut value = e.id(form.value)?;
    if let Some(rows) = e.scattered_rows(&chain) {
        let cell = e.numeric(e.numeric_of(form.value)?.scalar.times(1));
        return (0..).zip(rows).try_for_each(|(lane, row)| {
            let cell = e.extract(cell, value, lane);
            e.store(&chain, Some(row), cell)
        });
    }
    if let Some(StoredMatrix { scalar, columns, rows, row_major, .. }) = e.lines(chain.ty) {
        let (columns, rows) = if row_major { (rows, columns) } else { (columns, rows) };
        let ty = e.ty(chain.ty)?;
        value = e.rebuild_matrix(value, ty, Matrix { scalar, columns, rows }, row_major);
    }
    e.store(&chain, None, value)
});

instruction!(LoadComponent, |e, form| {
    let chain = e.chain(form.vector)?;
    let lane = e.lane(&chain, form.lane)?;
    e.load(&chain, Some(lane))
});

instruction!(StoreComponent, |e, form| {
    let chain = e.writable(form.vector)?;
    let (lane, value) = (e.lane(&chain, form.lane)?, e.id(form.value)?);
    e.store(&chain, Some(lane), value)
});

instruction!(Atomic, |e, form| {
    let chain = e.writable(form.place)?;
    let scope = match chain.root.class {
        StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => MemoryScope::Workgroup,
        StorageClass::Uniform
        | StorageClass::StorageBuffer
        | StorageClass::PhysicalStorageBuffer => e.widest_scope(),
        _ => return Err(e.error("an atomic works only on a storage buffer or a shared variable")),
    };
    let lane = form.lane.map(|lane| e.lane(&chain, lane)).transpose()?;
    let (pointer, _) = e.pointer(&chain, lane)?;
    let order = chain.root.sharing.order(form.order, scope);
    e.atomic(form.op, pointer, order, form.value, form.comparator)
});

impl Sharing {
    /// The order of an atomic. One that the source gives none is relaxed, in `scope`.
    pub fn order(self, given: Option<MemoryOrder>, scope: MemoryScope) -> MemoryOrder {
        let order = given.unwrap_or(MemoryOrder { scope, semantics: 0, unequal: None });
        let volatile = if self.is_volatile { semantics::VOLATILE } else { 0 };
        MemoryOrder {
            semantics: order.semantics | volatile,
            unequal: Some(order.unequal.unwrap_or(0) | volatile),
            ..order
        }
    }
}

instruction!(ArrayLength, |e, form| {
    let chain = e.chain(form.place)?;
    let to_block = usize::from(chain.root.indexing.is_some());
    let block = chain.root.block.filter(|_| chain.indices.len() == to_block + 1);
    let block = block.ok_or_else(|| e.error("a runtime array must be a buffer's last member"))?;
    if chain.root.var.is_none() {
        return Err(e.error("the length of an array behind an address is not known"));
    }
    let pointer = e.access(&chain, &chain.indices[..to_block], block.ty);
    e.apply(Code::ArrayLength, &[], &[pointer, block.last_member])
});

impl Emitter<'_> {
    pub(crate) fn load(&mut self, chain: &Chain, lane: Option<Id>) -> Result<Id> {
        let (pointer, ty) = self.pointer(chain, lane)?;
        let mut operands =
            self.memory_operands(chain, lane.is_some(), MemoryAccess::MAKE_POINTER_VISIBLE);
        operands.insert(0, pointer);
        let id = self.out.value(Code::Load, ty, &operands);
        Ok(self.mark_non_uniform(id, chain.non_uniform))
    }

    fn store(&mut self, chain: &Chain, lane: Option<Id>, value: Id) -> Result<()> {
        let (pointer, _) = self.pointer(chain, lane)?;
        let operands =
            self.memory_operands(chain, lane.is_some(), MemoryAccess::MAKE_POINTER_AVAILABLE);
        self.out.code.push(Code::Store, &[pointer, value], &operands);
        Ok(())
    }

    pub(crate) fn sharing(&self, qualifiers: &[Qualifier]) -> Sharing {
        if !self.survey.vulkan_model {
            return Sharing::default();
        }
        let said = qualifiers
            .iter()
            .find_map(|said| if let Qualifier::Scope(scope) = *said { Some(scope) } else { None })
            // Vulkan lets only the stages that have workgroups name that scope. A wider one promises no less.
            .filter(|&scope| {
                scope != MemoryScope::Workgroup || Stage::WORKGROUPS.contains(&self.header.stage)
            });
        let scope = qualifiers
            .iter()
            .any(Qualifier::admits_other_writers)
            .then(|| said.unwrap_or(self.widest_scope()));
        Sharing {
            scope,
            is_volatile: qualifiers.contains(&Qualifier::Volatile),
            is_ordered: scope.is_some() || qualifiers.contains(&Qualifier::NonPrivate),
        }
    }

    /// What follows the operands of an access to a place or to one lane of it. `coherence` is for a read or a write.
    pub(crate) fn memory_operands(
        &mut self,
        chain: &Chain,
        is_lane: bool,
        coherence: MemoryAccess,
    ) -> Ids {
        // What is said of an image is about its texels.
        let is_handle = chain.root.class == StorageClass::UniformConstant;
        let (Sharing { scope, is_volatile, is_ordered }, mut operands) =
            (if is_handle { Sharing::default() } else { chain.root.sharing }, Ids::new());
        let mut mask = MemoryAccess::empty();
        mask.set(MemoryAccess::VOLATILE, is_volatile);
        mask.set(MemoryAccess::NON_PRIVATE_POINTER, is_ordered);
        if chain.root.class == StorageClass::PhysicalStorageBuffer {
            // Vulkan asks for no less than the size of a scalar.
            let least = self.program.column(chain.ty).map_or(1, |of| of.scalar.bytes());
            mask |= MemoryAccess::ALIGNED;
            operands.push(if is_lane { least } else { chain.alignment.max(least) });
        }
        if let Some(scope) = scope {
            mask |= coherence;
            operands.push(self.scope(scope));
        }
        if !mask.is_empty() {
            operands.insert(0, mask.bits());
        }
        operands
    }

    pub(crate) fn writable(&mut self, place: Place) -> Result<Chain> {
        let chain = self.chain(place)?;
        if chain.root.is_writable {
            return Ok(chain);
        }
        let name = chain.root.var.map_or("this", |var| self.program.name(var));
        Err(self.error(format!("`{name}` cannot be written")))
    }

    /// The index of each row, if the place is a column that no one pointer reaches.
    fn scattered_rows(&mut self, chain: &Chain) -> Option<Ids> {
        let rows = chain.column.and(self.program.numeric(chain.ty))?.lanes;
        Some((0..rows.into()).map(|row| self.uint(row)).collect())
    }

    pub(crate) fn atomic(
        &mut self,
        op: AtomicOp,
        pointer: Id,
        order: MemoryOrder,
        value: Value,
        comparator: Option<Value>,
    ) -> Result<Id> {
        use Capability::*;
        let scalar = self.numeric_of(value)?.scalar;
        let by_size = |row: [Capability; 3]| Some(row[scalar.bytes().ilog2() as usize - 1]);
        let needed = match op {
            AtomicOp::FloatAdd => {
                by_size([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT])
            }
            AtomicOp::FloatMin | AtomicOp::FloatMax => {
                by_size([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT])
            }
            _ => (scalar.is_integer() && scalar.bits() == 64).then_some(Int64Atomics),
        };
        needed.into_iter().for_each(|needed| self.out.require(needed));
        if op == AtomicOp::FloatAdd {
            self.out.extend("SPV_EXT_shader_atomic_float_add");
        }
        let (scope, semantics) = (self.scope(order.scope), self.uint(order.semantics));
        if op == AtomicOp::Load {
            return self.apply(Code::AtomicLoad, &[], &[pointer, scope, semantics]);
        }
        let value = self.id(value)?;
        if op == AtomicOp::Store {
            self.out.effect(Code::AtomicStore, &[pointer, scope, semantics, value]);
            return self.undefined(self.result()?);
        }
        let Some(comparator) = comparator else {
            return self.apply(opcodes::atomic(op), &[], &[pointer, scope, semantics, value]);
        };
        let unequal = self.uint(order.unequal.unwrap_or(0));
        let operands = [pointer, scope, semantics, unequal, value, self.id(comparator)?];
        self.apply(Code::AtomicCompareExchange, &[], &operands)
    }
}
