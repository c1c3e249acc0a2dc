mod accesses;
mod layout;
mod words;

use layout::Layout;
use nanoshade_ir::prelude::*;
use words::{Position, Start};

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
/// A number that is smaller than a word is stored alone, so that it does not race with its neighbours.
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
    ExtractLane, LoadComponent, StoreComponent, Atomic, ArrayLength, ZeroedShared, ScalarAt, Pointee, Repack, CooperativeLoad, CooperativeStore, Intrinsic, });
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

impl<To: Target> Rule<ZeroedShared, To> for DerefsToOffsets {
    fn lower(&mut self, ZeroedShared { ty }: ZeroedShared, b: &mut Lowering<Self, To>) -> Var {
        self.flatten(b, ty, |b, ty| b.emit(ZeroedShared { ty }))
    }
}

impl<To: Target> Rule<Pointee, To> for DerefsToOffsets {
    fn lower(&mut self, pointee: Pointee, b: &mut Lowering<Self, To>) -> Place {
        let (ty, word) = (pointee.ty, b.emit(Scalar::U32));
        let start = Start::Address(b.emit(Pointee { ty: word, ..pointee }));
        self.chains.defer(Chain::Buffer { position: Position::at(start), ty })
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
        let start = Start::Buffer {
            variable,
            descriptor: None,
            kind,
            element: self.flat_element(kind, ty),
        };
        self.chains.defer(Chain::Buffer { position: Position::at(start), ty })
    }
}

impl<To: Target> Rule<ElementOf, To> for DerefsToOffsets {
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        self.step(b, *base, index)
    }
}

impl<To: Target> Rule<PayloadField, To> for DerefsToOffsets {
    fn lower(
        &mut self,
        PayloadField { base, field }: PayloadField,
        b: &mut Lowering<Self, To>,
    ) -> Place {
        let index = b.constant(field);
        self.step(b, *base, index)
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
        self.chains.defer(Chain::Buffer { position: position.plus(offset), ty })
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

    /// Adds an index to a chain, and emits its place if nothing can follow.
    fn step<To: Target>(&mut self, b: &mut Builder<To>, base: Place, index: Value) -> Place {
        let start = || {
            let slot = Slot { variable: base.as_var()?, indices: Values::new() };
            Some(Chain::Indexed { slot, ty: b.type_at(base) })
        };
        let chain = self
            .chains
            .get(base)
            .cloned()
            .or_else(start)
            .and_then(|chain| self.index(b, chain, index));
        let is_last = |ty| b.array(ty).is_none() && b.fields(ty).is_none();
        match chain {
            Some(Chain::Flat { variable, offset: Some(offset), ty }) if is_last(ty) => {
                b.emit(Offset { variable, offset, descriptor: None })
            }
            Some(Chain::Indexed { slot, ty }) if is_last(ty) => b.emit(slot),
            Some(chain) => self.chains.defer(chain),
            None => b.expected("an array"),
        }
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
                let field = || b.fields(ty)?.get(b.literal(index)?.bits() as usize).copied();
                Chain::Indexed { slot, ty: b.array(ty).map(|(element, _)| element).or_else(field)? }
            }
            Chain::Buffer { mut position, ty } => match *self.layouts.get(ty)? {
                Layout::Array { element, step, .. } => {
                    Chain::Buffer { position: position.indexed(b, index, step), ty: element }
                }
                Layout::Matrix(matrix) => {
                    let (across, down) = matrix.steps();
                    position.lane_step = Some(down);
                    Chain::Buffer {
                        position: position.indexed(b, index, across),
                        ty: b.emit(matrix.matrix().column()),
                    }
                }
                Layout::Buffers(Descriptors { element, .. }) => {
                    if let Start::Buffer { descriptor, .. } = &mut position.start {
                        *descriptor = Some(index);
                    }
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
}

fn scale<To: Target>(b: &mut Builder<To>, index: Value, by: &Length) -> Value {
    if let &Length::Fixed(by) = by {
        return b.math_with(Op::Mul, index, by);
    }
    let by = b.count(by);
    b.math(Op::Mul, &[index, by])
}
