mod layout;
mod words;

use layout::Layout;
use nanoshade_ir::prelude::*;
use words::Position;

/// Turns each chain of indices and members into a variable and one offset, made of ordinary
/// arithmetic.
///
/// ```text
/// vec4 a[3][5];    a[i][2]         =>    vec4 a[15];    a[i * 5 + 2]
/// buffer.parts[i].m[1].y           =>    uintBitsToFloat(buffer[i * 12 + 9])
/// ```
///
/// Register targets address memory this way, and later passes never walk a chain. SPIR-V has no
/// pointer arithmetic, so locals and shared variables become flat arrays, and buffers become arrays
/// of words, or of `uvec4` for uniforms. Inputs, outputs and arrays of images keep their indices.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct DerefsToOffsets {
    layouts: Deferred<Layout>,
    chains: Deferred<Chain>,
}

/// A chain that has not yet been used. `ty` is what its end holds.
#[derive(Clone)]
enum Chain {
    /// `offset` counts parts of the size of `ty`.
    Flat {
        variable: Var,
        offset: Option<Value>,
        ty: TypeId,
    },
    Indexed {
        slot: Slot,
        ty: TypeId,
    },
    Buffer {
        position: Position,
        ty: TypeId,
    },
}

needs!(pub Target: Core {
    Sequence, Descriptors, InMemory, Shared, Buffer, Offset, Slot,
    ExtractLane, LoadComponent, StoreComponent, Atomic, ArrayLength,
});
runs_after!(DerefsToOffsets: Struct, Matrix, Array, Local, LaneOf, Call);

impl<To: Target> Rule<InMemory, To> for DerefsToOffsets {
    fn lower(&mut self, InMemory { ty }: InMemory, b: &mut Lowering<Self, To>) -> Var {
        self.flatten(b, *ty, |b, ty| {
            let ty = b.expect_type(ty);
            b.emit(InMemory { ty })
        })
    }
}

impl<To: Target> Rule<Shared, To> for DerefsToOffsets {
    fn lower(&mut self, Shared { ty }: Shared, b: &mut Lowering<Self, To>) -> Var {
        self.flatten(b, ty, |b, ty| b.emit(Shared { ty }))
    }
}

impl<To: Target> Rule<Buffer, To> for DerefsToOffsets {
    fn lower(
        &mut self,
        Buffer { kind, ty, mut qualifiers, .. }: Buffer,
        b: &mut Lowering<Self, To>,
    ) -> Var {
        let flat = self.flat_buffer(b, kind, ty);
        if let (BufferKind::PushConstants, Some(Layout::Record(record))) =
            (kind, self.layouts.get(ty))
        {
            let first = record.members.iter().map(|member| member.offset).min();
            qualifiers.extend(first.filter(|&first| first > 0).map(Qualifier::Start));
        }
        let layout =
            |var| b.source().with(var).ask(|(p, var)| p.variable_as::<Buffer>(var)?.layout(p));
        let members = b.source_var().and_then(layout);
        let variable = b.emit(Buffer { kind, ty: flat, qualifiers, members });
        self.chains.defer(Chain::Buffer {
            position: Position::start_of(variable, matches!(kind, BufferKind::Uniform(_))),
            ty,
        })
    }
}

impl<To: Target> Rule<ElementOf, To> for DerefsToOffsets {
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let start = || {
            Some(Chain::Indexed {
                slot: Slot { variable: base.as_var()?, indices: Values::new() },
                ty: b.type_at(base),
            })
        };
        match self
            .chains
            .get(base)
            .cloned()
            .or_else(start)
            .and_then(|chain| self.index(b, chain, index))
        {
            Some(Chain::Flat { variable, offset: Some(offset), ty }) if b.array(ty).is_none() => {
                b.emit(Offset { variable, offset, descriptor: None })
            }
            Some(Chain::Indexed { slot, ty }) if b.array(ty).is_none() => b.emit(slot),
            Some(chain) => self.chains.defer(chain),
            None => b.expected("an array"),
        }
    }
}

impl<To: Target> Rule<MemberOf, To> for DerefsToOffsets {
    fn lower(&mut self, MemberOf { base, member }: MemberOf, b: &mut Lowering<Self, To>) -> Place {
        let Some((position, Some(Layout::Record(record)))) =
            self.in_buffer(*base).map(|(at, ty)| (at, self.layouts.get(ty)))
        else {
            return b.expected("a record in a buffer");
        };
        let Member { ty, offset, .. } = record.members[member as usize];
        self.chains.defer(Chain::Buffer { position: position.plus(offset / 4), ty })
    }
}

impl<To: Target> Rule<Load, To> for DerefsToOffsets {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        match self.leaf(b, load.place, None) {
            Some((position, ty)) => position.load(b, ty),
            None => b.emit(load),
        }
    }
}

impl<To: Target> Rule<LoadComponent, To> for DerefsToOffsets {
    fn lower(&mut self, load: LoadComponent, b: &mut Lowering<Self, To>) -> Value {
        match self.leaf(b, load.vector, Some(load.lane)) {
            Some((position, ty)) => position.load(b, ty),
            None => b.emit(load),
        }
    }
}

