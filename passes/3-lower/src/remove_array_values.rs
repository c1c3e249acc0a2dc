use crate::support::arrays::{Loops, for_each, short_length};
use nanoshade_ir::prelude::*;

/// Leaves arrays only in memory. A short array value becomes its elements, and a long one a
/// snapshot in a variable, copied by a loop.
///
/// ```text
/// a = b;    =>    x = b[0];  y = b[1];  a[0] = x;  a[1] = y;
/// c = d;    =>    for (i) t[i] = d[i];  for (i) c[i] = t[i];
/// ```
///
/// Packing distances and computing offsets then see one element at a time.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct RemoveArrayValues {
    /// Places that nothing writes to while the value is in scope.
    snapshots: Deferred<Place>,
}

needs!(pub Target: Loops { Sequence });
runs_after!(RemoveArrayValues: Struct, Call, IfPhi, Subscript, Equal);

impl<To: Target> Rule<Array, To> for RemoveArrayValues {
    fn lower(&mut self, Array { element, length }: Array, b: &mut Lowering<Self, To>) -> TypeId {
        b.emit(Sequence { element, length, stride: None })
    }
}

impl<To: Target> Rule<Construct, To> for RemoveArrayValues {
    fn lower(&mut self, construct: Construct, b: &mut Lowering<Self, To>) -> Value {
        if b.array(construct.ty).is_some() {
            b.bundle(construct.parts).result()
        } else {
            b.emit(construct)
        }
    }
}

impl<To: Target> Rule<Extract, To> for RemoveArrayValues {
    fn lower(&mut self, Extract { value, index }: Extract, b: &mut Lowering<Self, To>) -> Value {
        let Some(&snapshot) = self.snapshots.get(value) else {
            return b.part(value, index as usize).unwrap_or_else(|| b.extract(value, index));
        };
        let element = b.expect_nth(snapshot, index);
        if b.array(b.type_at(element)).is_some() {
            self.snapshots.defer(element)
        } else {
            b.load(element)
        }
    }
}

impl<To: Target> Rule<Load, To> for RemoveArrayValues {
    fn lower(&mut self, Load { place }: Load, b: &mut Lowering<Self, To>) -> Value {
        let ty = b.type_at(place);
        if let Some(length) = short_length(b.program(), ty) {
            let places: Vec<_> = (0..length).map(|index| b.expect_nth(place, index)).collect();
            let elements: Values =
                places.into_iter().map(|place| self.lower(Load { place }, b)).collect();
            b.bundle(elements).result()
        } else if b.array(ty).is_some() {
            let snapshot = b.local("snapshot", ty).into();
            copy(b, place, snapshot);
            self.snapshots.defer(snapshot)
        } else {
            b.load(place)
        }
    }
}

impl<To: Target> Rule<Store, To> for RemoveArrayValues {
    fn lower(&mut self, Store { place, value }: Store, b: &mut Lowering<Self, To>) {
        if let Some(elements) = b.parts(value).filter(|_| b.error().is_none()) {
            for (index, value) in (0..).zip(elements) {
                let place = b.expect_nth(place, index);
                self.lower(Store { place, value }, b);
            }
        } else if let Some(&snapshot) = self.snapshots.get(value) {
            copy(b, snapshot, place);
        } else {
            b.store(place, value);
        }
    }
}

fn copy<To: Target>(b: &mut Builder<To>, from: Place, to: Place) {
    if b.array(b.type_at(from)).is_none() {
        let value = b.load(from);
        return b.store(to, value);
    }
    for_each(b, b.type_at(from), |b, index| {
        let [from, to] = [from, to].map(|base| b.expect_element(base, index));
        copy(b, from, to);
    });
}
