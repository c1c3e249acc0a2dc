//! Constant buffers, storage buffers and shared memory.

use crate::internal::*;
use crate::operands::Source;

impl Emitter<'_> {
    pub(crate) fn read_constants(
        &mut self,
        var: Var,
        indices: &[Index],
        lanes: &[u8],
    ) -> Result<Source> {
        let Some((&(mut index), descriptor)) = indices.split_last() else {
            return Err(self.ill_formed("a buffer is read whole"));
        };
        let mut lanes = List::from_slice(lanes);
        // Push constants are an array of words, and not of vectors.
        if self
            .p
            .variable_as::<Buffer>(var)
            .is_some_and(|buffer| buffer.kind == BufferKind::PushConstants)
        {
            if index.plus.is_some() {
                return Err(self.error("push constants cannot be indexed at run time on Direct3D"));
            }
            lanes.fill(index.base as u8 % 4);
            index.base /= 4;
        }
        let mut operand = self.resource(var, descriptor, File::CONSTANTS)?;
        self.resources.note_read(var, index, &lanes);
        operand.indices.push(self.subscript(index)?);
        Ok(Source::Register(operand, lanes))
    }

    fn memory(&mut self, place: Place, stride: Option<u32>) -> Result<Operand> {
        let (var, indices) = self.parts(place)?;
        if self.p.variable_as::<Shared>(var).is_some() {
            return match self.shared.insert_full(var, stride) {
                (_, Some(other)) if other != stride => {
                    Err(self.ill_formed("shared memory has two strides"))
                }
                (number, _) => Ok(Operand::new(File::SHARED, &[number as u32])),
            };
        }
        self.view(var, &indices)
    }

    /// The element, if the buffer is structured, and the byte.
    fn position(&mut self, address: &WordAddress) -> Result<Vec<Operand>> {
        let position = self.source(address.position)?;
        let byte = address.byte.map(|byte| self.scalar(byte)).transpose()?;
        Ok((0..position.lanes()).map(|lane| position.lane(lane)).chain(byte).collect())
    }

    /// Reads one vector of a `tbuffer`.
    fn read_texture_constants(&mut self, var: Var, address: &WordAddress) -> Result<()> {
        let (to, view) = (self.destination()?, self.memory(address.memory, address.stride)?);
        let position = self.source(address.position)?;
        let index = match &position {
            Source::Words(words) => Index { base: words[0], plus: None },
            Source::Register(..) => Index { base: 0, plus: Some(address.position) },
        };
        self.resources.note_read(var, index, &[0, 1, 2, 3]);
        let position =
            position.clone().and(Source::Words(List::from_slice(&[0]))).unwrap_or(position);
        let operands = [to.operand.clone(), position.in_order(), to.reading(view, &[0, 1, 2, 3])];
        self.add("ld", 45, operands);
        Ok(())
    }

    /// Steps a buffer's counter up or down, and gives its old value.
    fn count(&mut self, buffer: Var, indices: &[Index], step: Value) -> Result<()> {
        let (to, view) = (self.destination()?.operand, self.view(buffer, indices)?);
        if self.scalar(step)? == Operand::word(1) {
            self.add("imm_atomic_alloc", 178, [to, view]);
            return Ok(());
        }
        let Selection::Mask(mask) = to.selection else {
            return Err(self.ill_formed("a count goes nowhere"));
        };
        self.resources.usage(buffer).into_iter().for_each(|usage| usage.is_consumed = true);
        let new = to.clone().with(Selection::One(mask.trailing_zeros() as u8));
        self.add("imm_atomic_consume", 179, [to.clone(), view]);
        self.add("iadd", 30, [to, new, Operand::word(1)]);
        Ok(())
    }

    /// An atomic on a buffer, on shared memory or on an image.
    pub(crate) fn atomic(
        &mut self,
        op: AtomicOp,
        memory: Operand,
        position: Value,
        value: Value,
        comparator: Option<Value>,
    ) -> Result<()> {
        let opcode = match op {
                AtomicOp::Add => 180,
                AtomicOp::And => 181,
                AtomicOp::Or => 182,
                AtomicOp::Xor => 183,
                AtomicOp::Exchange if comparator.is_none() => 184,
                AtomicOp::Exchange => 185,
                AtomicOp::SignedMax => 186,
                AtomicOp::SignedMin => 187,
                AtomicOp::UnsignedMax => 188,
                AtomicOp::UnsignedMin => 189,
                AtomicOp::FloatAdd
                | AtomicOp::FloatMin
                | AtomicOp::FloatMax
                | AtomicOp::Load
                | AtomicOp::Store => return Err(self.error(
                    "Direct3D has no atomic loads or stores of texels, and no atomic arithmetic on floats",
                )),
            };
        let position = self.source(position)?;
        let position = if position.lanes() == 1 { position.lane(0) } else { position.in_order() };
        // Each but the plain exchange has a twin that drops what it found.
        let (opcode, mut operands) = match opcode {
            _ if self.destination.is_some() || opcode == 184 => {
                (opcode, vec![self.destination()?.operand])
            }
            180 => (173, Vec::new()),
            185 => (172, Vec::new()),
            _ => (opcode - 12, Vec::new()),
        };
        operands.extend([memory, position]);
        for operand in comparator.into_iter().chain([value]) {
            operands.push(self.scalar(operand)?);
        }
        self.add("atomic", opcode, operands);
        Ok(())
    }
}

