use nanoshade_ir::prelude::*;

/// Makes each texture a combined image and sampler, and removes the samplers.
///
/// ```text
/// texture2D t;  sampler s;  texture(sampler2D(t, s), uv)    =>    sampler2D t;  texture(t, uv)
/// ```
///
/// It is for applications that only bind combined descriptors. That changes a shader's interface, so it
/// only runs if it is asked for. A sampler becomes a `bool` that nothing needs, so that the variables and
/// parameters which pass it on need no rules.
#[derive(Default, Pass)]
pub struct CombineSamplers;

needs!(pub Target: Core {
    SampledImage, ImageOf, Fetch, Measure, Resource, Descriptors, Array, Private,
} holds { Image });

fn is_combined(p: &dyn Program, ty: TypeId) -> bool {
    p.type_as::<SampledImage>(ty).is_some()
}

/// The image of what may have become a combined one.
fn image_of<To: Target>(b: &mut Builder<To>, texture: Value) -> Value {
    if is_combined(b.program(), b.type_of(texture)) { b.emit(ImageOf { texture }) } else { texture }
}

impl<To: Target> Rule<Image, To> for CombineSamplers {
    fn lower(&mut self, form: Image, b: &mut Lowering<Self, To>) -> TypeId {
        let image = b.expect_emit(form);
        let takes_sampler = form.storage.is_none()
            && !matches!(form.dimension, Dimension::Buffer | Dimension::Subpass);
        if takes_sampler { b.emit(SampledImage { image }) } else { image }
    }
}

impl<To: Target> Rule<SampledImage, To> for CombineSamplers {
    fn lower(&mut self, form: SampledImage, b: &mut Lowering<Self, To>) -> TypeId {
        if is_combined(b.program(), form.image) { form.image } else { b.emit(form) }
    }
}

impl<To: Target> Rule<Sampler, To> for CombineSamplers {
    fn lower(&mut self, _: Sampler, b: &mut Lowering<Self, To>) -> TypeId {
        b.expect_emit(Scalar::Bool.times(1))
    }
}

impl<To: Target> Rule<Descriptors, To> for CombineSamplers {
    fn lower(&mut self, form: Descriptors, b: &mut Lowering<Self, To>) -> TypeId {
        if b.numeric(form.element).is_none() {
            return b.emit(form);
        }
        let length = Length::Fixed(form.length.count().unwrap_or(1));
        b.emit(Array { element: form.element, length })
    }
}

impl<To: Target> Rule<Resource, To> for CombineSamplers {
    fn lower(&mut self, form: Resource, b: &mut Lowering<Self, To>) -> Var {
        match b.numeric(b.innermost(form.ty)) {
            Some(_) => b.emit(Private { ty: form.ty }),
            None => b.emit(form),
        }
    }
}

impl<To: Target> Rule<Combine, To> for CombineSamplers {
    fn lower(&mut self, Combine { image, .. }: Combine, b: &mut Lowering<Self, To>) -> Value {
        match is_combined(b.program(), b.type_of(image)) {
            true => image,
            false => b.refuse("a texel buffer cannot take a sampler once samplers are removed"),
        }
    }
}

impl<To: Target> Rule<ImageOf, To> for CombineSamplers {
    fn lower(&mut self, form: ImageOf, b: &mut Lowering<Self, To>) -> Value {
        let ty = b.result_types()[0];
        if is_combined(b.program(), ty) { form.texture } else { b.emit(form) }
    }
}

impl<To: Target> Rule<Fetch, To> for CombineSamplers {
    fn lower(&mut self, form: Fetch, b: &mut Lowering<Self, To>) -> Value {
        let image = image_of(b, form.image);
        b.emit(Fetch { image, ..form })
    }
}

impl<To: Target> Rule<Measure, To> for CombineSamplers {
    fn lower(&mut self, form: Measure, b: &mut Lowering<Self, To>) -> Value {
        let image = image_of(b, form.image);
        b.emit(Measure { image, ..form })
    }
}
