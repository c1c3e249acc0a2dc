//! Signatures that are accessed where they are, with no copy: structs whose every field Vulkan
//! takes as it is. That suits an array over 32 vertices, an input that is interpolated, and an
//! output that other invocations can see. The last two cannot be copied, so they may also hold arrays
//! of structs, with constant indices.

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
}

impl<To: Target> Rule<ElementOf, To> for FlattenInterface {
    fn lower(&mut self, element: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let Some(part) = self.parts.get(element.base) else { return b.emit(element) };
        let part = part.element(b, element.index);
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

    fn leaf<To: Target>(&self, b: &mut Builder<To>) -> Option<Place> {
        let base = self.leaves.iter().find(|leaf| leaf.path == self.path)?.variable.into();
        Some(self.vertex.map_or(base, |index| b.expect_element(base, index)))
    }

    fn load<To: Target>(&self, b: &mut Builder<To>) -> Value {
        if let Some(place) = self.leaf(b) {
            b.load(place)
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
