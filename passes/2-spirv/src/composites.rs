//! Putting vectors, matrices, arrays and structs together, and taking them apart.

use crate::internal::*;

impl Reader<'_> {
    pub fn composite(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        let operand = |this: &mut Self, at| this.value(instruction.operand(at)?);
        Ok(Some(match instruction.code {
            Code::CompositeConstruct | Code::ConstantComposite | Code::SpecConstantComposite => {
                let (ty, parts) = (self.ty(instruction.ty)?, self.values(&instruction.operands)?);
                self.construct(ty, parts)
            }
            Code::CompositeExtract => {
                let whole = operand(self, 0)?;
                instruction
                    .from(1)
                    .iter()
                    .try_fold(whole, |value, &index| self.extract(value, index))?
            }
            Code::CompositeInsert => {
                let (part, whole) = (operand(self, 0)?, operand(self, 1)?);
                self.insert(whole, instruction.from(2), part)?
            }
            Code::VectorExtractDynamic => {
                let (vector, lane) =
                    (operand(self, 0)?, self.index_value(instruction.operand(1)?)?);
                self.b.emit(ExtractLane { vector, lane })
            }
            Code::VectorInsertDynamic => {
                let (vector, part, lane) = (
                    operand(self, 0)?,
                    operand(self, 1)?,
                    self.index_value(instruction.operand(2)?)?,
                );
                let copy = self.b.local_with("vector", vector);
                let place = self.b.expect_lane(copy, lane);
                self.b.store(place, part);
                self.b.load(copy)
            }
            Code::VectorShuffle => {
                let (left, right) = (operand(self, 0)?, operand(self, 1)?);
                let count = u32::from(self.b.lanes(left));
                // A lane that is left undefined may as well be the first.
                let picks: List<u32> = instruction
                    .from(2)
                    .iter()
                    .map(|&lane| if lane == u32::MAX { 0 } else { lane })
                    .collect();
                if picks.len() > 4 || count < 2 {
                    return invalid("expected vectors");
                } else if picks.iter().all(|&lane| lane < count) {
                    self.b.swizzle(left, &picks.iter().map(|&lane| lane as u8).collect::<List<_>>())
                } else {
                    let lanes: Values = picks
                        .iter()
                        .map(|&lane| {
                            if lane < count {
                                self.b.extract(left, lane)
                            } else {
                                self.b.extract(right, lane - count)
                            }
                        })
                        .collect();
                    self.checked(()).map(|()| self.b.vector(&lanes))?
                }
            }
            Code::CopyLogical => {
                let (value, ty) = (operand(self, 0)?, self.ty(instruction.ty)?);
                self.b.coerce(ty, value)
            }
            Code::Select => {
                let [condition, then, otherwise] =
                    [operand(self, 0)?, operand(self, 1)?, operand(self, 2)?];
                if self.b.lanes(then) > 0 {
                    return Ok(Some(self.b.select(condition, then, otherwise)));
                }
                let (then, otherwise) =
                    (self.nested(|_| Ok(Some(then)))?, self.nested(|_| Ok(Some(otherwise)))?);
                self.b.emit(Conditional { condition, then, otherwise })
            }
            _ => return Ok(None),
        }))
    }

    pub fn construct(&mut self, ty: TypeId, parts: Values) -> Value {
        if self.b.fields(ty).is_some() {
            self.b.emit(MakeStruct { ty, fields: parts })
        } else if let (true, &[value]) = (self.is_cooperative(ty), &parts[..]) {
            self.b.emit(CooperativeFrom { ty, value })
        } else {
            self.b.emit(Construct { ty, parts })
        }
    }

    fn extract(&mut self, value: Value, index: u32) -> Read<Value> {
        let part = if self.b.fields(self.b.type_of(value)).is_some() {
            self.b.emit(ExtractField { value, field: index })
        } else if self.is_cooperative(self.b.type_of(value)) {
            let copy = self.b.local_with("matrix", value);
            let component = self.part(copy.into(), index);
            self.b.load(component)
        } else {
            self.b.extract(value, index)
        };
        self.checked(part)
    }

    fn insert(&mut self, whole: Value, path: &[u32], part: Value) -> Read<Value> {
        if let (&[lane], 2..) = (path, self.b.lanes(whole)) {
            let mut lanes = self.b.split(whole);
            *expect(lanes.get_mut(lane as usize), "a lane")? = part;
            return Ok(self.b.vector(&lanes));
        }
        let copy = self.b.local_with("composite", whole);
        let place = path.iter().try_fold(copy.into(), |base, &index| {
            let place = self.part(base, index);
            self.checked(place)
        })?;
        self.b.store(place, part);
        Ok(self.b.load(copy))
    }
}
