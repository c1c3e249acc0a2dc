//! The functions that filter a texture.

use crate::internal::*;

/// What the name of a function such as `textureProjGradOffset` asks for.
#[derive(Clone, Copy, Default)]
pub struct Lookup {
    projective: bool,
    lod: bool,
    gradients: bool,
    offset: bool,
}

impl Lookup {
    pub fn named(name: &str) -> Option<Self> {
        let mut rest = name.strip_prefix("texture")?;
        let [projective, lod, gradients, offset] = ["Proj", "Lod", "Grad", "Offset"]
            .map(|word| rest.strip_prefix(word).map(|after| rest = after).is_some());
        (rest.is_empty() && !(lod && gradients)).then_some(Self {
            projective,
            lod,
            gradients,
            offset,
        })
    }
}

fn floats(lanes: u8) -> Type {
    Type::vector(F32, lanes)
}

impl Checker<'_> {
    /// The first argument, as a texture with a sampler, of a shape that `fits`.
    fn sampled(
        &mut self,
        site: &mut Site,
        fits: impl Fn(Image) -> bool,
    ) -> Checked<(Image, Value)> {
        let term = self.next_argument(site)?;
        match term.ty {
            Type::Combined(image) if image.has_levels() && fits(image) => {
                Ok((image, self.read(term)?))
            }
            _ => self.inapplicable(site, term),
        }
    }

    pub(super) fn texture(&mut self, site: &mut Site) -> Checked<Term> {
        let lookup = Lookup::named(site.name).unwrap_or_default();
        let (image, texture) = self.sampled(site, |image| {
            let is_cube = image.dimension == Dimension::Cube;
            !(lookup.projective && (image.arrayed || is_cube) || lookup.offset && is_cube)
        })?;
        let mut sample = self.lookup_coordinates(site, image, texture, lookup.projective)?;
        sample.lod = self.argument_if(lookup.lod, site, F32)?;
        sample.dx = self.argument_if(lookup.gradients, site, floats(image.axes()))?;
        sample.dy = self.argument_if(lookup.gradients, site, floats(image.axes()))?;
        sample.offset = lookup.offset.then(|| self.offset_argument(site, image)).transpose()?;
        if sample.is_implicit() && self.stage == Stage::Fragment {
            sample.bias = self.optional_argument(site, F32)?;
        } else if sample.is_implicit() {
            require!(
                self,
                site.remaining() == 0,
                site.span,
                "only a fragment shader can give `{}` a bias",
                site.name
            );
            sample.lod = Some(self.b.constant(0.0));
        }
        let texel = self.b.emit(sample);
        Ok(self.numeric_term(texel, site.span))
    }

    /// Takes the coordinate, the depth to compare with and the divisor out of the one vector that holds them.
    fn lookup_coordinates(
        &mut self,
        site: &mut Site,
        image: Image,
        texture: Value,
        projective: bool,
    ) -> Checked<Sample> {
        let lanes = image.sample_lanes();
        let depth_lane = lanes.max(2);
        let given = site.peek().and_then(|term| term.ty.number()).map(|number| number.shape);
        let width = match (projective, image.depth) {
            (true, depth) if depth || given == Some(Shape::Vector(4)) => 4,
            (true, _) => lanes + 1,
            (false, true) => (depth_lane + 1).min(4),
            (false, false) => lanes,
        };
        let packed = self.argument(site, floats(width))?;
        let compare = match image.depth && depth_lane < 4 {
            true => Some(self.b.extract(packed, depth_lane.into())),
            false => self.argument_if(image.depth, site, F32)?,
        };
        let picked: List<_> = (0..lanes).chain(projective.then_some(width - 1)).collect();
        Ok(Sample { compare, projective, ..Sample::new(texture, self.b.swizzle(packed, &picked)) })
    }

    pub(super) fn texture_gather(&mut self, site: &mut Site) -> Checked<Term> {
        let name = site.name;
        let (image, texture) = self.sampled(site, |image| {
            image.dimension == Dimension::D2
                || (image.dimension == Dimension::Cube && name == "textureGather")
        })?;
        let coordinate = self.argument(site, floats(image.sample_lanes()))?;
        let compare = self.argument_if(image.depth, site, F32)?;
        let offset = self.argument_if(name == "textureGatherOffset", site, Type::vector(I32, 2))?;
        let mut offsets = Box::default();
        if name == "textureGatherOffsets" {
            let ty = self.array_of(Type::vector(I32, 2), Length::Fixed(4), site.span)?;
            let all = self.constant_argument(site, ty, "the offsets")?;
            offsets = (0..4).map(|corner| self.b.extract(all, corner)).collect();
        }
        let mut component = 0;
        if let Some(term) = site.peek().filter(|_| !image.depth) {
            let value = self.constant_argument(site, I32.into(), "the component")?;
            component = self.b.literal(value).map_or(0, Literal::bits);
            require!(self, component < 4, term.span, "the component must be 0, 1, 2 or 3");
        }
        let texels = self.b.emit(Gather {
            texture,
            coordinate,
            component: component as u8,
            compare,
            offset,
            offsets,
        });
        Ok(self.numeric_term(texels, site.span))
    }

    pub(super) fn query_lod(&mut self, site: &mut Site) -> Checked<Term> {
        self.is_in_stage(&[Stage::Fragment], site.name, site.span)?;
        let (image, texture) = self.sampled(site, |_| true)?;
        let coordinate = self.argument(site, floats(image.axes()))?;
        Ok(Term::value(floats(2), self.b.emit(QueryLod { texture, coordinate }), site.span))
    }
}
