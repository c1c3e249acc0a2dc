//! Loads, stores and atomics.

use crate::internal::*;
use crate::opcodes;
use crate::places::Chain;
use spirv::{MemorySemantics, Scope};

instruction!(Load, |e, form| {
    let chain = e.chain(form.place)?;
    let ty = e.ty(e.result()?)?;
    Ok(if let Some(rows) = e.scattered_rows(&chain) {
        let cells = rows.iter().map(|&row| e.load(&chain, Some(row))).collect::<Result<Ids>>()?;
        e.composite(ty, &cells)
    } else if let Some(stored) = e.lines(chain.ty) {
        let lines = e.load(&chain, None)?;
        e.rebuild_matrix(lines, ty, stored.matrix(), stored.row_major)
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
        StorageClass::Workgroup => Scope::Workgroup,
        StorageClass::Uniform | StorageClass::StorageBuffer => Scope::Device,
        _ => return Err(e.error("an atomic works only on a storage buffer or a shared variable")),
    };
    let lane = form.lane.map(|lane| e.lane(&chain, lane)).transpose()?;
    let (pointer, _) = e.pointer(&chain, lane)?;
    e.atomic(form.op, pointer, scope, form.value, form.comparator)
});

instruction!(ArrayLength, |e, form| {
    let chain = e.chain(form.place)?;
    let to_block = usize::from(chain.root.indexing.is_some());
    let block = chain.root.block.filter(|_| chain.indices.len() == to_block + 1);
    let block = block.ok_or_else(|| e.error("a runtime array must be a buffer's last member"))?;
    let pointer = e.access(&chain, &chain.indices[..to_block], block.ty);
    e.apply(Code::ArrayLength, &[], &[pointer, block.last_member])
});

impl Emitter<'_> {
    pub(crate) fn load(&mut self, chain: &Chain, lane: Option<Id>) -> Result<Id> {
        let (pointer, ty) = self.pointer(chain, lane)?;
        let id = self.out.value(Code::Load, ty, &[pointer]);
        Ok(self.mark_non_uniform(id, chain.non_uniform))
    }

    fn store(&mut self, chain: &Chain, lane: Option<Id>, value: Id) -> Result<()> {
        let (pointer, _) = self.pointer(chain, lane)?;
        self.out.effect(Code::Store, &[pointer, value]);
        Ok(())
    }

    fn writable(&mut self, place: Place) -> Result<Chain> {
        let chain = self.chain(place)?;
        if chain.root.is_writable {
            return Ok(chain);
        }
        Err(self.error(format!("`{}` cannot be written", self.program.name(chain.root.var))))
    }

    /// The index of each row, if the place is a column that no one pointer reaches.
    fn scattered_rows(&mut self, chain: &Chain) -> Option<Ids> {
        let rows = chain.column.and(self.program.numeric(chain.ty))?.lanes;
        Some((0..rows.into()).map(|row| self.uint(row)).collect())
    }

    /// The atomics of GLSL and HLSL order no other access, so they are relaxed.
    pub(crate) fn atomic(
        &mut self,
        op: AtomicOp,
        pointer: Id,
        scope: Scope,
        value: Value,
        comparator: Option<Value>,
    ) -> Result<Id> {
        let (scope, order) = (self.uint(scope as u32), self.uint(MemorySemantics::RELAXED.bits()));
        let value = self.id(value)?;
        let Some(comparator) = comparator else {
            return self.apply(opcodes::atomic(op), &[], &[pointer, scope, order, value]);
        };
        let operands = [pointer, scope, order, order, value, self.id(comparator)?];
        self.apply(Code::AtomicCompareExchange, &[], &operands)
    }
}
