//! The samplers of Direct3D 9, each of which brings its own texture, as in `tex2D(s, uv)`.

use crate::internal::*;

/// A sampler that has a texture of whichever shape it is asked for.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct LegacySampler;

impl TypeForm for LegacySampler {
    fn bytes(&self, _: &dyn Program) -> u64 {
        4
    }
}

fn check_legacy(p: &dyn Program, value: Value) -> Checked {
    ensure(
        p.type_as::<LegacySampler>(p.type_of(value)).is_some(),
        "expected a sampler with a texture",
    )
}

/// A global sampler, with the texture that is bound where it is.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct WithTexture {
    /// The sampler.
    pub sampler: Var,
    /// What it asks of Direct3D's registers.
    pub claim: Claim,
}

impl Operation for WithTexture {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.type_as::<Sampler>(p.type_at(self.sampler)).is_some(), "expected a sampler")
            .map(|()| Typed::new(LegacySampler))
    }

    fn effects(&self) -> Effects {
        Effects::PURE
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        Load { place: self.sampler.into() }.eval(m)
    }
}

/// A [`LegacySampler`] without its texture.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct SamplerOf {
    /// The sampler with its texture.
    pub legacy: Value,
}

impl Operation for SamplerOf {
    fn typing(&self, p: &dyn Program) -> Typing {
        check_legacy(p, self.legacy).map(|()| Typed::new(Sampler))
    }

    fn effects(&self) -> Effects {
        Effects::PURE
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(m.get(self.legacy).clone().into())
    }
}

/// The texture of a [`LegacySampler`], combined with it.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct TextureOf {
    /// The type of the combination.
    pub ty: TypeId,
    /// The sampler with its texture.
    pub legacy: Value,
}

impl Operation for TextureOf {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.type_as::<SampledImage>(self.ty).is_some(), "expected a texture with a sampler")?;
        check_legacy(p, self.legacy).map(|()| self.ty.into())
    }

    fn effects(&self) -> Effects {
        Effects::PURE
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Datum::from_iter([m.get(self.legacy)[0]; 2]).into())
    }
}
