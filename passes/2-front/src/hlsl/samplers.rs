//! Direct3D 9's sampling, as in `tex2D(s, uv)`, where a sampler brings its own texture.

use crate::internal::*;

/// How the names of the functions begin, with the lanes of a coordinate.
const STEMS: [(&str, Dimension, u8); 4] = [
    ("tex1D", Dimension::D1, 1),
    ("tex2D", Dimension::D2, 2),
    ("tex3D", Dimension::D3, 3),
    ("texCUBE", Dimension::Cube, 3),
];
const ENDINGS: [&str; 5] = ["", "proj", "bias", "lod", "grad"];

fn parse(name: &str) -> Option<(Dimension, u8, &str)> {
    let found = STEMS
        .iter()
        .find_map(|&(stem, dimension, lanes)| Some((dimension, lanes, name.strip_prefix(stem)?)));
    found.filter(|(.., ending)| ENDINGS.contains(ending))
}

pub fn is_function(name: &str) -> bool {
    parse(name).is_some()
}

/// Whether a file may call any of the functions.
pub fn are_named(unit: &ast::Unit) -> bool {
    STEMS.iter().any(|(stem, ..)| {
        ENDINGS.iter().any(|ending| unit.symbols.get(&format!("{stem}{ending}")).is_some())
    })
}

impl Checker<'_> {
    pub fn brings_texture(&self, ty: Type) -> bool {
        matches!(ty, Type::Sampler { compares: false, .. }) && self.hlsl.has_legacy_samplers
    }

    /// A resource that has just been declared, with its texture if it is a sampler that brings one.
    pub(super) fn with_texture(&mut self, object: Term, claim: Claim) -> Term {
        match object.held {
            Held::Place(place, _)
                if self.brings_texture(object.ty)
                    && let Some(sampler) = place.as_var() =>
            {
                Term::value(
                    object.ty,
                    self.b.emit(first::WithTexture { sampler, claim }),
                    object.span,
                )
            }
            _ => object,
        }
    }

    /// The next argument as a sampler: the plain one, or its texture of some shape.
    pub(super) fn sampler_argument(
        &mut self,
        site: &mut Site,
        compares: bool,
        shape: Option<Dimension>,
    ) -> Checked<Value> {
        if let Some(unset) = site.peek().filter(|&term| self.is_unset(term) && !self.known.is_dead)
        {
            return fail!(self, unset.span, "this sampler is used before it is set");
        }
        let declared = |shape| if shape == Dimension::D1 { Dimension::D2 } else { shape };
        let ty = Type::Sampler { compares, shape: shape.map(declared) };
        let legacy = self.argument(site, ty)?;
        Ok(match shape {
            _ if !self.brings_texture(ty) => legacy,
            None => self.b.emit(first::SamplerOf { legacy }),
            Some(dimension) => {
                let ty = self.lower(Type::Combined(Image {
                    scalar: F32,
                    dimension,
                    arrayed: false,
                    multisampled: false,
                    depth: false,
                    storage: None,
                }));
                self.b.emit(first::TextureOf { ty, legacy })
            }
        })
    }
}

/// A call of one of the functions.
pub fn sample(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (dimension, lanes, ending) = parse(site.name).ok_or(Reported)?;
    // After Direct3D 9, a 1D texture is one row of a 2D one.
    let is_in_plane = lanes == 1 && !c.is_direct3d_9();
    let dimension = if is_in_plane { Dimension::D2 } else { dimension };
    let texture = c.sampler_argument(site, false, Some(dimension))?;
    let has_w = matches!(ending, "proj" | "bias" | "lod");
    let given = c.argument(site, Type::vector(F32, if has_w { 4 } else { lanes }))?;
    let (mut coordinate, w) = (c.first_lanes(given, lanes), has_w.then(|| c.b.extract(given, 3)));
    if let (Some(w), "proj") = (w, ending) {
        let divisor = c.b.splat(w, lanes);
        coordinate = c.b.math(Op::Div, &[coordinate, divisor]);
    }
    let in_row = |c: &mut Checker, value, y: f32| {
        let y = is_in_plane.then(|| c.b.constant(y));
        y.map_or(value, |y| c.b.vector(&[value, y]))
    };
    let mut sample = Sample::new(texture, in_row(c, coordinate, 0.5));
    (sample.bias, sample.lod) = (w.filter(|_| ending == "bias"), w.filter(|_| ending == "lod"));
    if ending == "grad" || (ending.is_empty() && site.remaining() > 0) {
        for gradient in [&mut sample.dx, &mut sample.dy] {
            let given = c.argument(site, Type::vector(F32, lanes))?;
            *gradient = Some(in_row(c, given, 0.0));
        }
    }
    let ty = Type::vector(F32, 4);
    if sample.is_implicit() && !c.is_in_stage(&[Stage::Fragment], site.name, site.span)? {
        return Ok(c.undefined(ty, site.span));
    }
    Ok(Term::value(ty, c.b.emit(sample), site.span))
}
