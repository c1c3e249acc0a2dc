use crate::internal::*;

/// Turns places in storage buffers and shared memory into byte addresses.
///
/// ```text
/// shared vec2 a[8];  a[i].y = x;    =>    store_words a, (i, 4), x
/// particles[i * 12 + 9]             =>    load_words particles, (i, 36)
/// ```
///
/// Neither is a file of registers, so each has instructions of its own. A structured buffer is
/// addressed by an element and a byte within it, and so are a shared array and a `tbuffer`, whose elements are vectors.
#[derive(Default, Pass)]
pub struct AddressMemory(Deferred<Offset>);

needs!(pub Target: Basic {
    Slot, LoadWords, StoreWords, AtomicWord, BufferSize, scalar::U32, Width,
    op::Add, op::Mul, op::Div, op::Rem, op::Shl, op::Shr,
} holds { Offset, LoadComponent, StoreComponent });

impl<To: Target> Rule<Offset, To> for AddressMemory {
    fn lower(&mut self, offset: Offset, b: &mut Lowering<Self, To>) -> Place {
        if memory::is_addressed(b.program(), offset.variable) {
            self.0.defer(offset)
        } else {
            b.expect_emit(offset)
        }
    }
}

impl<To: Target> Rule<Load, To> for AddressMemory {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        match self.address(b, load.place, None) {
            Some(address) => load_words(b, address),
            None => b.expect_emit(load),
        }
    }
}

impl<To: Target> Rule<LoadComponent, To> for AddressMemory {
    fn lower(&mut self, load: LoadComponent, b: &mut Lowering<Self, To>) -> Value {
        match self.address(b, load.vector, Some(load.lane)) {
            Some(address) => load_words(b, address),
            None => b.expect_emit(load),
        }
    }
}

impl<To: Target> Rule<Store, To> for AddressMemory {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        match self.address(b, store.place, None) {
            Some(address) => b.emit(StoreWords { address, value: store.value }),
            None => b.expect_emit(store),
        }
    }
}

impl<To: Target> Rule<StoreComponent, To> for AddressMemory {
    fn lower(&mut self, store: StoreComponent, b: &mut Lowering<Self, To>) {
        match self.address(b, store.vector, Some(store.lane)) {
            Some(address) => b.emit(StoreWords { address, value: store.value }),
            None => b.expect_emit(store),
        }
    }
}

impl<To: Target> Rule<Atomic, To> for AddressMemory {
    fn lower(&mut self, atomic: Atomic, b: &mut Lowering<Self, To>) -> Value {
        let Atomic { op, place, value, lane, comparator, order } = atomic;
        if order.is_some_and(|order| order.semantics != 0) {
            return b.refuse("memory scopes and semantics are not supported on Direct3D");
        }
        let Some(address) = self.address(b, place, lane) else {
            return b.refuse("Direct3D has atomics only on buffers, images and shared memory");
        };
        let position =
            address.byte.map_or(address.position, |byte| b.vector(&[address.position, byte]));
        let address = WordAddress { position, byte: None, ..address };
        let (op, value) = match op {
            AtomicOp::Load => (AtomicOp::Or, b.emit_with(op::Mul, value, 0)),
            AtomicOp::Store => (AtomicOp::Exchange, value),
            _ => (op, value),
        };
        b.emit(AtomicWord { op, address, value, comparator })
    }
}

impl<To: Target> Rule<ArrayLength, To> for AddressMemory {
    fn lower(&mut self, ArrayLength { place }: ArrayLength, b: &mut Lowering<Self, To>) -> Value {
        let stride = b.root(place).and_then(|buffer| stride(b.program(), buffer));
        let size = b.emit(BufferSize { memory: place, stride });
        match stride {
            Some(stride) => b.emit_with(op::Mul, size, stride / 4),
            None => b.emit_with(op::Shr, size, 2),
        }
    }
}

