//! Atomics and barriers, with their scopes and semantics.

use crate::internal::*;
use crate::sharing::Access;
use semantics::*;
use spirv::MemorySemantics;

/// Semantics as the IR has them. Vulkan treats sequential consistency as acquiring and releasing.
fn normal(bits: u32) -> u32 {
    let has = |flag: MemorySemantics| bits & flag.bits() != 0;
    let order = match bits & ORDERS {
        order if order.count_ones() > 1 || has(MemorySemantics::SEQUENTIALLY_CONSISTENT) => {
            ACQUIRE_RELEASE
        }
        order => order,
    };
    let counters = if has(MemorySemantics::ATOMIC_COUNTER_MEMORY) { BUFFER } else { 0 };
    bits & (STORAGE | OF_VULKAN) | order | counters
}

impl Reader<'_> {
    pub fn atomic(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        use AtomicOp::*;
        let same = [
            Add,
            And,
            Or,
            Xor,
            SignedMin,
            SignedMax,
            UnsignedMin,
            UnsignedMax,
            Exchange,
            FloatAdd,
            FloatMin,
            FloatMax,
            Store,
        ]
        .into_iter()
        .find(|&op| opcodes::atomic(op) == instruction.code);
        let operand = |this: &mut Self, at| this.value(instruction.operand(at)?);
        let number = |this: &mut Self, bits| {
            let scalar = this.numeric(instruction.ty)?.scalar;
            Read::Ok(this.b.constant(Literal::from_cell(scalar, bits)))
        };
        let (op, value, comparator) = match instruction.code {
            _ if let Some(op) = same => (op, operand(self, 3)?, None),
            Code::AtomicCompareExchange => (Exchange, operand(self, 4)?, Some(operand(self, 5)?)),
            Code::AtomicISub => {
                (Add, operand(self, 3).map(|value| self.b.math(Op::Neg, &[value]))?, None)
            }
            Code::AtomicLoad => (Load, number(self, 0)?, None),
            Code::AtomicIIncrement => (Add, number(self, 1)?, None),
            Code::AtomicIDecrement => (Add, number(self, u64::MAX)?, None),
            _ => return Ok(None),
        };
        let of = expect(self.b.numeric_of(value), "numbers")?;
        if of.lanes > 1 || of.scalar.is_integer() && of.scalar.bits() < 32 {
            return unsupported("an atomic on a vector, or on an integer of under 32 bits,");
        }
        let order = self.atomic_order(instruction, op)?;
        let access = Access { alignment: Some(of.scalar.bytes()), ..Access::default() };
        let old = match self.accessed(instruction.operand(0)?, access)? {
            Pointer::Texel(image, coordinate, sample) => {
                self.b.emit(TexelAtomic { op, image, coordinate, value, sample, comparator, order })
            }
            pointer => {
                let (place, lane) = self.without_lane(pointer.place()?);
                self.b.emit(Atomic { op, place, value, lane, comparator, order })
            }
        };
        Ok(Some(old).filter(|_| op != Store))
    }

    /// The order of an atomic, unless it is what one with none gets.
    fn atomic_order(&self, atomic: &Instruction, op: AtomicOp) -> Read<Option<MemoryOrder>> {
        let pointer = self.index.get(self.index.get(atomic.operand(0)?)?.ty)?;
        let own = match StorageClass::from_u32(pointer.operand(0)?) {
            Some(StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT) => SHARED,
            Some(StorageClass::Image) => IMAGE,
            _ => BUFFER,
        };
        // `both` is what is left of acquiring and releasing, for an access that only reads or only writes.
        let semantics_at = |at, both| {
            let bits = normal(self.fixed(atomic, at)?);
            let storage = if bits & STORAGE == 0 { own } else { 0 };
            let bits = match bits & ORDERS {
                0 => bits & VOLATILE,
                ACQUIRE_RELEASE => bits & !ORDERS | both | storage,
                _ => bits | storage,
            };
            MemoryOrder::check(bits).map_or_else(|message| invalid(&message), |()| Ok(bits))
        };
        let both = match op {
            AtomicOp::Load => ACQUIRE,
            AtomicOp::Store => RELEASE,
            _ => ACQUIRE_RELEASE,
        };
        let (scope, semantics) = (self.memory_scope(atomic.operand(1)?)?, semantics_at(2, both)?);
        let compares = atomic.code == Code::AtomicCompareExchange;
        let unequal = compares.then(|| semantics_at(3, ACQUIRE)).transpose()?;
        let is_usual = scope == self.widest_scope()
            || own == SHARED && matches!(scope, MemoryScope::Workgroup | MemoryScope::Device);
        let is_plain = is_usual && semantics | unequal.unwrap_or(0) == 0;
        Ok((!is_plain).then_some(MemoryOrder { scope, semantics, unequal }))
    }

    /// The scope that the IR means where it names none.
    fn widest_scope(&self) -> MemoryScope {
        if self.b.shader_header().vulkan_memory_model {
            MemoryScope::QueueFamily
        } else {
            MemoryScope::Device
        }
    }

    /// `OpControlBarrier` or `OpMemoryBarrier`. It is a plain barrier if one says the same.
    pub fn barrier(&mut self, barrier: &Instruction) -> Read {
        use MemoryScope::*;
        let waits = barrier.code == Code::ControlBarrier;
        let waits_for = waits.then(|| self.memory_scope(barrier.operand(0)?)).transpose()?;
        let scope = self.memory_scope(barrier.operand(waits.into())?)?;
        let mut bits = normal(self.fixed(barrier, 1 + usize::from(waits))?);
        if bits & STORAGE == 0 {
            bits = 0;
        } else if bits & ORDERS == 0 {
            bits |= ACQUIRE_RELEASE;
        }
        // A plain barrier that waits orders the outputs by itself.
        let has_outputs = waits_for == Some(Workgroup) && self.b.stage().shares_outputs();
        let beyond_plain =
            bits & (ACQUIRE | RELEASE | OF_VULKAN) & !(if has_outputs { OUTPUT } else { 0 });
        let is_usual =
            matches!(scope, Workgroup | Subgroup | Invocation) || scope == self.widest_scope();
        let is_plain = beyond_plain == 0
            && (is_usual || bits == 0)
            && matches!(waits_for, None | Some(Workgroup | Subgroup));
        let scoped = ScopedBarrier {
            order: MemoryOrder { scope, semantics: bits, unequal: None },
            waits_for,
        };
        match scoped.plain() {
            (None, None) if is_plain => {}
            (Some(near), None) if is_plain => self.b.emit(near),
            (None, Some(far)) if is_plain => self.b.emit(far),
            _ => self.b.emit(scoped),
        }
        Ok(())
    }
}