impl<To: Target> Rule<Store, To> for DerefsToOffsets {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        match self.leaf(b, store.place, None) {
            Some((position, _)) => position.store(b, store.value),
            None => b.emit(store),
        }
    }
}

impl<To: Target> Rule<StoreComponent, To> for DerefsToOffsets {
    fn lower(&mut self, store: StoreComponent, b: &mut Lowering<Self, To>) {
        match self.leaf(b, store.vector, Some(store.lane)) {
            Some((position, _)) => position.store(b, store.value),
            None => b.emit(store),
        }
    }
}

impl<To: Target> Rule<Atomic, To> for DerefsToOffsets {
    fn lower(&mut self, atomic: Atomic, b: &mut Lowering<Self, To>) -> Value {
        let Some((position, ty)) = self.leaf(b, atomic.place, atomic.lane) else {
            return b.emit(atomic);
        };
        let (place, value) = (position.place(b), b.bitcast(Scalar::U32, atomic.value));
        let comparator = atomic.comparator.map(|comparator| b.bitcast(Scalar::U32, comparator));
        let old = b.emit(Atomic { op: atomic.op, place, value, lane: None, comparator });
        b.bitcast(ty.scalar, old)
    }
}

impl<To: Target> Rule<ArrayLength, To> for DerefsToOffsets {
    fn lower(&mut self, length: ArrayLength, b: &mut Lowering<Self, To>) -> Value {
        match self.in_buffer(length.place).map(|(position, ty)| (position, self.layouts.get(ty))) {
            Some((position, Some(&Layout::Array { step, .. }))) => position.remaining(b, step),
            _ => b.emit(length),
        }
    }
}

impl DerefsToOffsets {
    /// Declares a variable with one array in place of nested ones. Symbolic lengths stay symbolic.
    fn flatten<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        ty: TypeId,
        declare: fn(&mut Builder<To>, TypeId) -> Var,
    ) -> Var {
        let levels = std::iter::successors(b.array(ty), |&(element, _)| b.array(element));
        let Some(length) = levels
            .map(|(_, length)| length.clone())
            .reduce(|all, inner| all.combine(Op::Mul, &inner))
        else {
            return declare(b, ty);
        };
        let flat = b.emit(Sequence { element: b.innermost(ty), length, stride: None });
        self.chains.defer(Chain::Flat { variable: declare(b, flat), offset: None, ty })
    }

    fn index<To: Target>(&self, b: &mut Builder<To>, chain: Chain, index: Value) -> Option<Chain> {
        Some(match chain {
            Chain::Flat { variable, offset, ty } => {
                let (ty, length) =
                    b.array(ty).map(|(element, length)| (element, length.clone()))?;
                let start = offset.map(|outer| scale(b, outer, &length));
                let offset = start.map_or(index, |start| b.offset_by(start, index));
                Chain::Flat { variable, offset: Some(b.convert(Scalar::U32, offset)), ty }
            }
            Chain::Indexed { mut slot, ty } => {
                slot.indices.push(index);
                Chain::Indexed { slot, ty: b.array(ty)?.0 }
            }
            Chain::Buffer { mut position, ty } => match *self.layouts.get(ty)? {
                Layout::Array { element, step, .. } => {
                    Chain::Buffer { position: position.indexed(b, index, step), ty: element }
                }
                Layout::Matrix(matrix) => {
                    let (across, down) = (matrix.steps().0 / 4, matrix.steps().1 / 4);
                    position.lane_step = Some(down);
                    Chain::Buffer {
                        position: position.indexed(b, index, across),
                        ty: b.emit(matrix.matrix().column()),
                    }
                }
                Layout::Buffers(Descriptors { element, .. }) => {
                    position.descriptor = Some(index);
                    Chain::Buffer { position, ty: element }
                }
                Layout::Record(_) => return None,
            },
        })
    }

    fn in_buffer(&self, place: Place) -> Option<(Position, TypeId)> {
        match *self.chains.get(place)? {
            Chain::Buffer { position, ty } => Some((position, ty)),
            Chain::Flat { .. } | Chain::Indexed { .. } => None,
        }
    }

    /// The position and type of a scalar or vector in a buffer, or of one lane of it.
    fn leaf<To: Target>(
        &self,
        b: &mut Builder<To>,
        place: Place,
        lane: Option<Value>,
    ) -> Option<(Position, Numeric)> {
        let (position, ty) = self.in_buffer(place)?;
        let ty = b.numeric(ty)?;
        Some(
            lane.map_or((position, ty), |lane| {
                (position.lane(b, lane, ty.scalar), ty.scalar.times(1))
            }),
        )
    }
}

fn scale<To: Target>(b: &mut Builder<To>, index: Value, by: &Length) -> Value {
    if let &Length::Fixed(by) = by {
        return b.math_with(Op::Mul, index, by);
    }
    let by = b.count(by);
    b.math(Op::Mul, &[index, by])
}
