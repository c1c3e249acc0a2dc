//! The functions that filter a texture.

use crate::DepthMode;
use crate::internal::*;

/// What the name of a function such as `textureProjGradOffset` asks for.
#[derive(Clone, Copy, Default)]
pub struct Lookup {
    projective: bool,
    lod: bool,
    gradients: bool,
    offset: bool,
    /// For a function from before 1.30, the one shape that it takes, and the extension that it ends in.
    old: Option<(&'static str, &'static str)>,
    shadow: bool,
    /// Whether it takes a lowest level.
    clamp: bool,
}

impl Lookup {
    pub fn named(name: &str) -> Option<Self> {
        const SHAPES: [&str; 7] = ["1DArray", "2DArray", "2DRect", "1D", "2D", "3D", "Cube"];
        let sparse = name.strip_prefix("sparseTexture");
        let mut rest = name.strip_prefix("texture").or(name.strip_prefix("shadow")).or(sparse)?;
        let mut eat = |word: &str| rest.strip_prefix(word).map(|after| rest = after).is_some();
        let shape = SHAPES.into_iter().find(|shape| eat(shape));
        let [projective, lod, gradients, offset, clamp] =
            ["Proj", "Lod", "Grad", "Offset", "Clamp"].map(&mut eat);
        let vendor = ["ARB", "EXT", ""].into_iter().find(|vendor| eat(vendor))?;
        let (old, shadow) = (shape.map(|shape| (shape, vendor)), name.starts_with("shadow"));
        let exists = match old {
            _ if clamp || sparse.is_some() => {
                old.is_none() && vendor == "ARB" && !(shadow || projective || clamp && lod)
            }
            None => !shadow && vendor.is_empty(),
            Some((_, vendor)) => {
                !offset
                    && (gradients == (vendor == "ARB")
                        || (vendor == "EXT" && (lod || gradients) != shadow))
            }
        };
        (exists && rest.is_empty() && !(lod && gradients)).then_some(Self {
            projective,
            lod,
            gradients,
            offset,
            old,
            shadow,
            clamp,
        })
    }

    /// What brings the function to `stage`.
    pub fn feature(self, stage: Stage) -> Feature {
        match self.old {
            None => Feature::Glsl130,
            Some((_, "ARB")) => Feature::ArbGradients,
            Some((_, "EXT")) if self.shadow => Feature::OldShadows,
            Some((_, "EXT")) => Feature::ExtGradients,
            Some(("1DArray" | "2DArray", _)) => Feature::OldTextureArrays,
            Some(_) if self.lod && stage == Stage::Fragment => Feature::FragmentLevels,
            Some(("2D" | "Cube", _)) if !self.shadow => Feature::OldFunctions,
            Some(("3D", _)) => Feature::OldTextures3D,
            Some(("2DRect", _)) => Feature::Desktop,
            Some(_) => Feature::OldDesktopFunctions,
        }
    }

    fn takes(self, ty: Type, image: Image) -> bool {
        let is_cube = image.dimension == Dimension::Cube;
        let is_named = |(shape, _)| {
            super::type_name(ty)
                == format!("sampler{shape}{}", if self.shadow { "Shadow" } else { "" })
        };
        let is_refused = (self.projective && (image.arrayed || is_cube))
            || (self.offset && is_cube)
            || (self.gradients && is_cube && image.arrayed && image.depth)
            || (self.lod && matches!(ty, Type::Rectangle(_)));
        !is_refused && self.old.is_none_or(is_named)
    }
}

/// A texture with a sampler, as the first argument of a function.
struct Sampled {
    image: Image,
    texture: Value,
    /// Its size as floats, if its coordinates count texels.
    size: Option<Value>,
}

fn floats(lanes: u8) -> Type {
    Type::vector(F32, lanes)
}