impl AddressMemory {
    fn address<To: Target>(
        &self,
        b: &mut Builder<To>,
        place: Place,
        lane: Option<Value>,
    ) -> Option<WordAddress> {
        let Offset { variable, offset, descriptor } = match self.0.get(place) {
            Some(offset) => offset.clone(),
            None => {
                let variable =
                    place.as_var().filter(|&var| memory::is_addressed(b.program(), var))?;
                Offset { variable, offset: b.constant(0u32), descriptor: None }
            }
        };
        let slot = |index| b.emit(Slot { variable, indices: Values::from_slice(&[index]) });
        let (memory, stride) =
            (descriptor.map_or(variable.into(), slot), stride(b.program(), variable));
        if b.variable_as(variable).is_some_and(Buffer::is_texture_buffer) {
            if lane.is_some() {
                b.fail("a `tbuffer` is read a whole vector at a time");
            }
            let byte = b.constant(0u32);
            return Some(WordAddress {
                memory,
                stride: Some(16),
                position: offset,
                byte: Some(byte),
            });
        }
        if let Some(stride) = stride {
            let (element, word) = split(b, offset, stride / 4);
            let byte = b.emit_with(op::Shl, word, 2);
            return Some(WordAddress {
                memory,
                stride: Some(stride),
                position: element,
                byte: Some(byte),
            });
        }
        let words = b.words(b.innermost(b.type_at(variable))) as u32;
        if b.variable_as::<Shared>(variable).is_some() && b.array(b.type_at(variable)).is_some() {
            let zero = b.constant(0u32);
            let word = lane.map_or(zero, |lane| b.offset_by(zero, lane));
            let (position, byte) =
                (b.convert(scalar::U32, offset), Some(b.emit_with(op::Shl, word, 2)));
            return Some(WordAddress { memory, stride: Some(4 * words), position, byte });
        }
        let start = if words == 1 { offset } else { b.emit_with(op::Mul, offset, words) };
        let word = lane.map_or(start, |lane| b.offset_by(start, lane));
        Some(WordAddress { memory, stride, position: b.emit_with(op::Shl, word, 2), byte: None })
    }
}

fn load_words<To: Target>(b: &mut Lowering<AddressMemory, To>, address: WordAddress) -> Value {
    let ty = b.result_types()[0];
    b.emit(LoadWords { address, ty })
}

fn stride(p: &dyn Program, var: Var) -> Option<u32> {
    p.variable_as::<Buffer>(var)?.stride()
}

/// The quotient and remainder of an offset. Most are `i * words + constant`, and need no division.
fn split<To: Target>(b: &mut Builder<To>, offset: Value, words: u32) -> (Value, Value) {
    let with_constant = |value, op| {
        let operands = &b.made_by::<Math>(value).filter(|math| math.op == op)?.operands;
        [0, 1].into_iter().find_map(|at| Some((operands[1 - at], b.literal(operands[at])?.bits())))
    };
    let (product, word) =
        with_constant(offset, Op::Add).filter(|&(_, word)| word < words).unwrap_or((offset, 0));
    // An array inside the element adds an index of its own.
    let within_element = |value| {
        let terms = &b.made_by::<Math>(value).filter(|math| math.op == Op::Add)?.operands;
        let element =
            |at: usize| with_constant(terms[at], Op::Mul).filter(|&(_, factor)| factor == words);
        let is_inner = element(1).is_none() && b.literal(terms[1]).is_none();
        element(0).filter(|_| is_inner).map(|(element, _)| (element, terms[1]))
    };
    let inner = within_element(product);
    let whole = with_constant(product, Op::Mul).filter(|&(_, factor)| factor == words);
    if let Some(known) = b.literal(offset).map(Literal::bits).filter(|_| words > 0) {
        return (b.constant(known / words), b.constant(known % words));
    }
    match whole {
        _ if words == 1 => (offset, b.constant(0u32)),
        Some((element, _)) => (element, b.constant(word)),
        None if let Some((element, within)) = inner => {
            let word = b.constant(word);
            (element, b.offset_by(within, word))
        }
        None => (b.emit_with(op::Div, offset, words), b.emit_with(op::Rem, offset, words)),
    }
}
