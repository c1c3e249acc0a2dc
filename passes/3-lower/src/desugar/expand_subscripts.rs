use nanoshade_ir::prelude::*;

/// Puts an array or a matrix in memory when it is indexed at run time.
///
/// ```text
/// f()[i]    =>    t = f();  t[i]
/// ```
///
/// Targets can index a value only with a constant, unless it is a vector.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandSubscripts;

needs!(pub Target: Core { Local, ElementOf, ExtractLane });

impl<To: Target> Rule<Subscript, To> for ExpandSubscripts {
    fn lower(
        &mut self,
        Subscript { value, index }: Subscript,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        if b.numeric_of(value).is_some() {
            return b.emit(ExtractLane { vector: value, lane: index });
        }
        let array = b.local_with("indexed", value);
        let element = b.expect_element(array, index);
        b.load(element)
    }
}
