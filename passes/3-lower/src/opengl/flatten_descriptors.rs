use nanoshade_ir::prelude::*;

/// Turns each array of arrays of resources into one array, row by row.
///
/// ```text
/// sampler2D s[2][3];  s[i][j]    =>    sampler2D s[6];  s[i * 3 + j]
/// ```
///
/// A Vulkan binding has one dimension. A row may be an argument, so it stays a place of its own, a
/// `Subarray`, until calls are inlined.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct FlattenDescriptors;

needs!(pub Target: Core { Descriptors, ElementOf, Subarray });

impl<To: Target> Rule<NestedDescriptors, To> for FlattenDescriptors {
    fn lower(&mut self, nested: NestedDescriptors, b: &mut Lowering<Self, To>) -> TypeId {
        let Some(row) = b.type_as::<Descriptors>(nested.element).cloned() else {
            return b.expected("an array of resources");
        };
        b.emit(Descriptors { length: nested.length.combine(Op::Mul, &row.length), ..row })
    }
}

impl<To: Target> Rule<ElementOf, To> for FlattenDescriptors {
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let ty = b.result_types()[0];
        if b.type_as::<Descriptors>(ty).is_none() {
            return b.emit(ElementOf { base, index });
        }
        let (index, step) = (b.convert(Scalar::U32, index), b.words(ty) as u32);
        let start = b.math_with(Op::Mul, index, step);
        b.emit(Subarray { ty, base: *base, start })
    }
}