impl Checker<'_> {
    /// The first argument, as a texture with a sampler, of a type and shape that `fits`.
    fn sampled(&mut self, site: &mut Site, fits: impl Fn(Type, Image) -> bool) -> Checked<Sampled> {
        let term = self.next_argument(site)?;
        let (Type::Combined(image) | Type::Rectangle(image)) = term.ty else {
            return self.inapplicable(site, term);
        };
        if !image.has_levels() || !fits(term.ty, image) {
            return self.inapplicable(site, term);
        }
        let texture = self.read(term)?;
        let size = matches!(term.ty, Type::Rectangle(_)).then(|| {
            let (image, lod) = (self.b.emit(ImageOf { texture }), Some(self.b.constant(0)));
            let size = self.b.emit(Measure { extent: Extent::Size, image, lod });
            self.b.convert(F32, size)
        });
        Ok(Sampled { image, texture, size })
    }

    /// A coordinate or a gradient, with its first two lanes as shares of `size` if there is one.
    fn normalized(&mut self, vector: Value, size: Option<Value>) -> Value {
        let Some(size) = size else { return vector };
        let (lanes, across) = (self.b.split(vector), self.first_lanes(vector, 2));
        let shares = self.math(Op::Div, &[across, size]);
        self.b.vector(&[&[shares], &lanes[2..]].concat())
    }

    pub(super) fn texture(&mut self, site: &mut Site) -> Checked<Term> {
        let lookup = Lookup::named(site.name).unwrap_or_default();
        let Sampled { image, texture, size } =
            self.sampled(site, |ty, image| lookup.takes(ty, image))?;
        let mut sample = self.lookup_coordinates(site, image, texture, lookup.projective)?;
        sample.lod = self.argument_if(lookup.lod, site, F32)?;
        sample.dx = self.argument_if(lookup.gradients, site, floats(image.axes()))?;
        sample.dy = self.argument_if(lookup.gradients, site, floats(image.axes()))?;
        sample.offset = lookup.offset.then(|| self.offset_argument(site, image)).transpose()?;
        sample.min_lod = self.argument_if(lookup.clamp, site, F32)?;
        let target = self.sparse_target(site)?;
        sample.coordinate = self.normalized(sample.coordinate, size);
        [sample.dx, sample.dy] =
            [sample.dx, sample.dy].map(|gradient| Some(self.normalized(gradient?, size)));
        if sample.is_implicit() && self.stage == Stage::Fragment {
            sample.bias = if size.is_none() { self.optional_argument(site, F32)? } else { None };
        } else if sample.is_implicit() {
            require!(
                self,
                site.remaining() == 0,
                site.span,
                "only a fragment shader can give `{}` a bias",
                site.name
            );
            // With no derivatives the level is the first, or else the lowest that is allowed.
            let first = self.b.constant(0.0);
            sample.lod = Some(
                sample.min_lod.take().map_or(first, |lowest| self.math(Op::Max, &[lowest, first])),
            );
        }
        let lanes = image.sample_lanes();
        if image.depth
            && ((lookup.lod && lanes > 2) || (sample.bias.is_some() && lanes > 2 && image.arrayed))
        {
            self.need(Feature::ShadowLevels, site.span)?;
        }
        let mut texel = self.b.emit(sample);
        if lookup.shadow && !site.name.ends_with("EXT") {
            texel = self.spread_comparison(texel);
        }
        self.texel_or_residency(texel, target, site.span)
    }

    /// The argument that gets the texel, if the function is one for sparse images.
    pub(super) fn sparse_target(&mut self, site: &mut Site) -> Checked<Option<Term>> {
        site.name.starts_with("sparse").then(|| self.next_argument(site)).transpose()
    }

    /// What a function gives that has read `texel`. A sparse one writes that to `target`, and gives a code.
    pub(super) fn texel_or_residency(
        &mut self,
        texel: Value,
        target: Option<Term>,
        span: Span,
    ) -> Checked<Term> {
        let Some(target) = target else { return Ok(self.numeric_term(texel, span)) };
        let code = self.b.emit(Residency { texel });
        self.assign(target, self.numeric_term(texel, span)).map(|_| Term::value(I32, code, span))
    }

    /// The vector that the functions from before 1.30 make of the result of comparing depths.
    fn spread_comparison(&mut self, result: Value) -> Value {
        let (zero, one) = (self.b.constant(0.0), self.b.constant(1.0));
        self.b.vector(&match self.options.glsl.depth_mode {
            DepthMode::Luminance => [result, result, result, one],
            DepthMode::Intensity => [result; 4],
            DepthMode::Alpha => [zero, zero, zero, result],
            DepthMode::Red => [result, zero, zero, one],
        })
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
        let suffix =
            site.name.trim_end_matches("ARB").split_once("Gather").map_or("", |(_, suffix)| suffix);
        let Sampled { image, texture, size } = self.sampled(site, |_, image| {
            image.dimension == Dimension::D2
                || (image.dimension == Dimension::Cube && suffix.is_empty())
        })?;
        let coordinate = self.argument(site, floats(image.sample_lanes()))?;
        let coordinate = self.normalized(coordinate, size);
        let compare = self.argument_if(image.depth, site, F32)?;
        if let Some(offset) =
            site.peek().filter(|&term| suffix == "Offset" && self.cells(term).is_none())
        {
            self.need(Feature::Shader5, offset.span)?;
        }
        let offset = self.argument_if(suffix == "Offset", site, Type::vector(I32, 2))?;
        let mut offsets = Box::default();
        if suffix == "Offsets" {
            let ty = self.array_of(Type::vector(I32, 2), Length::Fixed(4), site.span)?;
            let all = self.constant_argument(site, ty, "the offsets")?;
            offsets = (0..4).map(|corner| self.b.extract(all, corner)).collect();
        }
        let target = self.sparse_target(site)?;
        if image.depth || size.is_some() || site.remaining() > 0 {
            self.need(Feature::GatherChoices, site.span)?;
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
        self.texel_or_residency(texels, target, site.span)
    }

    pub(super) fn query_lod(&mut self, site: &mut Site) -> Checked<Term> {
        self.is_in_stage(&[Stage::Fragment], site.name, site.span)?;
        let Sampled { image, texture, .. } =
            self.sampled(site, |ty, _| matches!(ty, Type::Combined(_)))?;
        let coordinate = self.argument(site, floats(image.axes()))?;
        Ok(Term::value(floats(2), self.b.emit(QueryLod { texture, coordinate }), site.span))
    }
}
