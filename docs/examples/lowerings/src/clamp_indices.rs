//! `a[i]`  =>  `a[min(uint(i), length - 1)]`. A pass may give a meaning to a shader that had none.

use nanoshade::prelude::*;

#[derive(Default, Pass)]
struct ClampIndices;

impl Rule<ElementOf, NoStructs> for ClampIndices {
    fn lower(
        &mut self,
        ElementOf { base, index }: ElementOf,
        b: &mut Lowering<Self, NoStructs>,
    ) -> Place {
        let ty = b.type_at(base);
        let count = match b.array(ty).map(|(_, length)| length.clone()) {
            Some(Length::Runtime) if b.type_as::<Descriptors>(ty).is_some() => {
                return b.emit(ElementOf { base, index });
            }
            Some(Length::Runtime) => b.emit(ArrayLength { place: *base }),
            Some(length) => b.count(&length),
            None => {
                let columns = b.matrix(ty).map_or(1, |matrix| matrix.columns);
                b.constant(u32::from(columns))
            }
        };
        let (unsigned, last) = (b.convert(scalar::U32, index), b.emit_with(op::Sub, count, 1));
        let index = b.emit(op::Min(unsigned, last));
        b.emit(ElementOf { base, index })
    }
}

/// The pass, which stays in its IR.
pub fn clamp_indices() -> Step<NoStructs, NoStructs> {
    pass!(ClampIndices: NoStructs => NoStructs)
}

#[test]
fn clamping_keeps_meaning() {
    assert_equivalent(clamp_indices(), 100);
}

#[test]
fn an_index_out_of_range_gets_the_last_element() {
    let text = "#version 450\n// buffer: 9 1 2 3\nlayout(binding = 0) buffer B { uint i, a[3]; };  void main() { i = a[i]; }";
    let mut options = nanoshade::Options::default();
    (options.extras, options.pipeline) =
        (Extras::default().with(clamp_indices()), Some(nanoshade::Pipeline::Default));
    let shader =
        nanoshade::Shader::new("a.comp", text, &options, &mut nanoshade::MemoryIncludes::default())
            .unwrap();
    assert_eq!(shader.run(None).unwrap().0[0].words[0], Some(Literal::U32(3)));
}