instruction!(LoadWords, |e, LoadWords { address, .. }| {
    let is_typed =
        |&var: &Var| e.p.variable_as::<Buffer>(var).is_some_and(Buffer::is_texture_buffer);
    if let Some(var) = e.p.root(address.memory).filter(is_typed) {
        return e.read_texture_constants(var, address);
    }
    let (to, memory) = (e.destination()?, e.memory(address.memory, address.stride)?);
    let operands =
        [vec![to.operand.clone()], e.position(address)?, vec![to.reading(memory, &[0, 1, 2, 3])]];
    let (name, opcode) =
        if address.stride.is_some() { ("ld_structured", 167) } else { ("ld_raw", 165) };
    e.add_read(Instruction::new(name, opcode, operands.concat()), None, None)
});

instruction!(StoreWords, |e, &StoreWords { ref address, value }| {
    let memory = e
        .memory(address.memory, address.stride)?
        .with(Selection::Mask((1 << e.p.lanes(value)) - 1));
    let operands = [vec![memory], e.position(address)?, vec![e.in_order(value)?]];
    let (name, opcode) =
        if address.stride.is_some() { ("store_structured", 168) } else { ("store_raw", 166) };
    e.add(name, opcode, operands.concat());
    Ok(())
});

instruction!(AtomicWord, |e, &AtomicWord { op, address, value, comparator }| {
    if let Some(&buffer) = e.p.root(address.memory).and_then(|var| e.resources.counted.get(&var)) {
        return e.count(buffer, &e.parts(address.memory)?.1, value);
    }
    let memory = e.memory(address.memory, address.stride)?;
    e.atomic(op, memory, address.position, value, comparator)
});

instruction!(BufferSize, |e, &BufferSize { memory, stride }| {
    let (to, memory) = (e.destination()?, e.memory(memory, stride)?);
    e.add("bufinfo", 121, [to.operand.clone(), to.reading(memory, &[0])]);
    Ok(())
});

instruction!(Barrier, |e, &Barrier { wait, device, shared, buffers, images }| {
    let (is_compute, views) = (e.header.stage == Stage::Compute, buffers || images);
    // A `sync` must order some memory, and only a compute shader has a group.
    let flags = [
        (14, views && (device || !is_compute)),
        (13, views && !device && is_compute),
        (12, is_compute && (shared || wait && !views)),
        (11, is_compute && wait),
    ];
    let bits: u32 = flags.iter().map(|&(bit, is_set)| u32::from(is_set) << bit).sum();
    if bits != 0 {
        e.add("sync", 190 | bits, []);
    }
    Ok(())
});
