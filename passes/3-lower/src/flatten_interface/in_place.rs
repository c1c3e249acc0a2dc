//! Signatures that are accessed where they are, with no copy: structs whose every field Vulkan
//! takes as it is. That suits an array over 32 vertices, an input that is interpolated, and an
//! output that other invocations can see. The last two cannot be copied, so they may also hold arrays
//! of structs, with constant indices. Such an output may also have leaves of other types than Vulkan's, which
//! each access converts.

use super::{Connection, FlattenInterface, Target};
use crate::support::arrays::{Elements, for_each, tabulate};
use nanoshade_ir::prelude::*;
use std::rc::Rc;

/// A part of such a signature that still holds a struct.
#[derive(Clone)]
pub struct Part {
    pub ty: TypeId,
    pub leaves: Rc<[Connection]>,
    /// Whether its outermost array is still that over vertices.
    pub per_vertex: bool,
    pub vertex: Option<Value>,
    pub path: Vec<u32>,
    /// Its first component in its leaf, if it is only part of one that is converted.
    pub first: u32,
}

impl<To: Target> Rule<ElementOf, To> for FlattenInterface {
    fn lower(&mut self, element: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let Some(part) = self.parts.get(element.base) else { return b.emit(element) };
        let part = part.element(b, element.index);
        part.leaf(b).unwrap_or_else(|| self.parts.defer(part))
    }
}

impl<To: Target> Rule<LaneOf, To> for FlattenInterface {
    fn lower(&mut self, lane: LaneOf, b: &mut Lowering<Self, To>) -> Place {
        let Some(part) = self.parts.get(lane.vector) else { return b.emit(lane) };
        let ty = b.numeric(part.ty).map_or(part.ty, |vector| b.expect_emit(vector.scalar.times(1)));
        let part = part.within_leaf(b, ty, lane.lane);
        self.parts.defer(part)
    }
}

impl<To: Target> Rule<FieldOf, To> for FlattenInterface {
    fn lower(&mut self, field: FieldOf, b: &mut Lowering<Self, To>) -> Place {
        let Some(part) = self.parts.get(field.base).map(|part| part.field(b, field.field)) else {
            return b.emit(field);
        };
        part.leaf(b).unwrap_or_else(|| self.parts.defer(part))
    }
}

impl<To: Target> Rule<Load, To> for FlattenInterface {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        match self.parts.get(load.place) {
            Some(part) => part.load(b),
            None => b.emit(load),
        }
    }
}

impl<To: Target> Rule<Store, To> for FlattenInterface {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        match self.parts.get(store.place) {
            Some(part) => part.store(b, store.value),
            None => b.emit(store),
        }
    }
}

impl Part {
    fn element<To: Target>(&self, b: &mut Builder<To>, index: Value) -> Self {
        let array = b.array(self.ty).map(|(ty, length)| (ty, length.count()));
        let (ty, count) = array.unwrap_or_else(|| (b.expected("an array"), None));
        if self.per_vertex {
            return Self { ty, per_vertex: false, vertex: Some(index), ..self.clone() };
        }
        if self.connection().is_some() {
            return self.within_leaf(b, ty, index);
        }
        let step = b.literal(index).map(Literal::bits).filter(|&step| Some(step) < count);
        if step.is_none() {
            b.fail("a computed index into an array of structs is not supported in an input that is interpolated, or in an output of a tessellation control or mesh shader");
        }
        Self { ty, path: [&self.path[..], &[step.unwrap_or(0)]].concat(), ..self.clone() }
    }

    /// Each element of an array of structs, with its index.
    fn elements<To: Target>(&self, b: &mut Builder<To>) -> Vec<(u32, Self)> {
        let count = b.array(self.ty).and_then(|(_, length)| length.count()).unwrap_or(0);
        let element = |step| {
            let index = b.constant(step);
            (step, self.element(b, index))
        };
        (0..count).map(element).collect()
    }

    fn field<To: Target>(&self, b: &mut Builder<To>, field: u32) -> Self {
        let ty = b.type_as::<Struct>(self.ty).map(|of| of.fields[field as usize].ty);
        let ty = ty.unwrap_or_else(|| b.expected("a struct"));
        Self { ty, path: [&self.path[..], &[field]].concat(), ..self.clone() }
    }

    fn connection(&self) -> Option<&Connection> {
        self.leaves.iter().find(|leaf| leaf.path == self.path).filter(|_| !self.per_vertex)
    }

    /// The variable of its leaf, for its vertex, and its first component there.
    fn outside<To: Target>(&self, b: &mut Builder<To>) -> Option<(Place, u32)> {
        let &Connection { variable, first, .. } = self.connection()?;
        Some((
            self.vertex.map_or(variable.into(), |index| b.expect_element(variable, index)),
            first + self.first,
        ))
    }

    /// Its place, if it is a leaf that needs no conversion.
    fn leaf<To: Target>(&self, b: &mut Builder<To>) -> Option<Place> {
        self.outside(b).map(|(place, _)| place).filter(|&place| b.type_at(place) == self.ty)
    }

    /// The element or the lane, of type `ty`, of a leaf that is converted.
    fn within_leaf<To: Target>(&self, b: &mut Builder<To>, ty: TypeId, index: Value) -> Self {
        let index = b
            .literal(index)
            .map(Literal::bits)
            .filter(|&index| u64::from(index) * b.words(ty) < b.words(self.ty));
        if index.is_none() {
            b.fail("a computed index into distances, or into bools, is not supported in an output of a tessellation control or mesh shader");
        }
        Self { ty, first: self.first + index.unwrap_or(0) * b.words(ty) as u32, ..self.clone() }
    }

    fn load<To: Target>(&self, b: &mut Builder<To>) -> Value {
        if let Some(place) = self.leaf(b) {
            b.load(place)
        } else if let Some((outside, first)) = self.outside(b) {
            let copy = b.local("converted", self.ty).into();
            super::copy_components(b, Direction::In, [copy, outside], first);
            b.load(copy)
        } else if let Some(fields) = b.fields(self.ty) {
            let fields =
                (0..fields.len() as u32).map(|field| self.field(b, field).load(b)).collect();
            b.emit(MakeStruct { ty: self.ty, fields })
        } else if self.per_vertex {
            tabulate(b, self.ty, |b, index| self.element(b, index).load(b))
        } else {
            let parts = self.elements(b).iter().map(|(_, element)| element.load(b)).collect();
            b.emit(Construct { ty: self.ty, parts })
        }
    }

    fn store<To: Target>(&self, b: &mut Builder<To>, value: Value) {
        if let Some(place) = self.leaf(b) {
            b.store(place, value);
        } else if let Some((outside, first)) = self.outside(b) {
            let copy = b.local_with("converted", value).into();
            super::copy_components(b, Direction::Out, [copy, outside], first);
        } else if let Some(fields) = b.fields(self.ty) {
            for field in 0..fields.len() as u32 {
                let value = b.emit(ExtractField { value, field });
                self.field(b, field).store(b, value);
            }
        } else if !self.per_vertex {
            for (step, element) in self.elements(b) {
                let value = b.extract(value, step);
                element.store(b, value);
            }
        } else {
            let vertices = Elements::of(b, value);
            for_each(b, self.ty, |b, index| {
                let value = vertices.at(b, index);
                self.element(b, index).store(b, value);
            });
        }
    }
}
