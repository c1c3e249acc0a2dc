use crate::support::layouts::{Copies, decode, encode};
use nanoshade_ir::prelude::*;

/// Turns copies between values and a buffer's layout into loads and stores of the leaves.
///
/// ```text
/// light = buffer.light;    =>    light = Light(buffer.light.colour, buffer.light.on != 0u);
/// ```
///
/// A value has no padding and has real bools, so no target can move one to a buffer whole.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandBufferCopies;

impl<To: Copies> Rule<Decode, To> for ExpandBufferCopies {
    fn lower(&mut self, Decode { ty, place }: Decode, b: &mut Lowering<Self, To>) -> Value {
        decode(b, place, ty)
    }
}

impl<To: Copies> Rule<Encode, To> for ExpandBufferCopies {
    fn lower(&mut self, Encode { place, value }: Encode, b: &mut Lowering<Self, To>) {
        encode(b, place, value);
    }
}
