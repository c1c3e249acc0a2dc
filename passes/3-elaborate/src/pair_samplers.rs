use nanoshade_ir::prelude::*;
use nanoshade_language_ir::{LegacySampler, SamplerOf, TextureOf, WithTexture};

/// Gives each sampler of Direct3D 9 the textures that it may be asked for.
///
/// ```text
/// sampler s;  tex2D(s, uv)    =>    sampler s;  sampler2D s;  texture(s, uv)
/// ```
///
/// Any sampler may reach such a call through variables and parameters. So a sampler becomes a struct: the
/// plain sampler, and a *companion* for each shape of texture that the program samples. A companion is a
/// combined image and sampler at the same binding. Those that nothing uses are left out of the reflection.
#[derive(Default)]
pub struct PairSamplers {
    shapes: Vec<Dimension>,
}

needs!(pub Target: Core { Struct, MakeStruct, ExtractField, Sampler, Image, SampledImage, Resource });

const SHAPES: [Dimension; 4] = [Dimension::D1, Dimension::D2, Dimension::D3, Dimension::Cube];

fn shape_of(p: &dyn Program, combined: TypeId) -> Option<Dimension> {
    Some(p.type_as::<Image>(p.type_as::<SampledImage>(combined)?.image)?.dimension)
}

impl<To: Target> Pass<To> for PairSamplers {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        let is_sampled = |shape| {
            source.ask(|p| {
                p.find(|inst| {
                    p.op(inst).to::<TextureOf>().is_some_and(|of| shape_of(p, of.ty) == Some(shape))
                })
                .is_some()
            })
        };
        self.shapes = SHAPES.into_iter().filter(|&shape| is_sampled(shape)).collect();
        Ok(())
    }
}

impl<To: Target> Rule<LegacySampler, To> for PairSamplers {
    fn lower(&mut self, _: LegacySampler, b: &mut Lowering<Self, To>) -> TypeId {
        let mut types = vec![b.emit(Sampler)];
        for &dimension in &self.shapes {
            let image = b.emit(Image {
                scalar: Scalar::F32,
                dimension,
                arrayed: false,
                multisampled: false,
                depth: false,
                storage: None,
            });
            types.push(b.emit(SampledImage { image }));
        }
        let field = |(at, ty)| StructField { name: format!("part{at}").into(), ty };
        b.emit(Struct {
            name: "sampler".into(),
            fields: types.into_iter().enumerate().map(field).collect(),
        })
    }
}

impl<To: Target> Rule<WithTexture, To> for PairSamplers {
    fn lower(
        &mut self,
        WithTexture { sampler, claim }: WithTexture,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let ty = b.result_types()[0];
        let Some(&Resource { binding, .. }) = b.variable_as(sampler) else {
            return b.expected("a sampler");
        };
        let (name, mut fields) = (b.name(sampler).clone(), Values::from_elem(b.load(sampler), 1));
        for ty in b.fields(ty).into_iter().flatten().skip(1) {
            let qualifiers = vec![Qualifier::Claim(Claim { role: Role::Companion, ..claim })];
            let companion =
                b.declare(name.clone(), Resource { binding, ty, qualifiers, attachment: None });
            fields.push(b.load(companion));
        }
        b.emit(MakeStruct { ty, fields })
    }
}

impl<To: Target> Rule<SamplerOf, To> for PairSamplers {
    fn lower(&mut self, SamplerOf { legacy }: SamplerOf, b: &mut Lowering<Self, To>) -> Value {
        b.emit(ExtractField { value: legacy, field: 0 })
    }
}

impl<To: Target> Rule<TextureOf, To> for PairSamplers {
    fn lower(&mut self, TextureOf { ty, legacy }: TextureOf, b: &mut Lowering<Self, To>) -> Value {
        match b.fields(b.type_of(legacy)).into_iter().flatten().position(|field| field == ty) {
            Some(field) => b.emit(ExtractField { value: legacy, field: field as u32 }),
            None => b.refuse("a sampler of Direct3D 9 has no such texture"),
        }
    }
}
