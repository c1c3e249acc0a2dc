use nanoshade_ir::prelude::*;

/// Writes out the sums of HLSL's `msad4`, byte by byte.
///
/// ```text
/// masked_differences(r, s, sum)    =>    sum += r & 255 ? max(r & 255, s & 255) - min(r & 255, s & 255) : 0;  ...
/// ```
///
/// Only shader model 5 has an instruction for them.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandMaskedDifferences;

impl<To: Core> Rule<MaskedDifferences, To> for ExpandMaskedDifferences {
    fn lower(&mut self, form: MaskedDifferences, b: &mut Lowering<Self, To>) -> Value {
        [0, 8, 16, 24].into_iter().fold(form.sums, |sums, shift| {
            let bytes = [form.reference, form.source].map(|word| {
                let shifted = if shift == 0 { word } else { b.math_with(Op::Shr, word, shift) };
                b.math_with(Op::And, shifted, 255)
            });
            let ends = [Op::Max, Op::Min].map(|op| b.math(op, &bytes));
            let (distance, counts) = (b.math(Op::Sub, &ends), b.convert(Scalar::Bool, bytes[0]));
            let added = b.math(Op::Add, &[sums, distance]);
            b.select(counts, added, sums)
        })
    }
}
