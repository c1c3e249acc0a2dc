//! Logical pointers, loads and stores.

use crate::internal::*;

impl Reader<'_> {
    pub fn address(&mut self, instruction: &Instruction) -> Read<Option<Pointer>> {
        Ok(Some(match instruction.code {
            Code::Variable => {
                let (_, pointee) = expect(self.pointee(instruction.ty)?, "a pointer")?;
                let local = self.variable(instruction.id, StorageClass::Function, pointee)?;
                if let Some(&initial) = instruction.operands.get(1) {
                    let value = self.value(initial)?;
                    self.b.store(local, value);
                }
                Pointer::Place(local.into())
            }
            Code::AccessChain | Code::InBoundsAccessChain => {
                let (base, varies) = (
                    self.pointer(instruction.operand(0)?)?,
                    self.index.mark((instruction.id, None), Mark::NonUniform).is_some(),
                );
                instruction
                    .from(1)
                    .iter()
                    .try_fold(base, |base, &index| self.step(base, index, varies))?
            }
            Code::ImageTexelPointer | Code::UntypedImageTexelPointerEXT => {
                let at = usize::from(instruction.code != Code::ImageTexelPointer);
                let (image, coordinate) = (
                    self.place(instruction.operand(at)?)?,
                    self.value(instruction.operand(at + 1)?)?,
                );
                let is_multisampled = self
                    .b
                    .type_as::<Image>(self.b.type_at(image))
                    .is_some_and(|image| image.multisampled);
                Pointer::Texel(
                    image,
                    coordinate,
                    is_multisampled
                        .then(|| self.value(instruction.operand(at + 2)?))
                        .transpose()?,
                )
            }
            _ => return self.heap_pointer(instruction),
        }))
    }

    pub fn step(&mut self, base: Pointer, id: Id, varies: bool) -> Read<Pointer> {
        let place = match base {
            Pointer::Block(block, None) if self.blocks[&block].per_vertex => {
                return Ok(Pointer::Block(block, Some(self.index_value(id)?)));
            }
            Pointer::Block(block, vertex) => {
                self.member(block, expect(self.integer(id), "a constant")?, vertex)?
            }
            Pointer::Texel(..) | Pointer::Descriptor(..) => {
                return invalid("a texel or a descriptor has no parts");
            }
            Pointer::Place(base) if self.b.fields(self.b.type_at(base)).is_some() => {
                self.part(base, expect(self.integer(id), "a constant")?)
            }
            Pointer::Place(base) => {
                let (mut index, ty) = (self.index_value(id)?, self.b.type_at(base));
                if varies && self.b.type_as::<Descriptors>(ty).is_some() {
                    index = self.b.emit(NonUniform { value: index });
                }
                if self.b.numeric(ty).is_some() {
                    self.b.expect_lane(base, index)
                } else if self.is_cooperative(ty) {
                    self.b.emit(ComponentOf { matrix: base, index })
                } else {
                    self.b.expect_element(base, index)
                }
            }
        };
        self.checked(Pointer::Place(place))
    }

    /// A member, a field, an element, a column, a lane or a component.
    pub fn part(&mut self, base: Place, index: u32) -> Place {
        let (ty, b) = (self.b.type_at(base), &mut self.b);
        if b.type_as::<Record>(ty).is_some() {
            b.expect_member(base, index)
        } else if b.type_as::<Struct>(ty).is_some() {
            b.expect_field(base, index)
        } else if b.type_as::<PayloadStruct>(ty).is_some() {
            let base = b.expect_place(base);
            b.emit(PayloadField { base, field: index })
        } else if b.type_as::<CooperativeMatrix>(ty).is_some() {
            let index = b.constant(index);
            b.emit(ComponentOf { matrix: base, index })
        } else if b.numeric(ty).is_some() {
            let lane = b.constant(index);
            b.expect_lane(base, lane)
        } else {
            b.expect_nth(base, index)
        }
    }

    /// The places of all a block's members.
    fn members(&mut self, block: Id, vertex: Option<Value>) -> Read<Vec<Place>> {
        (0..self.blocks[&block].members.len() as u32)
            .map(|member| self.member(block, member, vertex))
            .collect()
    }

    /// The element type of an array of blocks, and a pointer to each.
    fn vertices(&mut self, block: Id, ty: TypeId) -> Read<(TypeId, Vec<Pointer>)> {
        let Some((element, &Length::Fixed(count @ ..=1024))) = self.b.array(ty) else {
            return unsupported("an access to all of these vertices at once");
        };
        Ok((
            element,
            (0..count).map(|vertex| Pointer::Block(block, Some(self.b.constant(vertex)))).collect(),
        ))
    }

    pub fn load(&mut self, pointer: Pointer, ty: TypeId) -> Read<Value> {
        match pointer {
            Pointer::Block(block, None) if self.blocks[&block].per_vertex => {
                let (element, vertices) = self.vertices(block, ty)?;
                let parts = vertices
                    .into_iter()
                    .map(|vertex| self.load(vertex, element))
                    .collect::<Read<_>>()?;
                Ok(self.b.emit(Construct { ty, parts }))
            }
            Pointer::Place(place) => Ok(self.b.read(place, ty)),
            Pointer::Block(block, vertex) => {
                let fields = self
                    .members(block, vertex)?
                    .into_iter()
                    .map(|member| self.b.load(member))
                    .collect();
                Ok(self.b.emit(MakeStruct { ty, fields }))
            }
            Pointer::Descriptor(..) => {
                unsupported("a load through an untyped pointer to a whole buffer")
            }
            Pointer::Texel(..) => invalid("only an atomic can use a pointer to a texel"),
        }
    }

    pub fn store(&mut self, pointer: Pointer, value: Value) -> Read {
        match pointer {
            Pointer::Place(place) => self.b.write(place, value),
            Pointer::Block(block, None) if self.blocks[&block].per_vertex => {
                for (index, vertex) in (0..).zip(self.vertices(block, self.b.type_of(value))?.1) {
                    let part = self.b.extract(value, index);
                    self.store(vertex, part)?;
                }
            }
            Pointer::Block(block, vertex) => {
                for (field, member) in (0..).zip(self.members(block, vertex)?) {
                    let part = self.b.emit(ExtractField { value, field });
                    self.b.store(member, part);
                }
            }
            Pointer::Descriptor(..) => {
                return unsupported("a store through an untyped pointer to a whole buffer");
            }
            Pointer::Texel(..) => return invalid("only an atomic can use a pointer to a texel"),
        }
        Ok(())
    }

    pub fn access(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        Ok(Some(match instruction.code {
            Code::Load if self.asks_if_helper(instruction)? => {
                *expect(self.ask(DriverOp::IsHelper).first(), "a fragment shader")?
            }
            Code::Load => {
                let (access, _) = self.memory_operands(instruction.from(1))?;
                let (pointer, ty) =
                    (self.accessed(instruction.operand(0)?, access)?, self.ty(instruction.ty)?);
                self.load(pointer, ty)?
            }
            Code::ArrayLength => {
                let block = self.place(instruction.operand(0)?)?;
                let place = self.part(block, instruction.operand(1)?);
                self.b.emit(ArrayLength { place })
            }
            Code::UntypedArrayLengthKHR => {
                let block = self.seen_as(instruction.operand(1)?, instruction.operand(0)?)?;
                let place = self.part(block, instruction.operand(2)?);
                self.b.emit(ArrayLength { place })
            }
            _ => return self.atomic(instruction),
        }))
    }

    /// A vector and one of its lanes, or else the place itself.
    pub fn without_lane(&self, place: Place) -> (Place, Option<Value>) {
        let step = place
            .def()
            .and_then(|def| self.b.definition(def))
            .and_then(|inst| self.b.op(inst).to::<LaneOf>());
        step.map_or((place, None), |step| (*step.vector, Some(step.lane)))
    }
}
