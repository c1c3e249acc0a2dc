use nanoshade_ir::prelude::*;

/// Turns compound assignment, `++` and `--` into a load, the arithmetic and a store.
///
/// ```text
/// a[i++] += x;    =>    p = &a[i++];  *p = *p + x;
/// ```
///
/// The place is an operand, so its indices are evaluated once.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandUpdates;

needs!(pub Target: Core { Decode, Encode });

impl<To: Target> Rule<Update, To> for ExpandUpdates {
    fn lower(
        &mut self,
        Update { place, postfix, change }: Update,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let ty = b.param_types(change)[0];
        let old = b.read(place, ty);
        let new = b.splice_with(self, change, &[old])[0];
        b.write(place, new);
        if postfix { old } else { new }
    }
}
